"""A Stan program's density with one element of a parameter integrated out."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from workbench.engines.jags.density.quadrature import Quadrature
from workbench.engines.joint import Block, Heights, blocks_of
from workbench.engines.stan.density import StanDensity
from workbench.model import Array, Data, element_labels

_SCAN = np.sinh(np.linspace(-14, 14, 57))
"""Where a second peak is looked for, beyond the points that the quadrature visits."""


class Marginal:
    """It reports only the other parameters, since anything derived may depend on the element."""

    def __init__(self, whole: StanDensity, lacking: Block, column: int) -> None:
        self._whole, self._column = whole, column
        self.program, self.sorted, self.cost = whole.program, whole.sorted, whole.cost
        self.name = lacking.name
        self.label = element_labels(lacking.name, lacking.shape)[lacking.elements[lacking.columns == column].item()]
        self.blocks = blocks_of([(b.name, b.shape, b.elements[b.columns != column], False) for b in whole.blocks])
        self.shapes = {block.name: block.shape for block in self.blocks}
        self.defined = {b.name: np.isin(np.arange(math.prod(b.shape)), b.elements) for b in self.blocks}
        self._anchor = whole.draws()[0]

    def log_density(self, points: Array) -> Heights:
        """NaN unless the integral converges and its integrand has a single peak, which is all that the rule follows."""
        rows, column = self._rows(points), self._column
        low, high = self._whole.bounds(self._anchor)
        seen: list[list[Array]] = []

        def terms_at(trials: Array) -> Array:
            heights = self._whole.log_density(trials)
            seen.append([trials[:, column], heights.value, heights.error])
            return heights.value[:, None]

        rule = Quadrature(sparse.csr_array([[True]]), np.array([column]), f"{self.label} cannot be integrated out")
        value, error = np.zeros((2, len(rows)))
        for number, row in enumerate(rows):
            seen.clear()
            [value[number]], [error[number]] = rule.total(terms_at, row[None], low[None], high[None])
            scan = np.tile(row, (len(_SCAN), 1))
            scan[:, column] = np.clip(0, low[column], high[column]) + _SCAN
            terms_at(scan)
            places, heights, rounding = np.concatenate(seen, axis=1)
            known = [n for n in np.argsort(places) if np.isfinite(heights[n])]
            if known and _one_peak(heights[known], rounding[known]):
                error[number] += rounding[known][heights[known].argmax()]
            else:
                value[number] = np.nan
        return Heights(value=value, error=error, barred=np.zeros(len(rows), dtype=bool))

    def saturation(self, points: Array) -> Array:
        return np.zeros(len(points))

    matrix_error = saturation

    def values(self, points: Array, names: Sequence[str]) -> Data:
        return self._whole.values(self._rows(points), names)

    def bounds(self, point: Array) -> tuple[Array, Array]:
        low, high = self._whole.bounds(self._anchor)
        return np.delete(low, self._column), np.delete(high, self._column)

    def draws(self) -> Array:
        return np.delete(self._whole.draws(), self._column, axis=1)

    def _rows(self, points: Array) -> Array:
        return np.insert(points, self._column, self._anchor[self._column], axis=1)


def _one_peak(heights: Array, rounding: Array) -> bool:
    """Whether no height lies in a dip between two others."""
    least = heights - rounding
    rim = np.minimum(np.maximum.accumulate(least), np.maximum.accumulate(least[::-1])[::-1])
    return bool((heights + rounding >= rim).all())
