"""What the density check needs of an engine: a program's joint density as a function of free coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from workbench.errors import EngineError
from workbench.model import Array, Data, Program

EPSILON = float(np.finfo(float).eps)


class Unsupported(EngineError):
    """The program is valid, but its density cannot be evaluated in the form that is needed."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Block:
    """The free coordinates of one variable: all but the last element of a simplex, for instance."""

    name: str
    """The model's name for the variable."""
    shape: tuple[int, ...]
    elements: Array
    """Positions in the flattened variable, in row-major order."""
    columns: Array
    """Where those elements stand in a point."""
    discrete: bool = False


@dataclass(frozen=True, kw_only=True)
class Heights:
    """Log densities at some points."""

    value: Array
    """Up to a constant. Minus infinity where the program may exclude the point, NaN where the arithmetic broke down."""
    error: Array
    """How far rounding, and cutting short an infinite sum, may have moved each value."""
    barred: Array
    """Whether a stated bound excludes the point. Any other zero may be an underflow."""

    def put(self, chosen: Array, others: "Heights") -> None:
        self.value[chosen], self.error[chosen], self.barred[chosen] = others.value, others.error, others.barred


class Density(Protocol):
    """Points are the rows of a matrix, and variables go by the model's names."""

    program: Program
    blocks: tuple[Block, ...]
    shapes: dict[str, tuple[int, ...]]
    """The variables that are functions of the point, wholly or in part."""
    sorted: frozenset[str]
    """The variables that come from sorting others, and so never take most of the values that those can."""
    cost: float
    """Roughly how many numbers the engine handles to report one point."""

    def log_density(self, points: Array) -> Heights: ...

    def saturation(self, points: Array) -> Array:
        """The further error of each log density that comes from probabilities too near 0 or 1 to be held exactly."""

    def matrix_error(self, points: Array) -> Array:
        """The further error that comes from fixed matrices. A BUGS program answers for its twin's as well."""

    def values(self, points: Array, names: Sequence[str]) -> Data:
        """Each variable flattened, with a row for each point. NaN marks what is random or cannot be computed."""

    def bounds(self, point: Array) -> tuple[Array, Array]:
        """Each coordinate's lower and upper bound, infinite where there is none or it is not known."""

    def draws(self) -> Array:
        """A few points of positive density, those nearest the posterior first."""


def blocks_of(variables: Sequence[tuple[str, tuple[int, ...], Array, bool]]) -> tuple[Block, ...]:
    """Lay variables, each given as (name, shape, free elements, discrete), side by side."""
    blocks, start = [], 0
    for name, shape, elements, discrete in variables:
        if len(elements):
            columns = np.arange(start, start + len(elements))
            blocks.append(Block(name=name, shape=shape, elements=elements, columns=columns, discrete=discrete))
            start += len(elements)
    return tuple(blocks)


def blocks_at(density: Density, columns: Array) -> list[Block]:
    """The blocks that have any of these columns."""
    return [block for block in density.blocks if np.isin(block.columns, columns).any()]


def beyond(points: Array, low: Array, high: Array) -> Array:
    """Which points are outside the bounds by more than rounding."""
    return ((points < low - 1e-12 * np.abs(low)) | (points > high + 1e-12 * np.abs(high))).any(axis=1)


def dimension(blocks: Sequence[Block]) -> int:
    return sum(len(block.columns) for block in blocks)


def model_names(program: Program, own_names: Sequence[str]) -> dict[str, str]:
    """The model's name for each of a program's own names."""
    known = {own: name for name, own in program.variables.items()}
    return {own: known.get(own, f"{own}'" if own in program.variables else own) for own in own_names}
