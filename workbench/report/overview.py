"""The first page of a report on several models: one row and one speed ratio for each."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import cast

from workbench.report.blocks import Block, Bullets, Cell, Figure, Figures, Heading, Table, Text, Tone
from workbench.report.charts import Ratios
from workbench.report.ratios import ratio_row, reach_of, winner
from workbench.report.section import MODEL_PAGE, OVERVIEW_FIGURES, Entry, Section
from workbench.report.words import MISSING, between, number
from workbench.wording import ENGINES, RACES, count, listing

HEADER = ("Model", "Same model?", "Converged?", "Agree?", "Faster: textbook", "Faster: best of each")


def blocks(sections: Sequence[Section], missing: Mapping[str, str]) -> list[Block]:
    """The list of models that have no results and, for more than one that has, the overview."""
    absent = Bullets([Text(reason, "bad", lead=f"{name} is missing.") for name, reason in missing.items()])
    if len(sections) < 2:
        if sections and not missing:
            return []
        return [Heading("Part of this run is missing" if sections else "This run has no results", 1), absent]
    raced = [section for section in sections if section.summary["races"]]
    titles = [RACES["textbook"], RACES["best"]]
    if any(section.summary["races"][0]["kind"] == "given" for section in raced):
        titles[0] = "Each engine's first program"
    columns = [
        tuple(ratio_row(section.name, section.summary, section.summary["races"][i]) for section in raced)
        for i in (0, -1)
    ]
    reach = reach_of([row for rows in columns for row in rows])
    figures = [
        Figure(name, f"Speed ratios: {title}", Ratios(title, rows, reach))
        for name, title, rows in zip(OVERVIEW_FIGURES, titles, columns, strict=True)
    ]
    caption = (
        "Ratios of the smallest bulk ESS per CPU second, warm-up included and compilation left out, with 95% intervals "
        "over replicates. A hollow grey marker has no winner. Where each engine has one program, it is also its best."
    )
    return [
        Heading(f"Overview of {count(len(sections), 'model')}", 1),
        Text(answer(sections), "answer"),
        absent,
        Table(HEADER, [row(section) for section in sections], "llllll"),
        Figures(figures if raced else [], caption),
    ]


def answer(sections: Sequence[Section]) -> str:
    """A count of the models' verdicts."""
    total = len(sections)

    def having(key: str, verdict: str) -> list[str]:
        return [section.name for section in sections if section.summary[key] == verdict]

    def share(names: Sequence[str]) -> str:
        return ("both" if total == 2 else f"all {total}") if len(names) == total else f"{len(names)} of the {total}"

    sentences = [
        f"The programs are shown to be the same model in {share(having('density', 'same'))} cases, and their "
        f"posteriors to agree in {share(having('agreement', 'agree'))}."
    ]
    if different := having("density", "different"):
        sentences.append(f"The programs differ for {listing(different)}.")
    if disagreeing := having("agreement", "disagree"):
        sentences.append(f"The posteriors disagree for {listing(disagreeing)}.")
    wins = Counter(winner(s.summary, s.summary["races"][-1]) for s in sections if s.summary["races"])
    if wins:
        sentences.append(
            f"Best against best, JAGS is faster in {wins['jags']} and Stan in {wins['stan']}"
            + (f", with no winner in {wins[None]}." if wins[None] else ".")
        )
    return " ".join(sentences)


def row(section: Section) -> list[Cell]:
    """The cells under `HEADER`."""
    races = section.summary["races"]
    return [
        Cell(section.name, anchor=section.name, file=f"{section.name}/{MODEL_PAGE}"),
        *(Cell(answer, cast(Tone, tone)) for _, answer, tone in section.verdicts[:3]),
        *(_race_cell(section, races[i]) if races else Cell(MISSING) for i in (0, -1)),
    ]


def _race_cell(section: Section, race: Entry) -> Cell:
    engine, margin = winner(section.summary, race), race["margin"]
    if engine is None:
        return Cell("No winner", "muted")
    text = f"{ENGINES[engine]} {number(margin['estimate'], 2)}×"
    return Cell(text, cast(Tone, engine), between(margin["low"], margin["high"], 2))
