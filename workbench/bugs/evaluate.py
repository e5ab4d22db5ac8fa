"""Work out what the data fix about an expression, for every iteration of its loops at once.

NaN stands for a value that the data do not fix: a parameter, a missing value or the result of a function that is
not computed here. This serves indices, loop ranges and bounds. Densities are always left to JAGS.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from workbench.bugs.tree import Binary, Call, Expression, Group, Node, Number, Tree, Unary, Variable, variables_in
from workbench.model import Array, Data

MAX_NODES = 20_000_000
"""The most elements in an array or a range, and the most loop iterations in a program."""

SIZE_FUNCTIONS = ("length", "dim")
"""These look at the shape of their argument and never at its values."""

_ELEMENTWISE: dict[str, Callable[..., Array]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "**": np.power,
    "pow": np.power,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "equals": np.equal,
    "!=": np.not_equal,
    "&&": np.logical_and,
    "||": np.logical_or,
}
_OF_ONE: dict[str, Callable[[Array], Array]] = {
    "-": np.negative,
    "!": np.logical_not,
    "abs": np.abs,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "trunc": np.trunc,
    "round": lambda x: np.floor(x + 0.5),
    "step": lambda x: x >= 0,
}
_REDUCTIONS: dict[str, tuple[np.ufunc, float]] = {
    "sum": (np.add, 0.0),
    "prod": (np.multiply, 1.0),
    "max": (np.maximum, -np.inf),
    "min": (np.minimum, np.inf),
}
_SUMMARIES = (*_REDUCTIONS, "mean", "sd", "inprod", "logdet", "length", "interp.lin")
"""Functions that give a scalar whatever their arguments."""


class Unknown(Exception):
    """Not even the size of a value can be told from the data."""


class TooMany(Unknown):
    """There are too many elements to list."""


@dataclass(frozen=True)
class Grid:
    """The iterations of a nest of loops, one to a row, with each counter's value in every row."""

    size: int
    counters: dict[str, Array]

    def for_node(self, node: Node) -> "Grid":
        """A single row will do for a node that mentions no counter."""
        return self if self.size <= 1 or any(each.name in self.counters for each in variables_in(node)) else ONCE

    def nest(self, counter: str, over: "Value") -> "Grid":
        """The iterations of a loop inside these, given its range in each row."""
        if np.isnan(over.values).any():
            raise Unknown
        outer = {name: values[over.rows] for name, values in self.counters.items()}
        return Grid(over.values.size, {**outer, counter: over.values})


ONCE = Grid(1, {})


@dataclass(frozen=True)
class Value:
    """An expression's elements in all rows of a grid, end to end. `rank` is 0 for a scalar, 1 for a vector, ..."""

    values: Array
    rows: Array
    rank: int


@dataclass(frozen=True)
class Cells:
    """The elements that a mention such as `x[i, ]` stands for: their rows in a grid, and their indices from 1."""

    indices: tuple[Array, ...]
    rows: Array
    rank: int

    def flat(self, shape: tuple[int, ...]) -> Array:
        """Positions in a flattened array of that shape; -1 where an index is unknown or out of range."""
        if len(shape) != len(self.indices):
            return np.full(self.rows.size, -1)
        positions = np.zeros(self.rows.size)
        for index, size in zip(self.indices, shape, strict=True):
            positions = np.where(is_index(index) & (index <= size), positions * size + index - 1, np.nan)
        return np.where(np.isnan(positions), -1, positions).astype(np.intp)


def is_index(values: Array) -> Array:
    return (values >= 1) & (values == np.floor(values))


def take(array: Array, positions: Array) -> Array:
    """Elements by the positions that `Cells.flat` gives, with NaN for -1."""
    return np.where(positions < 0, np.nan, array.ravel()[positions]) if array.size else np.full(positions.size, np.nan)


