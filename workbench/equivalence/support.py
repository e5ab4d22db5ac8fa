"""Look for points that one program allows and the other excludes. An overflow or an underflow excludes nothing."""

from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from workbench.engines.joint import Block, Density, blocks_at
from workbench.equivalence.gaps import MARGIN, Gauge, Sample
from workbench.equivalence.moves import Moves
from workbench.model import Array

_SPLITS, _ROUNDS = 8, 6
"""An edge is located to one part in 8 ** 6."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Exclusion:
    allowing: Density
    excluding: Density
    point: Array
    blocks: tuple[Block, ...]
    certain: bool = True
    """Otherwise the other program could not be evaluated there, for no reason that is known."""


def exclusion(gauge: Gauge, moves: Moves, sample: Sample) -> Exclusion | None:
    return barred(gauge, moves, sample) or _cut_off(gauge, moves, sample) or _out_of_reach(gauge, moves, sample)


def _found(gauge: Gauge, by_target: bool, point: Array, blocks: list[Block | None], certain: bool = True) -> Exclusion:
    source, target = gauge.link.source, gauge.link.target
    return Exclusion(
        allowing=source if by_target else target,
        excluding=target if by_target else source,
        point=point,
        blocks=tuple(dict.fromkeys(filter(None, blocks))),
        certain=certain,
    )


def barred(gauge: Gauge, moves: Moves, sample: Sample) -> Exclusion | None:
    """A point past a bound that only one of the programs states."""
    for by_target, ours, theirs in ((True, sample.source, sample.target), (False, sample.target, sample.source)):
        numbers = np.flatnonzero(np.isfinite(ours.value) & theirs.barred)
        if len(numbers) and not gauge.link.direct:  # rounding can put an image just past a bound
            images = sample.images[numbers]
            numbers = numbers[gauge.link.target.log_density(images + 1e-7 * (sample.images[0] - images)).barred]
        if len(numbers):
            number = min(numbers, key=lambda each: (moves.blocks[each] is None, moves.far[each]))
            blocks = [moves.blocks[each] for each in (number, *numbers) if not moves.far[each] or each == number]
            if blocks[0] is None:
                blocks = list(_out_of_bounds(gauge, by_target, sample.points[number], sample.images[number]))
            return _found(gauge, by_target, sample.points[number], blocks)
    return None


def _out_of_bounds(gauge: Gauge, by_target: bool, point: Array, image: Array) -> list[Block]:
    link = gauge.link
    at = image if by_target else point
    low, high = (link.target if by_target else link.source).bounds(at)
    columns = np.flatnonzero((at < low) | (at > high))
    if by_target:
        columns = np.append(link.copies[columns], link.replaced if (link.copies[columns] < 0).any() else [])
    return blocks_at(link.source, columns) or list(link.source.blocks)


def _edges(gauge: Gauge, inside: Array, outside: Array, of_target: bool) -> tuple[Array, Array]:
    """Close in, along each segment, on where a program's density stops being positive."""
    link, rows = gauge.link, np.arange(len(inside))
    for _ in range(_ROUNDS):
        grid = inside[:, None] + np.linspace(0, 1, _SPLITS + 1)[:, None] * (outside - inside)[:, None]
        between = grid[:, 1:-1].reshape(-1, link.size)
        heights = link.target.log_density(link.image(between)) if of_target else link.source.log_density(between)
        alive = np.cumprod(np.isfinite(heights.value).reshape(len(rows), -1), axis=1).sum(axis=1)
        inside, outside = grid[rows, alive], grid[rows, alive + 1]
    return inside, outside


def _clean(gauge: Gauge, points: Array, base: Sample) -> Array:
    """Whether the densities still agree at these points. Arithmetic loses its precision before it fails."""
    edge = gauge.measure(points)
    clean = np.isfinite(edge.gap) & (edge.noise < 1e-3)
    if clean.any():
        noise = edge.noise[clean] + gauge.bias(edge, clean) + gauge.bias(base, np.array([0]))
        level = np.abs(edge.gap[clean] - base.gap[0]) < np.maximum(MARGIN * noise, 1e-6)
        clean[clean] = level & (gauge.saturation(edge, clean) < 1e-6)
    return clean


