"""The one pass over all draws: every program's diagnostics and every pair's differences, block by block."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import Any

import numpy as np

from workbench.analysis.comparison import QUANTILES, ElementTable
from workbench.analysis.diagnostics import summarise
from workbench.analysis.differences import SortedDraws, measure
from workbench.analysis.draws import Chains, Slice, shape_of, slices
from workbench.model import Array

type Map = Callable[..., Iterable[Any]]
"""Like the built-in `map`, perhaps over worker processes."""
type Pair = tuple[str, str]
type Columns = dict[str, Array]

TASKS = 8
"""How many tasks a model of middling size is cut into, so that the workers finish together."""
TASK_VALUES = 1_000_000
"""The most values that a task carries, unless one element has more."""


@dataclass(frozen=True, kw_only=True)
class Measured:
    """What the pass found for one program."""

    name: str
    chains: int
    draws: int
    """Over all chains."""
    shapes: dict[str, tuple[int, ...] | None]
    table: ElementTable
    undefined: tuple[str, ...]
    replicate_ess: Array
    """Bulk and tail ESS for the table's elements, of shape (element, replicate, 2)."""

    @cached_property
    def rows(self) -> dict[str, int]:
        return {label: row for row, label in enumerate(self.table.labels)}

    @cached_property
    def smallest_ess(self) -> float:
        """Bulk or tail, and at most the number of draws."""
        return float(np.fmin.reduce(np.fmin(self.table.ess_bulk, self.table.ess_tail), initial=self.draws))


def survey(
    programs: Mapping[str, Chains],
    replicates: Mapping[str, Sequence[int]],
    variables: Sequence[str],
    pairs: Sequence[Pair],
    map: Map = map,
) -> tuple[dict[str, Measured], dict[Pair, Columns]]:
    """Measure every program, given each chain's replicate, and every pair.

    A pair's columns are those of `differences.measure`, with `labels`; it has none if it shares no element.
    """
    parts: dict[Any, list[Columns]] = defaultdict(list)
    work = partial(_survey_slices, replicates=replicates, pairs=pairs)
    for found in map(work, list(_tasks(list(slices(programs, variables))))):
        for key, columns in found:
            parts[key].append(columns)
    measured = {name: _measured(name, chains, variables, _join(parts[name])) for name, chains in programs.items()}
    return measured, {pair: _join(parts[pair]) for pair in pairs}


def _tasks(pieces: list[Slice]) -> Iterator[list[Slice]]:
    limit = min(sum(piece.size for piece in pieces) / TASKS, TASK_VALUES)
    task: list[Slice] = []
    size = 0
    for piece in pieces:
        if task and size + piece.size > limit:
            yield task
            task, size = [], 0
        task.append(piece)
        size += piece.size
    if task:
        yield task


def _survey_slices(
    pieces: list[Slice], replicates: Mapping[str, Sequence[int]], pairs: Sequence[Pair]
) -> list[tuple[str | Pair, Columns]]:
    found: list[tuple[str | Pair, Columns]] = []
    for piece in pieces:
        labels = {"labels": np.array(piece.labels, dtype=object)}
        shared = [pair for pair in pairs if set(pair) <= piece.columns.keys()]
        ordered = {}
        for name in piece.columns:
            block = piece.block(name)
            found.append((name, labels | summarise(block, replicates[name])))
            if any(name in pair for pair in shared):
                ordered[name] = SortedDraws(block)
        found += [(pair, labels | measure(ordered[pair[0]], ordered[pair[1]])) for pair in shared]
    return found


def _join(parts: list[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]} if parts else {}


def _measured(name: str, chains: Chains, variables: Sequence[str], columns: Columns) -> Measured:
    if not columns:
        columns = defaultdict(lambda: np.empty(0), quantiles=np.empty((0, len(QUANTILES))))
        columns |= dict.fromkeys(["undefined", "constant", "finite"], np.empty(0, bool))
    undefined = columns["undefined"]
    table = {field.name: columns[field.name][~undefined] for field in fields(ElementTable)}
    return Measured(
        name=name,
        chains=len(chains),
        draws=sum(len(next(iter(chain.values()), ())) for chain in chains),
        shapes={variable: shape_of(chains, variable) for variable in variables},
        table=ElementTable(labels=tuple(table.pop("labels")), **table),
        undefined=tuple(columns["labels"][undefined]),
        replicate_ess=columns["replicate_ess"][~undefined],
    )
