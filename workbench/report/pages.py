"""The files at the top of a run's folder."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from workbench.analysis.survey import Map
from workbench.report import markup, overview
from workbench.report.blocks import draw_all
from workbench.report.privacy import without_folders
from workbench.report.section import MODEL_PAGE, Section, Texts
from workbench.report.spreadsheet import to_csv

FORMAT = 1

_ENDS = ("estimate", "low", "high")
_PROGRAM_COLUMNS = (
    *("engine", "converged", "max_rhat", "min_ess_bulk", "min_ess_tail", "chains", "draws"),
    *(f"ess_per_second{kind}.{end}" for kind in ("", "_sampling", "_tail", "_median") for end in _ENDS),
    *(f"seconds.{phase}" for phase in ("compile", "pilot", "setup", "warmup", "sampling")),
    *("nuts.divergences", "nuts.tree_depth_hits", "nuts.min_bfmi"),
)
_RACE_COLUMNS = (
    "kind",
    "jags",
    "stan",
    *(f"ratio.{end}" for end in _ENDS),
    "winner",
    "break_even_ess",
    "short_job_winner",
)
_MODEL_COLUMNS = ("title", "density", "agreement", "answer", "data_hash")


def assemble(
    sections: Sequence[Section], texts_of: Callable[[str], Texts], missing: Mapping[str, str], map: Map = map
) -> Iterator[tuple[str, Iterable[bytes]]]:
    """The pages, the summary and the run-wide tables: each one's path, and its contents in pieces.

    `texts_of` is asked for a model's texts as they are needed. `missing` says why a model has no section.
    """
    missing = {name: without_folders(reason) for name, reason in missing.items()}
    names = [section.name for section in sections]
    front = overview.blocks(sections, missing)
    images = draw_all(front, map)
    fragments = chain([markup.html(front, images)] if front else [], (texts_of(name).html for name in names))
    title = sections[0].title if len(sections) == 1 else "Overview"
    yield "index.html", (piece.encode() for piece in markup.html_page(f"{title} · JAGS against Stan", fragments))
    below = texts_of(names[0]).markdown if len(names) == 1 else ""
    yield "report.md", [(markup.markdown(front, "") + below).encode()]
    yield "summary.json", (piece.encode() for piece in _summary(names, texts_of, missing))
    for name in names if len(names) > 1 else ():
        yield f"{name}/{MODEL_PAGE}", [texts_of(name).own_markdown.encode()]
    yield from ((f"{name}.png", [image]) for name, image in images.items())
    programs = [([s.name, name], program) for s in sections for name, program in s.summary["programs"].items()]
    races = [([s.name], race) for s in sections for race in s.summary["races"]]
    yield "models.csv", [_table(["model"], _MODEL_COLUMNS, [([s.name], s.summary) for s in sections])]
    yield "programs.csv", [_table(["model", "program"], _PROGRAM_COLUMNS, programs)]
    yield "races.csv", [_table(["model"], _RACE_COLUMNS, races)]


def _summary(names: Sequence[str], texts_of: Callable[[str], Texts], missing: Mapping[str, str]) -> Iterator[str]:
    yield f'{{\n "format": {FORMAT},\n "models": {{'
    for number, name in enumerate(names):
        entry = f"\n{json.dumps(name)}: {texts_of(name).summary}"
        yield ("," if number else "") + entry.replace("\n", "\n  ")
    yield f'\n }},\n "missing": {json.dumps(missing)}\n}}\n'


def _table(keys: Sequence[str], columns: Sequence[str], entries: Sequence[tuple[list[str], dict[str, Any]]]) -> bytes:
    """Entries of the summary as rows. A column `a.b` reads `entry["a"]["b"]` and is headed `a_b`."""

    def read(entry: dict[str, Any], column: str) -> Any:
        outer, _, inner = column.partition(".")
        return entry[outer][inner] if inner and entry[outer] else entry[outer]

    header = [*keys, *(column.removesuffix(".estimate").replace(".", "_") for column in columns)]
    return to_csv(header, ([*names, *(read(entry, column) for column in columns)] for names, entry in entries))
