"""The parts of a document, which are laid out once and then written as both HTML and Markdown.

Every string is plain text: the templates escape all of it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from workbench.analysis.survey import Map
from workbench.report.charts import Chart, draw

type Tone = Literal["", "good", "bad", "unsure", "muted", "answer", "advice", "jags", "stan"]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2
    anchor: str = ""


@dataclass(frozen=True)
class Text:
    text: str
    tone: Tone = ""
    lead: str = ""
    """A few bold words that come first."""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Tile:
    """A question, its answer in a word or two, and where to read more."""

    question: str
    answer: str
    tone: Tone
    anchor: str


@dataclass(frozen=True)
class Tiles:
    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Cell:
    text: str
    tone: Tone = ""
    aside: str = ""
    """Follows the text, less prominently: an interval, say."""
    anchor: str = ""
    """Where the text leads in HTML."""
    file: str = ""
    """Where it leads in Markdown."""


type Row = Sequence[Cell | str]


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Row]
    align: str
    """A letter for each column: `l` for names, `r` for numbers, `w` for text that may wrap."""


@dataclass(frozen=True)
class Figure:
    name: str
    """Of its file, and unique in the document."""
    description: str
    chart: Chart


@dataclass(frozen=True)
class Figures:
    """Figures that sit side by side as far as the page allows."""

    figures: Sequence[Figure]
    caption: str = ""
    in_markdown: bool = True


@dataclass(frozen=True)
class Listing:
    code: str
    language: Literal["jags", "stan", "diff", "text"]
    title: str = ""
    note: str = ""
    marked: Sequence[int] = ()
    """Lines to draw the eye to."""


@dataclass(frozen=True)
class Listings:
    """Code, side by side as far as the page allows."""

    listings: Sequence[Listing]


@dataclass(frozen=True)
class Fold:
    """Detail that a reader opens."""

    title: str
    blocks: Sequence["Block"]
    open: bool = False


type Block = Heading | Text | Bullets | Tiles | Table | Figures | Listings | Fold


def galleries(blocks: Iterable[Block]) -> Iterator[Figures]:
    for block in blocks:
        if isinstance(block, Figures):
            yield block
        elif isinstance(block, Fold):
            yield from galleries(block.blocks)


def draw_all(blocks: Iterable[Block], map: Map = map) -> dict[str, bytes]:
    """Every figure's image by its name, drawn through `map`, which may spread them over processes."""
    charts = {figure.name: figure.chart for gallery in galleries(blocks) for figure in gallery.figures}
    return dict(zip(charts, map(draw, list(charts.values())), strict=True))
