"""One model's CSV tables, which hold every row that the page leaves out."""

from collections.abc import Iterator
from dataclasses import astuple, fields

import numpy as np

from workbench.analysis.comparison import ASPECTS, QUANTILES, Comparison, ReferenceCheck
from workbench.report.spreadsheet import to_csv
from workbench.runs import Results

type Rows = Iterator[tuple[object, ...]]


def model_tables(results: Results, comparison: Comparison) -> dict[str, bytes]:
    """By file name. A table with no rows has its header alone."""
    quantiles = [f"q{100 * q:g}" for q in QUANTILES]
    aspects = [aspect.replace(" ", "_") + suffix for suffix in ("", "_mcse") for aspect in ASPECTS]
    phases = ["setup_seconds", "warmup_seconds", "sampling_seconds"]
    return {
        "quantities.csv": to_csv(
            ["program", "quantity", "mean", "mcse_mean", "sd", *quantiles, "ess_bulk", "ess_tail", "rhat"],
            _quantities(comparison),
        ),
        "differences.csv": to_csv(["first", "second", "quantity", *aspects], _differences(comparison)),
        "references.csv": to_csv(
            ["program", "quantity", *(field.name for field in fields(ReferenceCheck)[1:])],
            ((name, *astuple(check)) for name, program in comparison.programs.items() for check in program.references),
        ),
        "chains.csv": to_csv(
            ["program", "replicate", "chain", "seed", *phases, "peak_memory_bytes", "load_per_core"],
            (
                (name, run.replicate, run.chain, run.seed, *astuple(run.timing), run.peak_memory, run.load)
                for name, runs in results.programs.items()
                for run in runs.runs
            ),
        ),
        "samplers.csv": to_csv(
            ["program", "node", "sampler"],
            ((name, *pair) for name, runs in results.programs.items() for pair in runs.samplers.items()),
        ),
    }


def _quantities(comparison: Comparison) -> Rows:
    for name, program in comparison.programs.items():
        t = program.table
        figures = np.column_stack([t.mean, t.mcse_mean, t.sd, t.quantiles, t.ess_bulk, t.ess_tail, t.rhat])
        yield from ((name, label, *row) for label, row in zip(t.labels, figures.tolist(), strict=True))


def _differences(comparison: Comparison) -> Rows:
    for pair in (*comparison.pairs, *(change.effect for change in comparison.changes)):
        figures = np.column_stack([pair.difference, pair.error]).round(5)
        yield from (
            (pair.first, pair.second, label, *row) for label, row in zip(pair.labels, figures.tolist(), strict=True)
        )
