"""Races as rows of a chart of speed ratios, for one model or for the overview."""

from collections.abc import Iterable

from workbench.analysis.comparison import Interval
from workbench.report.charts import RatioRow
from workbench.report.section import Entry
from workbench.report.style import ENGINE_COLOURS, GREY
from workbench.wording import ENGINES


def winner(model: Entry, race: Entry) -> str | None:
    """The engine that won."""
    return race["winner"] and model["programs"][race["winner"]]["engine"]


def ratio_row(label: str, model: Entry, race: Entry) -> RatioRow:
    """The ratio, or the reason why it would mislead."""
    unconverged = [name for engine, name in ENGINES.items() if not model["programs"][race[engine]]["converged"]]
    note = ""
    if model["density"] == "different":
        note = "the programs differ"
    elif unconverged:
        note = f"{unconverged[0]} did not converge" if len(unconverged) == 1 else "neither converged"
    elif race["winner"] is None and model["agreement"] == "disagree":
        note = "the posteriors disagree"
    elif race["ratio"] is None:
        note = "not measured"
    ratio = Interval(**race["ratio"]) if not note else None
    return RatioRow(label, ratio, ENGINE_COLOURS.get(winner(model, race) or "", GREY), note)


def reach_of(rows: Iterable[RatioRow]) -> float:
    """The largest ratio to show in either direction. A very wide interval runs off the axis rather than squash it."""
    ratios = [row.ratio for row in rows if row.ratio]
    ends = [(r.estimate, end) for r in ratios for end in (r.estimate, r.low, r.high) if end]
    return max((min(max(end, 1 / end), 4 * max(middle, 1 / middle)) for middle, end in ends), default=1)
