"""Cuts chains of named arrays into small blocks of elements, without copying them until a block is needed."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.model import Array, Data, element_labels, essential

type Chains = Sequence[Data]
"""Equally long chains, each a `Run.draws`: arrays of shape (draw, *shape) by name."""

BLOCK_VALUES = 60_000
"""About how many of one program's values a block holds: few enough to stay in the processor's cache."""
BATCHES = 60
WRITTEN_PRECISION = 1e-7
"""The relative error of a value that Stan wrote with eight significant figures, with a margin."""
ROUNDING_NOISE = 1e-12


@dataclass(frozen=True)
class Slice:
    """Some elements of one variable, from every program that gives the variable the same shape."""

    labels: list[str]
    columns: dict[str, list[Array]]
    """For each program, one view of shape (draw, element) for each chain."""

    @property
    def size(self) -> int:
        return sum(chain.size for chains in self.columns.values() for chain in chains)

    def block(self, program: str) -> Array:
        """Of shape (element, chain, draw)."""
        chains = self.columns[program]
        block = np.empty((len(self.labels), len(chains), len(chains[0])))
        return np.stack([chain.T for chain in chains], axis=1, out=block)


def shape_of(chains: Chains, variable: str) -> tuple[int, ...] | None:
    """A variable's shape, or `None` if it was not recorded."""
    return chains[0][variable].shape[1:] if chains and variable in chains[0] else None


def slices(programs: Mapping[str, Chains], variables: Sequence[str]) -> Iterator[Slice]:
    """Every element of the variables, in order."""
    for variable in dict.fromkeys(variables):
        groups: dict[tuple[int, ...], dict[str, tuple[int, ...]]] = {}
        for name, chains in programs.items():
            if (shape := shape_of(chains, variable)) is not None:
                groups.setdefault(essential(shape), {})[name] = shape
        for shapes in groups.values():
            labels = element_labels(variable, min(shapes.values(), key=len))
            flat = {name: [flatten(chain[variable]) for chain in programs[name]] for name in shapes}
            step = max(1, BLOCK_VALUES // max(1, *(len(chains) * len(chains[0]) for chains in flat.values())))
            for start in range(0, len(labels), step):
                part = slice(start, start + step)
                yield Slice(labels[part], {name: [chain[:, part] for chain in flat[name]] for name in flat})


def flatten(draws: Array) -> Array:
    """(draw, *shape) as (draw, element)."""
    return draws.reshape(len(draws), math.prod(draws.shape[1:]))


def constant_rows(flat: Array) -> Array:
    """Which rows hold one finite value, but for the noise of floating-point arithmetic."""
    low, high = flat.min(axis=1), flat.max(axis=1)
    size = np.maximum(np.abs(low), np.abs(high))
    with np.errstate(invalid="ignore", over="ignore"):
        constant = np.isfinite(size) & (high - low <= ROUNDING_NOISE * size)
    # A sum that should be zero keeps returning to a few tiny values. A quantity that is truly tiny moves to new ones.
    for row in np.flatnonzero(~constant & (size < ROUNDING_NOISE)):
        constant[row] = len(np.unique(flat[row])) <= np.count_nonzero(np.diff(flat[row])) / 2
    return constant


def same_value(one: float, other: float) -> bool:
    """Whether two constants are equal as far as the engines' output can show."""
    return math.isclose(one, other, rel_tol=WRITTEN_PRECISION, abs_tol=ROUNDING_NOISE)


def batch_numbers(chains: int, draws: int) -> Array:
    """Number each draw (chain, draw) by its batch: about `BATCHES` stretches, none of which spans two chains."""
    per_chain = min(math.ceil(BATCHES / chains), draws)
    return np.arange(chains)[:, None] * per_chain + np.arange(draws) * per_chain // draws