def _cut_off(gauge: Gauge, moves: Moves, sample: Sample) -> Exclusion | None:
    """A density that ends abruptly, as with `step` or `reject`, where the other goes on."""
    alive = np.isfinite(sample.source.value) & np.isfinite(sample.target.value)
    mapped = np.isfinite(sample.images).all(axis=1)
    doubt = None
    for by_target, ours, theirs in ((True, sample.source, sample.target), (False, sample.target, sample.source)):
        excluded = theirs.value == -np.inf
        lost = np.isfinite(ours.value) & mapped & (excluded | (np.isnan(theirs.value) & ~np.array(moves.far)))
        on_rays = {number for ray in moves.rays for number in ray}
        paths = moves.rays + [[0, number] for number in np.flatnonzero(lost).tolist() if number not in on_rays]
        steps = [
            (a, b)
            for path in paths
            for a, b in islice(((a, b) for a, b in pairwise(path) if not alive[b]), 1)
            if lost[b]
        ]
        if not steps:
            continue
        last, first = np.array(steps).T
        clean = _clean(gauge, _edges(gauge, sample.points[last], sample.points[first], by_target)[0], sample)
        if len(numbers := first[clean & excluded[first]]):
            blocks = [moves.blocks[number] for number in numbers]
            return _found(
                gauge, by_target, sample.points[numbers[0]], blocks if any(blocks) else [*gauge.link.source.blocks]
            )
        if clean.any():
            number = first[clean][0]
            doubt = _found(gauge, by_target, sample.points[number], [moves.blocks[number]], certain=False)
    return doubt


def _out_of_reach(gauge: Gauge, moves: Moves, sample: Sample) -> Exclusion | None:
    """A point of the target's that no point of the source's maps to.

    Where the images along a ray come to a limit, the target's support must end at that limit.
    """
    link = gauge.link
    if link.direct:
        return None
    alive = np.isfinite(sample.source.value) & np.isfinite(sample.target.value)
    trails, walls = [], []
    for ray in moves.rays:
        living = ray[: np.cumprod(alive[ray]).sum()]
        trails.append(sample.images[living])
        if len(living) < len(ray) and sample.source.value[ray[len(living)]] == -np.inf and _beyond(trails[-1]) is None:
            walls.append((living[-1], ray[len(living)]))
    if walls:  # their places were not known beforehand
        last, first = np.array(walls).T
        edges = _edges(gauge, sample.points[last], sample.points[first], of_target=False)[0]
        short = edges + 1e-3 * gauge.heading(edges, sample.points[0])  # the Jacobian needs room on both sides
        real = sample.source.barred[first] | _clean(gauge, short, sample)
        nearing = edges[real, None] + np.array([1e-1, 1e-2, 1e-3])[:, None] * (sample.points[last] - edges)[real, None]
        trails += list(link.image(nearing.reshape(-1, link.size)).reshape(nearing.shape))

    probes = [(trail[-1], beyond) for trail in trails if (beyond := _beyond(trail)) is not None]
    probes += [(sample.images[0], point) for point in _unsorted(gauge, sample.images[0])]
    if not probes:
        return None
    allowed = np.isfinite(link.target.log_density(np.array([point for _, point in probes])).value)
    for inside, point in (probe for probe, kept in zip(probes, allowed, strict=True) if kept):
        blocks = tuple(block for block in link.target.blocks if (point != inside)[block.columns].any())
        return Exclusion(allowing=link.target, excluding=link.source, point=point, blocks=blocks)
    return None


def _beyond(trail: Array) -> Array | None:
    """A point a little past the limit of a sequence, if it plainly has one."""
    size = np.abs(trail).max(axis=0, initial=0)
    steps = np.abs(np.diff(trail, axis=0))
    telling = np.flatnonzero((steps > 1e-11 * size).any(axis=1))
    if not np.isfinite(trail).all() or not len(telling) or (last := telling[-1]) == 0:
        return None
    if (steps[last] > 0.3 * steps[last - 1] + 1e-14 * size).any():
        return None
    return 2 * trail[-1] - trail[last]


def _unsorted(gauge: Gauge, image: Array) -> list[Array]:
    """The image with a variable reversed, for each that the source obtains by sorting."""
    link, points = gauge.link, []
    for block in link.target.blocks:
        if block.name in link.source.sorted and np.isin(block.columns, link.changed).all():
            points.append(image.copy())
            points[-1][block.columns] = image[block.columns[::-1]]
    return points
