"""A program laid out element by element for one set of data, without a Python loop over observations."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from math import prod

import numpy as np

from workbench.bugs.evaluate import MAX_NODES, ONCE, Cells, Evaluator, Grid, TooMany, Unknown, is_index, take
from workbench.bugs.tree import Loop, Relation, Tree, Variable
from workbench.bugs.vocabulary import MULTIVARIATE
from workbench.model import Array, Data

_PATIENCE = 20_000_000
"""How many elements may be evaluated again in following recursions such as `s[t] <- s[t - 1] + n[t]`."""
_OVERHEAD = 5_000
"""The fixed cost of evaluating a relation, counted in elements."""


@dataclass(frozen=True)
class Placement:
    """The iterations of a relation's loops, and the elements that it defines in them."""

    grid: Grid
    cells: Cells


class Unrolled(Evaluator):
    """Where each relation's nodes lie, and the values that the data fix: their own, and functions of them.

    What cannot be told from the data is left out of `placements` and `values`, and so is left to JAGS.
    """

    def __init__(self, tree: Tree, data: Data) -> None:
        self.data = {name: np.atleast_1d(np.asarray(data[name], dtype=float)) for name in tree.names & data.keys()}
        super().__init__(tree, {name: values.copy() for name, values in self.data.items()})
        self.placements: dict[Relation, Placement] = {}
        self.definers: dict[str, list[Relation]] = defaultdict(list)
        for relation in tree.all_relations:
            self.definers[relation.name].append(relation)
        self._grids: dict[Loop, Grid] = {}
        self._iterations = 0
        self._unplaced = Counter(relation.name for relation in tree.all_relations)
        self._observed: dict[str, Array] = {}
        self._settle()

    def grid(self, loops: tuple[Loop, ...]) -> Grid:
        if not loops:
            return ONCE
        loop = loops[-1]
        if loop not in self._grids:
            self._grids[loop] = self._inner_grid(self.grid(loops[:-1]), loop)
        return self._grids[loop]

    def is_complete(self, name: str) -> bool:
        """Whether the variable's shape is known, and the place of every relation that defines a part of it."""
        return name in self.values and not self._unplaced[name]

    def runs(self, relation: Relation) -> bool:
        """False if the relation's loops are known to have no iterations."""
        try:
            return self.grid(relation.loops).size > 0
        except Unknown:
            return True

    def positions(self, relation: Relation) -> Array:
        """Where the relation's nodes lie in the flattened variable."""
        if relation not in self.placements or relation.name not in self.values:
            raise Unknown
        return self.placements[relation].cells.flat(self.values[relation.name].shape)

    def locate(self, variable: Variable, grid: Grid) -> Array:
        """Where a mention of one element lies in the flattened variable, in each row; -1 where that is not known."""
        with suppress(Unknown):
            cells = self.cells(variable, grid)
            if not cells.rank and variable.name in self.values:
                return cells.flat(self.values[variable.name].shape)
        return np.full(grid.size, -1)

    def observed(self, relation: Relation) -> Array:
        """For each element that the relation defines, whether the data or the data block give its value."""
        name = relation.name
        try:
            positions = self.positions(relation)
        except Unknown:  # judge the variable as a whole
            given = name in self.data and not np.isnan(self.data[name]).any()
            return np.array([given or any(each.name == name for each in self.tree.data_relations)])
        if name not in self._observed:
            known = ~np.isnan(self.data[name]) if name in self.data else np.zeros(self.values[name].shape, bool)
            made = self.mask(name, [each for each in self.tree.data_relations if each.name == name])
            self._observed[name] = known.ravel() | made
        return take(self._observed[name], positions) == 1

    def mask(self, name: str, relations: list[Relation]) -> Array:
        """Which elements of the flattened variable these relations are known to define."""
        mask = np.zeros(self.values[name].size, bool)
        for relation in relations:
            with suppress(Unknown):
                positions = self.positions(relation)
                mask[positions[positions >= 0]] = True
        return mask

    def free(self) -> set[str]:
        """The variables that have unobserved stochastic elements."""
        stochastic = (relation for relation in self.tree.relations if relation.stochastic and self.runs(relation))
        return {relation.name for relation in stochastic if not self.observed(relation).all()}

    def _inner_grid(self, outer: Grid, loop: Loop) -> Grid:
        if not outer.size:
            return Grid(0, {**outer.counters, loop.counter: np.empty(0)})
        try:
            grid = outer.nest(loop.counter, self.value(loop.over, outer))
            self._iterations += grid.size
            if self._iterations > MAX_NODES:
                raise TooMany
        except TooMany:
            message = f"The program's loops have more than {MAX_NODES:,} iterations, which is the limit."
            raise self.tree.error(loop.line, message) from None
        return grid

    def _settle(self) -> None:
        """Place and evaluate relations, and return to each whenever more is learnt about a variable that it reads."""
        readers: dict[str, list[Relation]] = defaultdict(list)
        for relation in self.tree.all_relations:
            for name in relation.parents | {relation.name}:
                readers[name].append(relation)
        pending = list(self.tree.all_relations)
        patience = _PATIENCE
        for sweep in range(_PATIENCE // _OVERHEAD):
            learnt = self._declare()
            for relation in pending:
                with suppress(Unknown):
                    if relation not in self.placements and self._place(relation):
                        learnt.add(relation.name)
                    if not relation.stochastic and not relation.link and self._evaluate(relation):
                        learnt.add(relation.name)
                if sweep > 1:
                    patience -= _OVERHEAD + (self.placements[relation].grid.size if relation in self.placements else 0)
            if not learnt or patience < 0:
                return
            waiting = {relation for name in learnt for relation in readers[name]}
            pending = sorted(waiting, key=lambda relation: relation.start)

    def _declare(self) -> set[str]:
        declared = set()
        for declaration in self.tree.declarations:
            if declaration.name not in self.values and declaration.dimensions:
                sizes = np.array([self.scalars(size, ONCE)[0] for size in declaration.dimensions])
                if is_index(sizes).all():
                    self._allocate(declaration.name, sizes, declaration.line)
                    declared.add(declaration.name)
        return declared

    def _place(self, relation: Relation) -> bool:
        """Find the relation's nodes. Returns whether that tells the shape of its variable."""
        name, grid = relation.name, self.grid(relation.loops)
        if not grid.size:
            cells = Cells((), np.empty(0, np.intp), 0)
        elif relation.indices or name in self.values:
            cells = self.cells(relation.target, grid)
        else:
            cells = self._whole(relation, grid)
        if any(np.isnan(index).any() for index in cells.indices):
            raise Unknown
        self.placements[relation] = Placement(grid, cells)
        self._unplaced[name] -= 1
        declared = any(each.name == name and each.dimensions for each in self.tree.declarations)
        if self._unplaced[name] or name in self.values or declared:
            return False
        placed = [self.placements[each].cells for each in self.definers[name]]
        extents = [[index.max(initial=1) for index in cells.indices] for cells in placed if cells.rows.size]
        if extents:
            alike = [extent for extent in extents if len(extent) == len(extents[0])]
            self._allocate(name, np.max(alike, axis=0), relation.line)
        return bool(extents)

    def _whole(self, relation: Relation, grid: Grid) -> Cells:
        """The elements of a target that has no indices, and so takes its shape from the right-hand side."""
        if relation.distribution in MULTIVARIATE:
            raise Unknown
        if not relation.stochastic and (value := self.value(relation.value, grid)).rank:
            if value.rank > 1:
                raise Unknown
            return Cells((np.arange(value.rows.size) - np.searchsorted(value.rows, value.rows) + 1.0,), value.rows, 1)
        return Cells((np.ones(grid.size),), np.arange(grid.size), 0)

    def _allocate(self, name: str, sizes: Array, line: int) -> None:
        if prod(sizes.tolist()) > MAX_NODES or sizes.size > 32:
            raise self.tree.error(line, f"'{name}' would have more than {MAX_NODES:,} elements or 32 indices.")
        self.values[name] = np.full(sizes.astype(np.intp), np.nan)

    def _evaluate(self, relation: Relation) -> bool:
        """Store the values of a deterministic relation that are now known. Returns whether any is new."""
        positions = self.positions(relation)
        array = self.values[relation.name]
        unknown = (positions >= 0) & np.isnan(take(array, positions))
        if not unknown.any():
            return False
        placement = self.placements[relation]
        value = self.value(relation.value, placement.grid)
        if not np.array_equal(value.rows, placement.cells.rows):
            return False
        new = unknown & ~np.isnan(value.values)
        array.flat[positions[new]] = value.values[new]
        return bool(new.any())
