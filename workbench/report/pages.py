"""The files at the top of a run's folder."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from workbench.analysis.survey import Map
from workbench.report import markup, overview
from workbench.report.blocks import draw_all
from workbench.report.privacy import without_folders
from workbench.report.section import MODEL_PAGE, Section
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


def assemble(sections: Sequence[Section], missing: Mapping[str, str] | None = None, map: Map = map) -> dict[str, bytes]:
    """The pages, the summary and the run-wide tables, by path. `missing` says why a model has no section."""
    missing = {name: without_folders(reason) for name, reason in (missing or {}).items()}
    front = overview.blocks(sections, missing)
    images = draw_all(front, map)
    fragments = [markup.html(front, images)] if front else []
    title = sections[0].title if len(sections) == 1 else "Overview"
    summary = {"format": FORMAT, "models": {s.name: s.summary for s in sections}, "missing": missing}
    texts = {
        "index.html": markup.html_page(f"{title} · JAGS against Stan", [*fragments, *(s.html for s in sections)]),
        "report.md": markup.markdown(front, "") + (sections[0].markdown if len(sections) == 1 else ""),
        "summary.json": json.dumps(summary, indent=1, allow_nan=False) + "\n",
    }
    if len(sections) > 1:
        texts |= {f"{section.name}/{MODEL_PAGE}": section.own_markdown for section in sections}
    return {
        **{path: text.encode() for path, text in texts.items()},
        **{f"{name}.png": image for name, image in images.items()},
        "models.csv": _table(["model"], _MODEL_COLUMNS, [([s.name], s.summary) for s in sections]),
        "programs.csv": _table(
            ["model", "program"],
            _PROGRAM_COLUMNS,
            [([s.name, name], program) for s in sections for name, program in s.summary["programs"].items()],
        ),
        "races.csv": _table(["model"], _RACE_COLUMNS, [([s.name], r) for s in sections for r in s.summary["races"]]),
    }


def _table(keys: Sequence[str], columns: Sequence[str], entries: Sequence[tuple[list[str], dict[str, Any]]]) -> bytes:
    """Entries of the summary as rows. A column `a.b` reads `entry["a"]["b"]` and is headed `a_b`."""

    def read(entry: dict[str, Any], column: str) -> Any:
        outer, _, inner = column.partition(".")
        return entry[outer][inner] if inner and entry[outer] else entry[outer]

    header = [*keys, *(column.removesuffix(".estimate").replace(".", "_") for column in columns)]
    return to_csv(header, ([*names, *(read(entry, column) for column in columns)] for names, entry in entries))
