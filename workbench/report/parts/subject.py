"""The model being reported, with the look-ups that several parts share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from workbench.analysis.comparison import Comparison
from workbench.model import Array
from workbench.report import cells, summary
from workbench.report.blocks import Cell
from workbench.report.draws import chains_of
from workbench.report.style import Look, looks
from workbench.runs import Results


@dataclass(frozen=True)
class Subject:
    results: Results
    comparison: Comparison

    @cached_property
    def looks(self) -> dict[str, Look]:
        return looks(self.results.model.programs)

    @cached_property
    def varying(self) -> dict[str, dict[str, int]]:
        """For each program that has draws: the elements that vary, and their rows in its table.

        Only these are shown. An element that never varies may be an observation, in a variable with missing values.
        """
        return {
            name: {label: row for row, label in enumerate(program.table.labels) if not program.table.constant[row]}
            for name, program in self.comparison.programs.items()
            if program.chains
        }

    @cached_property
    def entry(self) -> dict[str, Any]:
        """The model's entry in `summary.json`."""
        return summary.entry(self.results, self.comparison)

    def chains(self, label: str) -> dict[str, Array]:
        """An element's draws, of shape (chain, draw), from each program in which it varies."""
        found = chains_of(self.results.programs, label)
        return {name: found[name] for name, labels in self.varying.items() if label in labels}

    def anchor(self, part: str) -> str:
        return f"{self.results.model.name}/{part}"

    def name_cell(self, name: str) -> Cell:
        program = self.comparison.programs[name]
        return cells.name_cell(name, program.engine, program.changes_model)
