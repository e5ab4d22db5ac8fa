"""Measure the gap between two log densities, and tell a real change in it from numerical noise."""

from dataclasses import dataclass

import numpy as np

from workbench.engines.joint import EPSILON, Heights
from workbench.equivalence.link import Link
from workbench.equivalence.moves import Scales
from workbench.equivalence.volume import Volume
from workbench.model import Array

FLOOR = 1e-10
_FAR_FLOOR = 3e-8
"""Far out, the engines' own approximations show, while a real difference has had room to grow."""
MARGIN = 30
"""A gap counts as real only when it is this many times its noise."""
_FAINT = 5
"""The margin that will do for a gap that is a parabola all the way from the base, as a vague normal prior makes it."""
_PROBES = 8
_REACH = 0.01
"""How far probes go, as a share of each coordinate's scale."""
_ONSET = 1e-3


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    points: Array
    images: Array
    source: Heights
    target: Heights
    volume: Array
    gap: Array
    """The source's log density less the target's, after the change of variables. NaN unless both are finite."""
    noise: Array


class Gauge:
    def __init__(self, link: Link, scales: Scales, rng: np.random.Generator) -> None:
        self.link, self.scales, self._rng = link, scales, rng
        self._volume: Volume | None = None

    def heights(self, points: Array) -> tuple[Array, Heights, Heights]:
        """The images, and both programs' densities."""
        link = self.link
        source = link.source.log_density(points)
        wanted = np.isfinite(source.value) | link.direct
        images = np.full(points.shape, np.nan)
        images[wanted] = link.image(points[wanted])
        mapped = np.isfinite(images).all(axis=1)
        target = Heights(value=np.full(len(points), np.nan), error=np.zeros(len(points)), barred=np.zeros_like(mapped))
        if mapped.any():
            target.put(mapped, link.target.log_density(images[mapped]))
        return images, source, target

    def measure(self, points: Array, afresh: bool = False) -> Sample:
        images, source, target = self.heights(points)
        alive = np.isfinite(source.value) & np.isfinite(target.value)
        volume, error = np.where(alive, 0, np.nan), np.zeros(len(points))
        if alive.any() and not self.link.direct:
            self._volume = self._volume or Volume(self.link, self.scales, points[alive][0], self._rng)
            differentiate = self._volume.afresh if afresh else self._volume.log_determinants
            volume[alive], error[alive] = differentiate(points[alive], images[alive])
        return Sample(
            points=points,
            images=images,
            source=source,
            target=target,
            volume=volume,
            gap=source.value - target.value - volume,
            noise=FLOOR + source.error + target.error + error,
        )

    def saturation(self, sample: Sample, chosen: Array) -> Array:
        link = self.link
        return link.source.saturation(sample.points[chosen]) + link.target.saturation(sample.images[chosen])

    def bias(self, sample: Sample, chosen: Array) -> Array:
        """The error that comes from rounded constants, and so is smooth. A rounded mean acts as a point's last bits."""
        link, points = self.link, sample.points[chosen]
        nudged = link.source.log_density(np.where(self.scales.discrete, points, points * (1 - 2 * EPSILON)))
        last_bits = np.nan_to_num(np.abs(nudged.value - sample.source.value[chosen]), posinf=0)
        return link.source.matrix_error(points) + link.target.matrix_error(sample.images[chosen]) + last_bits

    def heading(self, points: Array, towards: Array) -> Array:
        """The way to another point, with no coordinate moving by more than its scale."""
        return np.clip(towards - points, -self.scales.at(points), self.scales.at(points))

    def roughness(self, points: Array, towards: Array) -> Array:
        """How far the gap strays from a smooth curve over a short way from each point. Rounding makes it jagged."""
        way = np.sort(self._rng.uniform(0.1, 1, _PROBES))
        way[0] = 0
        probes = self._along(points, _REACH * self.heading(points, towards), way)
        return np.array([_misfit(way, gaps, spare=2) for gaps in probes])

    def crookedness(self, sample: Sample, number: int) -> float:
        """How far the gap strays from a parabola over the whole way from the first point to another."""
        way, base = np.linspace(0, 1, _PROBES + 2), sample.points[:1]
        [gaps] = self._along(base, sample.points[number] - base, way[:-1])
        return _misfit(way, np.append(gaps, sample.gap[number]), spare=0)

    def _along(self, points: Array, steps: Array, way: Array) -> Array:
        """The gaps at these shares of each point's step."""
        probes = points[:, None] + way[:, None] * steps[:, None]
        # Every coordinate trembles, since the rounding may come from one that does not move.
        probes[:, 1:] += 1e-12 * self.scales.at(probes[:, 1:]) * self._rng.normal(size=probes[:, 1:].shape)
        return self.measure(probes.reshape(-1, points.shape[1]), afresh=True).gap.reshape(len(points), -1)


