"""Verdicts and rates as cells, so that they look alike in a page and in a terminal."""

from workbench.analysis.comparison import Interval
from workbench.report.blocks import Cell, Tone
from workbench.report.words import between, number

TONES: dict[str | None, Tone] = {
    **dict.fromkeys(("same", "agree"), "good"),
    **dict.fromkeys(("different", "disagree"), "bad"),
    **dict.fromkeys(("undecided", "inconclusive"), "unsure"),
    None: "muted",
}
"""For the verdicts on density and on agreement."""


def name_cell(name: str, engine: Tone, changes_model: str | None) -> Cell:
    return Cell(name, engine, aside="changed model" if changes_model else "")


def converged_cell(converged: bool, chains: int) -> Cell:
    return Cell("yes", "good") if converged else Cell("no" if chains else "no draws", "bad")


def rate_cell(rate: Interval, reliable: bool) -> Cell:
    if not reliable:
        return Cell(number(rate.estimate), "muted", aside="unreliable")
    return Cell(number(rate.estimate), aside=between(rate.low, rate.high))
