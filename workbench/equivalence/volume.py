"""The log-determinant of a change of variables, by central differences of what the source reports."""

import math

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from workbench.engines.joint import EPSILON, Unsupported
from workbench.equivalence.link import Link
from workbench.equivalence.moves import Scales
from workbench.model import Array

_STEP = 1e-5
_GROUPS = 8
_BUDGET = 5_000_000
"""For one set of points, in units of `Density.cost`. Points past it are left without a determinant."""
_FEWEST = 5
_SMALL = 60


class Volume:
    """Coordinates that both programs share drop out, so only the block for the others is found.

    Columns of that block that have no row in common are stepped together. Non-centring 1,000 effects then takes one
    step and not 1,000.
    """

    def __init__(self, link: Link, scales: Scales, point: Array, rng: np.random.Generator) -> None:
        self._link, self._scales, self._rng = link, scales, rng
        self._size = len(link.replaced)
        self._weights = rng.uniform(0.5, 1, self._size)
        pattern = self._pattern(point)
        mixed = np.bincount(np.concatenate(pattern)).max()
        if 2 * mixed * link.source.cost > 3 * _BUDGET:
            raise Unsupported(f"the change of variables mixes {mixed} parameters, too many to differentiate")
        if self._size <= _SMALL and mixed > 2:
            # In a tangled map, an entry that rounds to zero here may matter elsewhere.
            pattern = [np.arange(self._size)] * self._size
        self._colours = _colours(pattern)
        self._count = self._colours.max() + 1
        self._affordable = _BUDGET / (2 * self._count * link.source.cost)
        self._rows = np.concatenate(pattern)
        self._columns = np.repeat(np.arange(self._size), [len(rows) for rows in pattern])
        self._direction = 10 * _STEP * scales.at(point)[link.replaced] * self._weights
        self._known: list[tuple[Array, float, float]] = []

    def log_determinants(self, points: Array, images: Array) -> tuple[Array, Array]:
        """The value at each point, and its error."""
        value, error = np.full((2, len(points)), np.nan)
        allowed = max(int(self._affordable), _FEWEST)
        order = np.arange(len(points))
        self._rng.shuffle(order[_FEWEST - 1 :])  # so that what the budget allows is spread over all kinds of move
        if self._count <= 2:
            chosen = order[:allowed]
            value[chosen], error[chosen] = self._differentiated(points[chosen], images[chosen])
            return value, error
        # Many points share a Jacobian. The slope in one random direction tells which.
        ahead, behind = self._stepped(points, np.tile(self._direction, (len(points), 1, 1)))
        for number, slope in zip(order, (ahead - behind)[order, 0], strict=True):
            tolerance = 1e-9 * np.abs(slope) + 8 * EPSILON * np.abs(ahead[number, 0])
            room = self._scales.at(points[number])[self._link.replaced]
            telling = (tolerance < 1e-5 * np.abs(slope)).all() and (self._direction < 0.1 * room).all()
            match = next((known for known in self._known if (np.abs(slope - known[0]) <= tolerance).all()), None)
            if match and telling:
                value[number], error[number] = match[1:]
            elif allowed:
                allowed -= 1
                [value[number]], [error[number]] = self._differentiated(points[[number]], images[[number]])
                if telling and error[number] < 1e-6:  # the slope would not show a change in a column near zero
                    self._known.append((slope, value[number], error[number]))
        return value, error

    def afresh(self, points: Array, images: Array) -> tuple[Array, Array]:
        """The same, with steps of a different length at each point, so that their error shows as scatter."""
        value, error = np.full((2, len(points)), np.nan)
        allowed = max(int(self._affordable), 2 * _FEWEST)
        stretch = 3 ** self._rng.uniform(-1, 1, (len(points[:allowed]), 1))
        value[:allowed], error[:allowed] = self._differentiated(points[:allowed], images[:allowed], stretch)
        return value, error

    def _stepped(self, points: Array, steps: Array) -> Array:
        """The changed coordinates after each step (point, step, coordinate), forwards and then backwards."""
        moved = np.tile(points[:, None], (2, 1, steps.shape[1], 1))
        moved[..., self._link.replaced] += np.array([steps, -steps])
        images = self._link.image(moved.reshape(-1, points.shape[1]))
        return images[:, self._link.changed].reshape(*moved.shape[:3], -1)

    def _pattern(self, point: Array) -> list[Array]:
        """For each column, the rows that can be other than zero: those that answer every group that it is in."""
        size, rounds = self._size, math.ceil(math.log(self._size, _GROUPS)) + 3
        groups = self._rng.integers(_GROUPS, size=(rounds, size)) if size > _GROUPS * rounds else np.arange(size)[None]
        members = groups[:, None] == np.arange(groups.max() + 1)[:, None]
        steps = 100 * _STEP * self._scales.at(point)
        point = np.where(point == 0, steps, point)  # a zero hides what it multiplies
        moved = np.tile(point, (members.size // size + 1, 1))
        moved[1:, self._link.replaced] += members.reshape(-1, size) * steps[self._link.replaced] * self._weights
        images = self._link.image(moved)[:, self._link.changed]
        answered = (images[1:] != images[0]).reshape(len(groups), -1, size)
        pattern = [np.flatnonzero(answered[np.arange(len(groups)), own].all(axis=0)) for own in groups.T]
        if not (all(map(len, pattern)) and np.bincount(np.concatenate(pattern), minlength=size).all()):
            raise Unsupported("the parameters of one do not correspond one to one with those of the other")
        return pattern

    def _differentiated(self, points: Array, images: Array, stretch: Array | float = 1) -> tuple[Array, Array]:
        value, error = np.full((2, len(points)), np.nan)
        rows, columns, colours = self._rows, self._columns, self._colours[self._columns]
        free = points[:, self._link.replaced]
        steps = (free + stretch * _STEP * self._scales.at(points)[:, self._link.replaced]) - free
        ahead, behind = self._stepped(points, steps[:, None] * (self._colours == np.arange(self._count)[:, None]))

        def lengths(entries: Array) -> Array:
            return np.sqrt(np.bincount(columns, entries**2, self._size))

        for number, centre in enumerate(images[:, self._link.changed]):
            up, down = ahead[number, colours, rows], behind[number, colours, rows]
            change = (up - down) / 2
            if not np.isfinite(change).all():
                continue
            try:
                factors = splu(sparse.csc_array((change, (rows, columns)), shape=(self._size, self._size)))
            except RuntimeError:  # singular
                continue
            value[number] = np.log(np.abs(factors.U.diagonal())).sum() - np.log(steps[number]).sum()
            bend, rounding = lengths(up + down - 2 * centre[rows]), EPSILON * lengths(centre[rows])
            error[number] = ((bend / lengths(change)) ** 2 + rounding / lengths(change) + _STEP**2).sum()
        return np.where(error < 0.01, value, np.nan), error


def _colours(pattern: list[Array]) -> Array:
    """Group the columns so that no two in a group share a row."""
    colours, filled = np.zeros(len(pattern), dtype=int), np.zeros((len(pattern), len(pattern)), dtype=bool)
    used = 0
    for column, rows in enumerate(pattern):
        colours[column] = filled[: used + 1, rows].any(axis=1).argmin()
        filled[colours[column], rows] = True
        used = max(used, colours[column] + 1)
    return colours
