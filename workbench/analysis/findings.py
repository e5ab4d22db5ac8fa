"""A model's overall findings, drawn from those on its programs and pairs."""

from collections.abc import Mapping, Sequence

from workbench.analysis.agreement import advise, draws_to_converge
from workbench.analysis.comparison import Agreement, AgreementVerdict, ProgramSummary, Race
from workbench.analysis.convergence import Problem
from workbench.density import DensityVerdict
from workbench.wording import ENGINES, RACES, count, listing


def overall_agreement(
    programs: Sequence[ProgramSummary], pairs: Sequence[Agreement], unconverged: Mapping[str, Sequence[Problem]]
) -> tuple[AgreementVerdict | None, str, float | None]:
    """The verdict over the converged programs, its reason, and how many times as many draws would decide it."""
    converged = {program.name for program in programs if program.converged}
    counted = [pair for pair in pairs if {pair.first, pair.second} <= converged]
    disagreeing = [pair for pair in counted if pair.verdict == "disagree"]
    aside = f" Within one engine, the posteriors disagree. {disagreeing[0].reason}" if disagreeing else ""
    if len({program.engine for program in programs}) < len(ENGINES):
        return None, f"A verdict on agreement needs a program for each engine.{aside}", None

    if lacking := [engine for engine in ENGINES if engine not in _converged_engines(programs)]:
        factors = [
            min(filter(None, (draws_to_converge(unconverged[p.name]) for p in programs if p.engine == e)), default=None)
            for e in lacking
        ]
        more_draws = _largest(factors)
        who = f"no {ENGINES[lacking[0]]} program" if len(lacking) == 1 else "no program"
        return "inconclusive", f"Agreement cannot be judged, as {who} converged.{advise(more_draws)}{aside}", more_draws
    if disagreeing:
        return "disagree", disagreeing[0].reason, None
    if undecided := [pair for pair in counted if pair.verdict == "inconclusive"]:
        hardest = max(undecided, key=lambda pair: pair.more_draws or float("inf"))
        return "inconclusive", hardest.reason, hardest.more_draws

    reason = "Every difference between the converged programs is shown to be inside the tolerance."
    if real := list(dict.fromkeys(difference.label for pair in counted for difference in pair.real)):
        reason += f" Small differences in {listing(real)} are real, but inside it."
    return "agree", reason, None


def convergence_sentence(programs: Sequence[ProgramSummary]) -> str:
    good = [program.name for program in programs if program.converged]
    if len(programs) == 1:
        only = programs[0]
        return f"{only.name} converged." if good else f"{only.name} did not converge: {only.why_not}."
    if len(good) == len(programs):
        return "Both programs converged." if len(good) == 2 else f"All {len(good)} programs converged."
    failed = [program.name for program in programs if not program.chains]
    unsettled = [program.name for program in programs if program.chains and not program.converged]
    outcomes = [(good, "converged"), (unsettled, "did not converge"), (failed, "gave no draws")]
    detail = "; ".join(f"{listing(names)} {outcome}" for names, outcome in outcomes if names)
    settled, entered = _converged_engines(programs), {program.engine for program in programs}
    if len(settled) == 1 and len(entered) == 2:
        verdict = f"{ENGINES[min(settled)]} converged and {ENGINES[min(entered - settled)]} did not"
        return f"{verdict}: {detail}." if len(programs) > 2 or failed else f"{verdict}."
    return f"{detail}."


def change_summary(effect: Agreement) -> str:
    """What a deliberate change to the model does."""
    if effect.beyond:
        moved = count(len(effect.beyond), "quantity", "quantities")
        return f"The change moves {moved} beyond the tolerance. {effect.beyond[0].description}"
    if effect.verdict == "disagree":
        return f"The change shows. {effect.reason}"
    if effect.verdict == "inconclusive":
        return f"The effect of the change is unclear. {effect.reason}"
    visible = f" {effect.real[0].description}" if effect.real else ""
    return f"The change moves no quantity beyond the tolerance.{visible}"


def answer(
    density: DensityVerdict | None, agreement: AgreementVerdict | None, convergence: str, races: Sequence[Race]
) -> str:
    """The sentences with which a report opens."""
    model = {
        "same": "The programs are the same model",
        "different": "The programs are not the same model",
        "undecided": "The programs could not be proved to be the same model",
        None: "",
    }[density]
    posteriors = {
        "agree": "posteriors agree",
        "disagree": "posteriors disagree",
        "inconclusive": "draws do not show whether the posteriors agree",
        None: "",
    }[agreement]
    if model and posteriors:
        concordant = (density == "same") == (agreement == "agree")
        link = ", though" if density == "different" and not concordant else ", and" if concordant else ", but"
        opening = f"{model}{link} the {posteriors}."
    else:
        opening = f"{model}." if model else f"The {posteriors}." if posteriors else ""
    return " ".join(filter(None, [opening, convergence, *_speed_sentences(races)]))


def _speed_sentences(races: Sequence[Race]) -> list[str]:
    # One sentence will do when both races are between the same programs, or have no winner for the same reason.
    if len({race.reason for race in races}) < 2 or len({(race.jags, race.stan) for race in races}) < 2:
        return [race.reason for race in races[-1:]]
    return [f"{RACES[race.kind]}, {race.reason[0].lower()}{race.reason[1:]}" for race in races]


def _converged_engines(programs: Sequence[ProgramSummary]) -> set[str]:
    return {program.engine for program in programs if program.converged}


def _largest(factors: list[float | None]) -> float | None:
    return None if None in factors else max(filter(None, factors))
