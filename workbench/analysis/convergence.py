"""Whether a program converged, and what to do about everything that is amiss."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.analysis.comparison import MAX_RHAT, MIN_ESS, ElementTable, NutsHealth, ProgramWarning, WarningKind
from workbench.analysis.diagnostics import MIN_DRAWS
from workbench.analysis.survey import Measured
from workbench.model import Array
from workbench.runs import Failure, ProgramRuns, Run
from workbench.wording import count, listing, number

TRACE_OF_DIVERGENCES = 0.001
MIN_BFMI = 0.3
STUCK_RHAT = 1.2
"""Beyond this, nothing can be said of how long the chains need."""
WORST = 20

_RUN_LONGER = "Run longer: raise --target-ess and --time-limit, or --draws if you fixed the lengths."


@dataclass(frozen=True)
class Problem:
    """A reason why draws cannot be trusted."""

    kind: WarningKind
    clause: str
    advice: str
    more_draws: float | None = None
    """How many times as many draws should cure it, if more draws can."""

    def warning(self) -> ProgramWarning:
        message = f"{self.clause[0].upper()}{self.clause[1:]}."
        return ProgramWarning(kind=self.kind, message=message, advice=self.advice, serious=True)


def problems(measured: Measured, nuts: NutsHealth | None = None) -> list[Problem]:
    """Every reason why a program has not converged; none if it has."""
    table = measured.table
    if not measured.chains:
        return [Problem("failure", "no chain finished", "")]
    if not table.labels:
        advice = "Check that the program gives the compared quantities a value, or choose others with --monitor."
        return [Problem("non_finite", "none of the compared quantities has a value", advice)]
    if measured.draws < MIN_DRAWS * measured.chains:
        clause = f"chains of fewer than {MIN_DRAWS} draws are too short to judge"
        return [Problem("ess", clause, _RUN_LONGER, max(2, 2 * MIN_ESS / measured.draws))]
    found = [_non_finite(table), _high_rhat(table), _low_ess(table)]
    if nuts and nuts.divergences > TRACE_OF_DIVERGENCES * nuts.transitions:
        found.append(_divergences(nuts))
    return [problem for problem in found if problem]


def worst_mixed(table: ElementTable) -> tuple[str, ...]:
    """The elements with too high an R-hat, highest first, then the others by their smaller ESS."""
    order = np.lexsort([np.fmin(table.ess_bulk, table.ess_tail), -np.where(table.rhat >= MAX_RHAT, table.rhat, 0)])
    return tuple(table.labels[row] for row in order[(table.finite & ~table.constant)[order]][:WORST])


def nuts_health(runs: Sequence[Run]) -> NutsHealth | None:
    stats = [run.stats for run in runs if "diverging" in run.stats]
    if not stats:
        return None
    energies = [chain["energy"] for chain in stats if "energy" in chain and np.isfinite(chain["energy"]).all()]
    return NutsHealth(
        transitions=sum(len(chain["diverging"]) for chain in stats),
        divergences=sum(int(np.count_nonzero(chain["diverging"])) for chain in stats),
        tree_depth_hits=sum(int(np.count_nonzero(chain.get("reached_max_treedepth", 0))) for chain in stats),
        min_bfmi=min((float(np.mean(np.diff(e) ** 2) / e.var(ddof=1)) for e in energies if np.ptp(e)), default=None),
    )


def warnings(
    runs: ProgramRuns, measured: Measured, nuts: NutsHealth | None, serious: Sequence[Problem]
) -> tuple[ProgramWarning, ...]:
    """All that a reader should be told about one program's run, the most serious first."""
    found = list(_failures(runs.failures, fatal=not runs.runs))
    if runs.runs or not found:
        found = [problem.warning() for problem in serious] + found
    if nuts:
        found += _nuts_warnings(nuts)
    if measured.chains == 1:
        message = "With one chain, R-hat compares only its two halves and cannot reveal a missed mode."
        found.append(ProgramWarning(kind="rhat", message=message, advice="Run at least four chains with --chains."))
    if measured.undefined and measured.table.labels:
        message = f"The program gives no value to {listing(measured.undefined)}, so the comparison leaves that out."
        advice = "If that is not intended, check the program's loops and indices."
        found.append(ProgramWarning(kind="undefined", message=message, advice=advice))
    said = dict.fromkeys(message for run in runs.runs for message in run.warnings)
    found += [ProgramWarning(kind="engine", message=message, advice="") for message in said]
    return (*found, *_costly_output(runs))


def _where(table: ElementTable, row: int, affected: Array) -> str:
    others = int(affected.sum()) - 1
    return table.labels[row] + (
        f" (and fails for {count(others, 'other quantity', 'other quantities')})" * (others > 0)
    )


def _non_finite(table: ElementTable) -> Problem | None:
    if table.finite.all():
        return None
    labels = [table.labels[row] for row in np.flatnonzero(~table.finite)]
    advice = "Look for overflow, division by zero or extreme truncation; a less vague prior often cures it."
    return Problem("non_finite", f"some draws of {listing(labels)} are infinite or not a number", advice)


