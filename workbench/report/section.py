"""One model's part of a report, as plain values that can be kept as JSON between runs."""

from dataclasses import dataclass
from typing import Any, NamedTuple

type Entry = dict[str, Any]
"""An object of `summary.json`: a model, or one of its programs, races or warnings."""

MODEL_PAGE = "README.md"
"""A model's own Markdown page in its folder, under the name that a repository browser shows at once."""

OVERVIEW_FIGURES = ("overview-textbook", "overview-best")


@dataclass(frozen=True, kw_only=True)
class Section:
    """What the overview, the terminal and the run-wide tables need. It is small, as a run holds one for each model."""

    name: str
    title: str
    answer: str
    """The finding in a few plain sentences."""
    verdicts: list[list[str]]
    """The question, the short answer and its tone, for: same model, converged, agree, faster."""
    findings: list[str]
    """Where programs differ and why some failed, as paragraphs for a terminal."""
    summary: Entry
    """The model's entry in `summary.json`, less each program's `quantities`."""


class Texts(NamedTuple):
    """The bulk, which goes into the run's pages as it is, one model at a time."""

    html: str
    """A fragment with its figures inside it."""
    markdown: str
    """For a file in the run's folder."""
    own_markdown: str
    """The same for a file in the model's folder."""
    summary: str
    """The model's whole entry in `summary.json`."""
