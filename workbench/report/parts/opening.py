"""The answer, with which a model's report opens."""

from workbench.analysis.comparison import Comparison, Race
from workbench.report.blocks import Block, Bullets, Heading, Row, Table, Text, Tile, Tiles, Tone
from workbench.report.cells import TONES, converged_cell, rate_cell
from workbench.report.parts import speed
from workbench.report.parts.subject import Subject
from workbench.report.words import MISSING, number, rhat, whole
from workbench.wording import ENGINES

_ANSWERS = {"same": "Yes", "agree": "Yes", "different": "No", "disagree": "No"}


def verdicts(subject: Subject) -> list[Tile]:
    comparison = subject.comparison
    converged, programs = sum(program.converged for program in comparison.programs.values()), len(comparison.programs)
    convergence: tuple[str, Tone] = (f"{converged} of {programs}", "unsure" if converged else "bad")
    if programs and converged == programs:
        convergence = ("Yes" if programs == 1 else "Both" if programs == 2 else f"All {programs}", "good")
    races = comparison.races
    return [
        Tile("Same model?", *_answer(comparison.density), subject.anchor("density")),
        Tile("Converged?", *convergence, subject.anchor("convergence")),
        Tile("Posteriors agree?", *_answer(comparison.agreement), subject.anchor("agreement")),
        Tile(
            "Faster, best of each?" if len(races) > 1 else "Faster?",
            *(_outcome(comparison, races[-1]) if races else ("Not raced", "muted")),
            subject.anchor("speed"),
        ),
    ]


def _answer(verdict: str | None) -> tuple[str, Tone]:
    return _ANSWERS.get(verdict, verdict.capitalize()) if verdict else "Not compared", TONES[verdict]


def _outcome(comparison: Comparison, race: Race) -> tuple[str, Tone]:
    if race.winner is None or race.margin is None:
        return "No winner", "muted"
    engine = comparison.programs[race.winner].engine
    return f"{ENGINES[engine]}, {number(race.margin.estimate, 2)}×", engine


def blocks(subject: Subject) -> list[Block]:
    model, comparison = subject.results.model, subject.comparison
    rows: list[Row] = [
        [
            subject.name_cell(name),
            converged_cell(program.converged, program.chains),
            rate_cell(e.ess_per_second, e.reliable) if (e := program.efficiency) else MISSING,
            rhat(program.max_rhat),
            whole(program.min_ess_bulk),
            whole(program.min_ess_tail),
        ]
        for name, program in comparison.programs.items()
    ]
    header = ["Program", "Converged", "ESS per second", "Max R-hat", "Min bulk ESS", "Min tail ESS"]
    return [
        Heading(model.title, 1, model.name),
        Text(comparison.answer, "answer"),
        Tiles(verdicts(subject)),
        *speed.headline(subject),
        Table(header, rows, "lllrrr"),
        *(Text(paragraph) for paragraph in model.description.split("\n\n") if paragraph.strip()),
        Bullets([Text(note, "muted") for note in comparison.notes]),
    ]