def _high_rhat(table: ElementTable) -> Problem | None:
    high = table.rhat >= MAX_RHAT
    if not high.any():
        return None
    row = int(np.nanargmax(table.rhat))
    rhat = float(table.rhat[row])
    clause = f"R-hat is {f'{rhat:.3f}' if rhat < 100 else 'over 100'} for {_where(table, row, high)}"
    if rhat < STUCK_RHAT:  # R-hat's excess over 1 falls in proportion to the draws; aim for half the limit
        advice = f"It should be below {MAX_RHAT}. {_RUN_LONGER}"
        return Problem("rhat", clause, advice, 2 * (rhat - 1) / (MAX_RHAT - 1))
    advice = (
        f"It should be below {MAX_RHAT}: the chains are in different places. Look at the trace plots. If they drift, "
        "raise --time-limit or --warmup; if they stay apart, reparameterise or look for several modes."
    )
    return Problem("rhat", clause, advice)


def _low_ess(table: ElementTable) -> Problem | None:
    ess = np.fmin(table.ess_bulk, table.ess_tail)
    low = ess < MIN_ESS
    if not low.any():
        return None
    row = int(np.nanargmin(ess))
    kind = "bulk" if ess[row] == table.ess_bulk[row] else "tail"
    clause = f"the {kind} ESS is only {int(ess[row])} for {_where(table, row, low)}"
    advice = f"It should be at least {MIN_ESS}. {_RUN_LONGER} Centring covariates or non-centring effects may help."
    return Problem("ess", clause, advice, 2 * MIN_ESS / float(ess[row]))


def _share(part: int, nuts: NutsHealth) -> str:
    return f"{part:,} of {nuts.transitions:,} transitions ({number(100 * part / nuts.transitions, 2)}%)"


def _divergences(nuts: NutsHealth) -> Problem:
    advice = (
        "The sampler may be missing part of the posterior. Non-centre hierarchical effects, or raise adapt_delta "
        "towards 1 in the manifest."
    )
    return Problem("divergences", f"{_share(nuts.divergences, nuts)} diverged", advice)


def _nuts_warnings(nuts: NutsHealth) -> Iterator[ProgramWarning]:
    if 0 < nuts.divergences <= TRACE_OF_DIVERGENCES * nuts.transitions:
        trace = _divergences(nuts)
        yield ProgramWarning(kind=trace.kind, message=f"{trace.clause}, which is only a trace.", advice=trace.advice)
    if nuts.tree_depth_hits:
        yield ProgramWarning(
            kind="tree_depth",
            message=f"{_share(nuts.tree_depth_hits, nuts)} hit the limit on tree depth.",
            advice="This costs speed, not validity. Rescale or decorrelate the parameters, or set metric to dense_e or "
            "raise max_treedepth in the manifest.",
        )
    if nuts.min_bfmi is not None and nuts.min_bfmi < MIN_BFMI:
        yield ProgramWarning(
            kind="bfmi",
            message=f"E-BFMI is only {nuts.min_bfmi:.2f} in the worst chain; it should be at least {MIN_BFMI}.",
            advice="The sampler moves slowly between energy levels and may miss the tails. Non-centre hierarchical "
            "effects, or give heavy-tailed parameters lighter priors.",
        )


def _failures(failures: Sequence[Failure], fatal: bool) -> Iterator[ProgramWarning]:
    alike: dict[tuple[str, str], list[Failure]] = defaultdict(list)
    for failure in failures:
        alike[failure.phase, failure.message].append(failure)
    for (phase, message), group in alike.items():
        who = "The program" if group[0].replicate is None else count(len(group), "chain")
        step = {"pilot": "in the pilot", "store": "to be stored"}.get(phase, f"to {phase}")
        advice = "Put that right and run again."
        if not fatal:
            advice += " The figures rest on the chains that finished, which may flatter the program."
        yield ProgramWarning(kind="failure", message=f"{who} failed {step}: {message}", advice=advice, serious=fatal)


def _costly_output(runs: ProgramRuns) -> Iterator[ProgramWarning]:
    """Warm-up iterations record nothing, so the extra cost of a sampling iteration is put down to output."""
    warmup = sum(run.timing.warmup for run in runs.runs)
    sampling = sum(run.timing.sampling for run in runs.runs)
    if not runs.lengths or runs.lengths.warmup < 100 or not warmup or sampling < 0.05 * len(runs.runs):
        return  # too brief to time
    output = sampling - warmup * runs.lengths.draws * runs.lengths.thin / runs.lengths.warmup
    if (share := output / (warmup + sampling)) > 0.5:
        yield ProgramWarning(
            kind="output",
            message=f"Output seems to take about {share:.0%} of the time: an iteration costs far more when it is "
            "recorded than in warm-up.",
            advice="Stan computes and writes every transformed parameter and generated quantity, and JAGS records only "
            "what is monitored. For a fair race, drop the outputs that are not compared or make them local variables.",
        )