class Evaluator:
    """`values` holds an array, of at least one axis, for each variable whose shape is known."""

    def __init__(self, tree: Tree, values: Data) -> None:
        self.tree = tree
        self.values = values

    def scalars(self, expression: Expression, grid: Grid) -> Array:
        """One value for each row; NaN throughout if the expression is not known to be a scalar."""
        try:
            value = self.value(expression, grid)
        except Unknown:
            return np.full(grid.size, np.nan)
        return value.values if np.array_equal(value.rows, np.arange(grid.size)) else np.full(grid.size, np.nan)

    def value(self, expression: Expression, grid: Grid) -> Value:
        with np.errstate(all="ignore"):
            return self._value(expression, grid)

    def cells(self, variable: Variable, grid: Grid) -> Cells:
        shape = self.values[variable.name].shape if variable.name in self.values else None
        if shape is None and (not variable.indices or None in variable.indices):
            raise Unknown
        if shape and variable.indices and len(variable.indices) != len(shape) and None in variable.indices:
            raise Unknown
        rows, rank = np.arange(grid.size), 0
        indices: list[Array] = []
        for axis, index in enumerate(variable.indices or [None] * len(shape or ())):
            if index is not None:
                along = self.value(index, grid)
            elif shape and shape != (1,):
                along = self._ranges(np.ones(grid.size), np.full(grid.size, shape[axis]), variable)
            else:
                along = _scalar(np.ones(grid.size))
            if along.rank:
                kept, picked = _pair_rows(rows, along.rows, grid.size)
                rows, rank = rows[kept], rank + 1
                indices = [*(earlier[kept] for earlier in indices), along.values[picked]]
            else:
                indices.append(along.values[rows])
        return Cells(tuple(indices), rows, rank)

    def _value(self, expression: Expression, grid: Grid) -> Value:
        match expression:
            case Number(value=number):
                return _scalar(np.full(grid.size, number))
            case Group(inner=inner):
                return self._value(inner, grid)
            case Variable(name=name) if name in grid.counters:
                return _scalar(grid.counters[name])
            case Variable(name=name):
                cells = self.cells(expression, grid)
                array = self.values.get(name, np.empty(0))
                return Value(take(array, cells.flat(array.shape)), cells.rows, cells.rank)
            case Unary(operator=operator, operand=operand):
                return _apply(_OF_ONE[operator], self._value(operand, grid))
            case Binary(operator=operator, left=left, right=right):
                return self._binary(operator, self._value(left, grid), self._value(right, grid), expression)
            case Call(name=name) if name in _SUMMARIES:
                try:
                    summary = self._call(expression, grid.for_node(expression)).values
                except Unknown:
                    summary = np.array(np.nan)
                return _scalar(np.broadcast_to(summary, grid.size))
            case Call():
                return self._call(expression, grid)

    def _binary(self, operator: str, left: Value, right: Value, node: Node) -> Value:
        if operator == ":" and not (left.rank or right.rank):
            return self._ranges(left.values, right.values, node)
        if operator not in _ELEMENTWISE:
            raise Unknown
        return _apply(_ELEMENTWISE[operator], left, right)

    def _call(self, call: Call, grid: Grid) -> Value:
        name, count = call.name, len(call.arguments)
        if name in SIZE_FUNCTIONS and count == 1:
            return self._size(name, call.arguments[0], grid)
        arguments = [self._value(argument, grid) for argument in call.arguments]
        if name in _OF_ONE and count == 1:
            return _apply(_OF_ONE[name], *arguments)
        if name in _ELEMENTWISE and count == 2:
            return _apply(_ELEMENTWISE[name], *arguments)
        if name == "ifelse" and count == 3:
            return _apply(np.where, *arguments)
        if name in _REDUCTIONS and count:
            operation, start = _REDUCTIONS[name]
            return _scalar(reduce(operation, (_reduce(operation, start, each, grid) for each in arguments)))
        if name == "mean" and count == 1:
            counts = np.bincount(arguments[0].rows, minlength=grid.size)
            return _scalar(_reduce(np.add, 0.0, arguments[0], grid) / counts)
        if name == "inprod" and count == 2:
            return _scalar(_reduce(np.add, 0.0, _apply(np.multiply, *arguments), grid))
        if name == "c" and count and all(each.rank <= 1 for each in arguments):
            rows = np.concatenate([each.rows for each in arguments])
            order = np.argsort(rows, kind="stable")
            return Value(np.concatenate([each.values for each in arguments])[order], rows[order], 1)
        if name != "rep" and not any(each.rank for each in arguments):
            return _scalar(np.full(grid.size, np.nan))
        raise Unknown

    def _size(self, function: str, argument: Expression, grid: Grid) -> Value:
        if function == "length":
            return _scalar(np.bincount(self._value(argument, grid).rows, minlength=grid.size).astype(float))
        if not isinstance(argument, Variable) or argument.indices or argument.name not in self.values:
            raise Unknown
        shape = np.array(self.values[argument.name].shape, dtype=float)
        return Value(np.tile(shape, grid.size), np.repeat(np.arange(grid.size), shape.size), 1)

    def _ranges(self, first: Array, last: Array, node: Node) -> Value:
        """`first:last` in each row. It is empty where `last` is the smaller."""
        lengths = np.maximum(np.floor(last - first) + 1, 0)
        if (lengths > MAX_NODES).any():
            raise self.tree.error(node.line, f"This range has more than {MAX_NODES:,} elements, which is the limit.")
        if np.isnan(lengths).any():
            raise Unknown
        rows, within = _spread(lengths.astype(np.intp))
        return Value(first[rows] + within, rows, 1)


def _pair_rows(left: Array, right: Array, size: int) -> tuple[Array, Array]:
    """Every pair of an element of `left` and one of `right` in the same row, as positions in each."""
    counts = np.bincount(right, minlength=size)
    kept, within = _spread(counts[left])
    return kept, (np.cumsum(counts) - counts)[left[kept]] + within


def _spread(counts: Array) -> tuple[Array, Array]:
    """For counts 2, 3: the owners 0, 0, 1, 1, 1 and the places 0, 1, 0, 1, 2."""
    if counts.sum() > MAX_NODES:
        raise TooMany
    owners = np.repeat(np.arange(counts.size), counts)
    return owners, np.arange(owners.size) - (np.cumsum(counts) - counts)[owners]


def _scalar(values: Array) -> Value:
    return Value(values, np.arange(values.size), 0)


def _apply(function: Callable[..., Array], *arguments: Value) -> Value:
    widest = max(arguments, key=lambda each: each.rank)
    if any(each.rank and not np.array_equal(each.rows, widest.rows) for each in arguments):
        raise Unknown
    operands = [each.values[widest.rows] if widest.rank and not each.rank else each.values for each in arguments]
    unknown = reduce(np.logical_or, map(np.isnan, operands))
    return Value(np.where(unknown, np.nan, function(*operands)), widest.rows, widest.rank)


def _reduce(operation: np.ufunc, start: float, value: Value, grid: Grid) -> Array:
    totals = np.full(grid.size, start)
    operation.at(totals, value.rows, value.values)
    return totals
