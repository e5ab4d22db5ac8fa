"""Which elements each pass of a relation's loops defines and reads."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from workbench.bugs.evaluate import ONCE, Evaluator, Unknown
from workbench.bugs.tree import Expression, Relation, Variable
from workbench.model import Array


@dataclass(frozen=True)
class Ragged:
    """A list of values for each pass, end to end."""

    owners: Array
    """The pass that each value belongs to."""
    values: Array
    passes: int

    @property
    def counts(self) -> Array:
        return np.bincount(self.owners, minlength=self.passes)

    @property
    def starts(self) -> Array:
        return np.searchsorted(self.owners, np.arange(self.passes))


class Passes:
    """Raises `Unknown` where the data do not tell enough."""

    def __init__(self, relation: Relation, evaluator: Evaluator) -> None:
        self._evaluator, self.grid = evaluator, ONCE
        for loop in relation.loops:
            self.grid = self.grid.nest(loop.counter, evaluator.value(loop.over, self.grid))

    def evaluate(self, expression: Expression) -> Ragged:
        value = self._evaluator.value(expression, self.grid)
        return Ragged(value.rows, value.values, self.grid.size)

    def elements(self, variable: Variable) -> Ragged:
        """The flat positions that a mention covers."""
        cells = self._evaluator.cells(variable, self.grid)
        positions = cells.flat(self._evaluator.values[variable.name].shape)
        if (positions < 0).any():
            raise Unknown
        return Ragged(cells.rows, positions, self.grid.size)

    def reach(self, variable: Variable) -> Ragged:
        """The same, where an index that the data do not fix may be anything."""
        return self.elements(replace(variable, indices=tuple(map(self._if_fixed, variable.indices))))

    def _if_fixed(self, index: Expression | None) -> Expression | None:
        with suppress(Unknown):
            if index is not None and not np.isnan(self.evaluate(index).values).any():
                return index
        return None
