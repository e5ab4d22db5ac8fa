"""Which engine is faster: textbook against textbook, and best against best."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from workbench.analysis.comparison import Agreement, Efficiency, Interval, ProgramSummary, Race
from workbench.analysis.efficiency import LEVEL, speed_ratio
from workbench.density import DensityVerdict
from workbench.wording import number


def races(
    programs: Sequence[ProgramSummary], pairs: Sequence[Agreement], density: DensityVerdict | None
) -> tuple[Race, ...]:
    """The races between programs that keep the model; none unless both engines have one."""
    jags, stan = ([program for program in programs if program.engine == engine] for engine in ("jags", "stan"))
    if not jags or not stan:
        return ()
    first = [next((p for p in side if p.name.endswith("/textbook")), side[0]) for side in (jags, stan)]
    textbook = all(program.name.endswith("/textbook") for program in first)
    found = [_race("textbook" if textbook else "given", first[:1], first[1:], pairs, density)]
    if len(programs) > 2:
        found.append(_race("best", _contenders(jags), _contenders(stan), pairs, density))
    return tuple(found)


def _contenders(programs: list[ProgramSummary]) -> list[ProgramSummary]:
    """One engine's converged programs, the fastest first; failing those, the one that came nearest."""
    converged = [program for program in programs if program.converged and program.efficiency]
    by_speed = sorted(converged or programs, key=lambda p: -p.efficiency.ess_per_second.estimate if p.efficiency else 0)
    return by_speed if converged else by_speed[:1]


def _race(
    kind: Literal["textbook", "given", "best"],
    jags_side: list[ProgramSummary],
    stan_side: list[ProgramSummary],
    pairs: Sequence[Agreement],
    density: DensityVerdict | None,
) -> Race:
    jags, stan = jags_side[0], stan_side[0]
    obstacle = _obstacle(jags, stan, pairs, density)
    race = Race(kind=kind, jags=jags.name, stan=stan.name, ratio=None, winner=None, margin=None, reason=obstacle)
    if not jags.efficiency or not stan.efficiency:
        return replace(
            race, reason=obstacle or "There is no winner: no quantity varies, so there is no ESS to race on."
        )
    ratio = _ratio_of_best(_rates(stan_side), _rates(jags_side))
    race = replace(race, ratio=ratio)
    if obstacle:
        return race

    leader, other = (stan, jags) if ratio.estimate >= 1 else (jags, stan)
    lead = ratio if leader is stan else _inverse(ratio)
    times = f"{number(lead.estimate, _figures(lead.estimate))} times as fast as {other.name}"
    break_even, ahead = _break_even({jags.name: jags.efficiency, stan.name: stan.efficiency})
    race = replace(race, break_even_ess=break_even, short_job_winner=ahead)
    if lead.low is None or lead.high is None:
        reason = f"There is no winner: {leader.name} was {times}, but one replicate cannot show how sure that is."
        return replace(race, reason=reason)
    interval = f"95% interval {number(lead.low, _figures(lead.low))} to {number(lead.high, _figures(lead.high))}"
    if lead.low <= 1:
        return replace(race, reason=f"Neither is clearly faster: {leader.name} was {times} ({interval}).")
    return replace(race, winner=leader.name, margin=lead, reason=f"{leader.name} is {times} ({interval}).")


def _obstacle(
    jags: ProgramSummary, stan: ProgramSummary, pairs: Sequence[Agreement], density: DensityVerdict | None
) -> str:
    """Why these two can have no winner whatever their speeds; empty if they can."""
    if density == "different":
        return "There is no winner, because the programs are not the same model."
    if not jags.converged and not stan.converged:
        return f"There is no winner: neither {jags.name} nor {stan.name} converged."
    if not jags.converged or not stan.converged:
        good, bad = (jags, stan) if jags.converged else (stan, jags)
        outcome = "did not, so its speed cannot be measured reliably" if bad.chains else "gave no draws"
        return f"There is no speed winner: {good.name} converged and {bad.name} {outcome}."
    if any(pair.verdict == "disagree" and {pair.first, pair.second} == {jags.name, stan.name} for pair in pairs):
        return f"There is no winner, because the posteriors of {jags.name} and {stan.name} disagree."
    return ""


def _rates(programs: list[ProgramSummary]) -> list[tuple[float, ...]]:
    return [program.efficiency.ess_per_second.values for program in programs if program.efficiency]


def _ratio_of_best(top: list[tuple[float, ...]], bottom: list[tuple[float, ...]]) -> Interval:
    """The highest rate of one side over the highest of the other, each side's apparent best coming first.

    The apparent best may only have been lucky. Intervals that hold for all pairings at once (Bonferroni) bound the
    ratio of the true bests, whichever programs those are.
    """
    chosen = speed_ratio(top[0], bottom[0])
    if chosen.low is None:
        return chosen
    top, bottom = ([rates for rates in side if len(rates) > 1] for side in (top, bottom))
    level = 1 - (1 - LEVEL) / (len(top) * len(bottom))
    grid = [[speed_ratio(over, under, level) for under in bottom] for over in top]
    return Interval(
        estimate=chosen.estimate,
        low=max(min(ratio.low or 0 for ratio in row) for row in grid),
        high=max(min(ratio.high or 0 for ratio in row) for row in grid),
    )


def _inverse(ratio: Interval) -> Interval:
    return Interval(estimate=1 / ratio.estimate, low=ratio.high and 1 / ratio.high, high=ratio.low and 1 / ratio.low)


def _figures(ratio: float) -> int:
    """Enough significant figures to tell a ratio from 1."""
    return 3 if 0.99 < ratio < 1.1 else 2


def _break_even(programs: dict[str, Efficiency]) -> tuple[float | None, str]:
    """The ESS at which the program that starts later catches up, if it does, and the one that starts sooner."""
    (name, early), (_, late) = sorted(programs.items(), key=lambda item: (item[1].fixed_seconds, item[1].seconds_to(1)))
    gain = 1 / early.sampling_only.estimate - 1 / late.sampling_only.estimate
    return (late.fixed_seconds - early.fixed_seconds) / gain if gain > 0 else None, name