def _misfit(way: Array, gaps: Array, spare: int) -> float:
    """The noise that the best parabola leaves. Infinite if the first gap is unknown, or more than `spare` others."""
    gaps = gaps - gaps[0]
    known = np.isfinite(gaps)
    if (~known).sum() > spare:
        return np.inf
    curve = np.polynomial.Polynomial.fit(way[known], gaps[known], 2)
    return 3 * float(np.abs(gaps[known] - curve(way[known])).max())


@dataclass(frozen=True, kw_only=True, eq=False)
class Departures:
    """How far each point's gap is from the first point's."""

    size: Array
    noise: Array
    real: Array
    """Shown to be no accident of arithmetic. Once some are, the rest are not examined."""
    unexplained: Array
    """Beyond the noise that the arithmetic is known to have, though perhaps jagged."""


def departures(gauge: Gauge, sample: Sample, far: Array) -> Departures:
    size, known = _against(gauge, sample, sample)
    noise = known + far * _FAR_FLOOR
    unexplained, real = size > MARGIN * noise, np.zeros(len(size), dtype=bool)
    queue = sorted(np.flatnonzero(unexplained), key=lambda n: (far[n], far[n] * size[n], -size[n] / noise[n]))
    points = sample.points
    if queue:
        at_base = gauge.roughness(points[:1], points[1:][np.isfinite(sample.gap[1:])][:1])[0]
        for batch in (queue[:1], queue[1:4], queue[4:]):
            if batch and not real.any():
                noise[batch] += at_base + gauge.roughness(points[batch], points[0])
                real[batch] = size[batch] > MARGIN * noise[batch]
                for number in np.flatnonzero(real & far & (size > 10 * _ONSET)):
                    real[number] = _begins_smoothly(gauge, sample, points[number])
    faint = np.flatnonzero((size > _FAINT * known) & (size < _ONSET) & ~unexplained)
    for number in sorted(faint, key=lambda n: known[n] / size[n])[:3]:
        if not real.any() and size[number] > MARGIN * gauge.crookedness(sample, int(number)):
            real[number] = unexplained[number] = True
            noise[number] = known[number]
    return Departures(size=size, noise=noise, real=real, unexplained=unexplained)


def _against(gauge: Gauge, sample: Sample, base: Sample) -> tuple[Array, Array]:
    """How far each gap is from the gap at the first point of `base`, and the noise in that."""
    size, noise = np.abs(sample.gap - base.gap[0]), sample.noise + base.noise[0]
    if (suspect := size > _FAINT * noise).any():
        for error in (gauge.saturation, gauge.bias):
            noise[suspect] += error(sample, suspect) + error(base, np.array([0]))
    return size, noise


def _begins_smoothly(gauge: Gauge, base: Sample, point: Array) -> bool:
    """Far out, arithmetic that has lost all precision can look smooth. Where its error first shows, it does not."""
    inside, outside = base.points[0], point
    for _ in range(10):
        way = inside + np.linspace(0, 1, 6)[:, None] * (outside - inside)
        sample = gauge.measure(way[1:-1])
        level = np.abs(sample.gap - base.gap[0]) < np.maximum(_ONSET, MARGIN * sample.noise)
        inside, outside = way[np.cumprod(level).sum() :][:2]
        if (np.abs(outside - inside) <= _REACH * gauge.scales.at(outside)).all():
            break
    past = (outside + _REACH * gauge.heading(outside, point))[None]
    size, noise = _against(gauge, gauge.measure(past), base)
    return bool(size > MARGIN * (noise + gauge.roughness(past, base.points[0])))
