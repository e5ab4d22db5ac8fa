"""The map from one program's free coordinates, the source's, to another's, the target's."""

from dataclasses import dataclass, field

import numpy as np

from workbench.engines.joint import Density, blocks_at, dimension
from workbench.model import Array

_NEWTON_STEPS = 80


@dataclass(frozen=True, eq=False)
class Pick:
    """Elements of a variable that the source reports, and the places where they belong."""

    name: str
    elements: Array
    columns: Array


@dataclass(frozen=True, kw_only=True, eq=False)
class Equations:
    """Target coordinates that the source does not report, found by making variables that both report agree."""

    columns: Array
    picks: tuple[Pick, ...]
    guess: Array
    positive: Array


@dataclass(kw_only=True, eq=False)
class Link:
    source: Density
    target: Density
    picks: tuple[Pick, ...]
    equations: Equations | None = None
    assumed: dict[str, str] = field(default_factory=dict)
    """Target variables that were paired with a source variable of another name. Only equality can confirm that."""

    def __post_init__(self) -> None:
        self.size = dimension(self.source.blocks)
        self.copies = np.full(self.size, -1)
        """For each target coordinate, the source coordinate that it equals, or -1."""
        own = {block.name: block for block in self.source.blocks}
        for pick in self.picks:
            if block := own.get(pick.name):
                free = np.isin(pick.elements, block.elements)
                self.copies[pick.columns[free]] = block.columns[np.searchsorted(block.elements, pick.elements[free])]
        self.changed = np.flatnonzero(self.copies < 0)
        """The target coordinates that are computed."""
        self.replaced = np.setdiff1d(np.arange(self.size), self.copies)
        """The source coordinates that the target does not have."""

    @property
    def direct(self) -> bool:
        return not len(self.changed)

    @property
    def exchanged(self) -> tuple[list[str], list[str]]:
        """The source's variables that are replaced, and the target's that take their place."""
        replaced, changed = blocks_at(self.source, self.replaced), blocks_at(self.target, self.changed)
        return [block.name for block in replaced], [block.name for block in changed]

    def image(self, points: Array) -> Array:
        """The target's coordinates for each point, with NaN where they cannot be computed."""
        images = points[:, self.copies]
        if not self.direct and len(points):
            computed = [pick for pick in self.picks if (self.copies[pick.columns] < 0).any()]
            matched = self.equations.picks if self.equations else ()
            values = self.source.values(points, list(dict.fromkeys(pick.name for pick in [*computed, *matched])))
            for pick in computed:
                images[:, pick.columns] = values[pick.name][:, pick.elements]
            if self.equations:
                self._solve(self.equations, images, np.hstack([values[p.name][:, p.elements] for p in matched]))
        return images

    def _solve(self, equations: Equations, images: Array, goals: Array) -> None:
        """Newton's method, on the log scale for what is positive."""
        count, positive = len(equations.columns), equations.positive

        def placed(rows: Array, unknowns: Array) -> Array:
            rows = rows.copy()
            rows[:, equations.columns] = np.where(positive, np.exp(unknowns), unknowns)
            return rows

        unknowns = np.tile(np.where(positive, np.log(equations.guess), equations.guess), (len(images), 1))
        solved = np.zeros(len(images), dtype=bool)
        active = np.flatnonzero(np.isfinite(goals).all(axis=1))
        for _ in range(_NEWTON_STEPS):
            if not len(active):
                break
            scales = np.where(positive, 1, np.maximum(np.abs(unknowns[active]), np.abs(goals[active]).max(1)[:, None]))
            steps = 1e-6 * np.maximum(scales, 1e-3)
            trials = unknowns[active, None] + np.eye(count + 1, count, -1) * steps[:, None]
            rows = placed(np.repeat(images[active], count + 1, axis=0), trials.reshape(-1, count))
            values = self.target.values(rows, [pick.name for pick in equations.picks])
            found = np.hstack([values[p.name][:, p.elements] for p in equations.picks]).reshape(trials.shape)
            slopes = (found[:, 1:] - found[:, :1]).swapaxes(1, 2)
            usable = np.isfinite(np.linalg.slogdet(slopes).logabsdet)
            active, steps = active[usable], steps[usable]
            move = np.linalg.solve(slopes[usable], (goals[active] - found[usable, 0])[..., None])[..., 0] * steps
            unknowns[active] += np.where(positive, move.clip(-2, 2), move)
            solved[active] = (np.abs(move) < 1e-4 * steps).all(axis=1)
            active = active[~solved[active]]
        images[:] = placed(images, np.where(solved[:, None], unknowns, np.nan))
