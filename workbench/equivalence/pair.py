"""Compare two programs through a map between their parameters, and word the result."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from workbench import bugs
from workbench.density import PairCheck, SourceLine, Suspect
from workbench.engines.jags.density import BugsDensity
from workbench.engines.joint import Block, blocks_at
from workbench.engines.stan.density import lines_mentioning
from workbench.equivalence import moves as moving
from workbench.equivalence import support
from workbench.equivalence.gaps import MARGIN, Gauge, Sample, departures
from workbench.equivalence.link import Link
from workbench.equivalence.marginal import Marginal
from workbench.equivalence.quantities import mismatches
from workbench.equivalence.slips import likely_slip
from workbench.model import Array, Program, element_labels
from workbench.wording import listing

_PRECISE = 1e-5
"""A point counts as evidence of equality only if its gap is known, and is constant, to this."""
_FEWEST_POINTS = 4
_in_full = partial(listing, most=None)
_SHOWN = 12


class Pair:
    def __init__(self, link: Link, names: tuple[str, str], quantities: Sequence[str], seed: int) -> None:
        self._link, self._quantities = link, quantities
        self._rng = np.random.default_rng(seed)
        self._result = partial(PairCheck, first=names[0], second=names[1])

    def compare(self) -> PairCheck:
        link = self._link
        gauge, wholes = self._scatter()
        scales = gauge.scales
        base = self._base(gauge, wholes)
        if isinstance(base, PairCheck):
            return base
        moves, sample = self._around(gauge, wholes, base)
        if np.isfinite(sample.gap[0]) and sample.noise[0] > _PRECISE / 4:  # the base's Jacobian spoils every comparison
            alive = np.flatnonzero(np.isfinite(sample.gap[: len(wholes)]))
            if better := int(alive[np.argmin(sample.noise[alive] + gauge.saturation(sample, alive))]):
                moves, sample = self._around(gauge, sample.points[: len(wholes)], better)
        far = np.array(moves.far)
        found = departures(gauge, sample, far)
        precise = (found.size <= np.minimum(MARGIN * found.noise, _PRECISE)) & (found.noise < _PRECISE)

        if found.real.any():
            return self._gap(moves, sample, found.size, found.noise, found.unexplained)
        self._result = partial(self._result, points=int(precise.sum()))
        excluded = support.exclusion(gauge, moves, sample)
        if excluded and excluded.certain:
            return self._exclusion(excluded)
        near = np.flatnonzero(precise & ~far)[:_SHOWN]
        if len(near) and (unequal := mismatches(link, self._quantities, sample.points[near], sample.images[near])):
            return self._mismatch(list(unequal), sample.points[near[min(unequal.values())]])

        if excluded:
            doubt = f"{excluded.excluding.program.name} cannot be evaluated at points that the other allows"
        elif (found.unexplained & ~far & (found.size > 1e-3)).any():
            doubt = "the log densities differ at some points, but too erratically to rule out rounding"
        elif link.equations and (np.isfinite(sample.source.value) & np.isnan(sample.images).any(axis=1) & ~far).any():
            doubt = f"some points of {link.source.program.name} could not be matched with one of the other's"
        elif precise.sum() < _FEWEST_POINTS or not (np.ptp(sample.points[precise], axis=0) + scales.discrete).all():
            doubt = "too few points could be evaluated precisely in both programs"
        else:
            return self._same(int(precise.sum()), float(found.size[precise].max()))
        return self._result(verdict="undecided", reason=f"No difference was shown, but {doubt}.")

    def marginal_difference(self, marginal: Marginal) -> PairCheck | None:
        """Integrals are costly, so only a few points are compared: enough to show a difference, never equality."""
        link = self._link
        gauge, wholes = self._scatter()
        sample = gauge.measure(wholes)
        points = sample.points[np.isfinite(sample.gap)]
        if len(points) < _FEWEST_POINTS:
            return None
        if len(points) < len(sample.points):
            sample = gauge.measure(points)
        found = departures(gauge, sample, np.zeros(len(points), dtype=bool))
        if not found.real.any():
            return None
        number = int(np.argmax(np.where(found.real, found.size, -1)))
        other = link.target if link.source is marginal else link.source
        return self._result(
            verdict="different",
            reason=(
                f"{marginal.program.name} has a parameter, {marginal.label}, that {other.program.name} lacks. With it "
                f"integrated out, the difference between the log densities is not constant: it changes by "
                f"{found.size[number]:.3g} on the way to the point shown."
            ),
            points=len(points),
            largest_gap=float(found.size[number]),
            suspects=self._suspects([marginal.name]),
            point=_labelled(link.source.blocks, points[number]),
        )

    def _scatter(self) -> tuple[Gauge, Array]:
        """A gauge, and the first points to put it to."""
        draws = self._link.source.draws()
        scales = moving.scales_of(self._link, draws)
        return Gauge(self._link, scales, self._rng), moving.scattered(self._link, draws, scales, self._rng)

    def _around(self, gauge: Gauge, wholes: Array, base: int) -> tuple[moving.Moves, Sample]:
        wholes = np.vstack([wholes[base], np.delete(wholes, base, axis=0)])
        moves = moving.around(self._link, wholes, self._link.image(wholes[:1])[0], gauge.scales, self._rng)
        return moves, gauge.measure(np.array(moves.points))

    def _base(self, gauge: Gauge, wholes: Array) -> int | PairCheck:
        """The first of the points at which both densities are positive and neither is short of precision."""
        images, source, target = gauge.heights(wholes)
        alive = np.flatnonzero(np.isfinite(source.value) & np.isfinite(target.value))
        if len(alive):
            link = self._link
            sides = (link.source, wholes[alive]), (link.target, images[alive])
            lost = sum(density.saturation(points) + density.matrix_error(points) for density, points in sides)
            return int(alive[np.argmin(np.maximum(lost + target.error[alive], max(1e-9, 10 * target.error[alive[0]])))])
        moves = moving.Moves()
        for whole in wholes:
            moves.add(whole)
        if excluded := support.barred(gauge, moves, gauge.measure(wholes)):
            return self._exclusion(excluded)
        return self._result(verdict="undecided", reason="No point was found at which both densities are positive.")

    def _same(self, points: int, largest: float) -> PairCheck:
        link, steps = self._link, []
        if not link.direct:
            replaced, changed = link.exchanged
            steps.append(f"changing variables from {_in_full(replaced)} to {_in_full(changed)}")
        steps += [f"taking {theirs} for the unobserved {ours}" for ours, theirs in link.assumed.items()]
        for density in (link.source, link.target):
            if isinstance(density, BugsDensity) and density.eliminated:
                steps.append(f"marginalising {_in_full(density.eliminated)} in {density.program.name}")
        after = f", after {_in_full(steps)}" if steps else ""
        reason = f"The log densities differ by a constant at all {points} points compared{after}."
        return self._result(verdict="same", reason=reason, largest_gap=largest)

    def _gap(self, moves: moving.Moves, sample: Sample, size: Array, noise: Array, departs: Array) -> PairCheck:
        link, far = self._link, np.array(moves.far)
        alone = np.array([block is not None for block in moves.blocks])
        shown = next(mask for mask in (departs & alone & ~far, departs & alone, departs) if mask.any())
        blocks = (
            list(dict.fromkeys(filter(None, (moves.blocks[n] for n in np.flatnonzero(shown))))) or link.source.blocks
        )
        names = [block.name for block in blocks]
        recast = [block for block in blocks if block in blocks_at(link.source, link.replaced)]
        moved = sample.images[shown & [block in recast for block in moves.blocks]] != sample.images[0]
        names += [b.name for b in blocks_at(link.target, np.flatnonzero(moved.any(axis=0))) if b.name not in names]
        number = int(np.argmax(np.where(shown, size, -1)))
        usable = np.flatnonzero((noise < _PRECISE * np.maximum(size, 1)) & (~far | shown))
        usable = np.array(sorted(usable, key=lambda n: (n != 0, n != number)))
        return self._result(
            verdict="different",
            reason=(
                f"The difference between the log densities is not constant: it depends on {_in_full(names)}, and "
                f"changes by {size[number]:.3g} on the way to the point shown."
            ),
            points=int(np.isfinite(size).sum()),
            largest_gap=float(size[shown].max()),
            suspects=self._suspects(names),
            point=_labelled(blocks, sample.points[number]),
            slip=likely_slip(link, sample, usable, noise, names) if number in usable and 0 in usable else None,
        )

    def _exclusion(self, found: support.Exclusion) -> PairCheck:
        names = [block.name for block in found.blocks]
        allowing, excluding = found.allowing.program.name, found.excluding.program.name
        return self._result(
            verdict="different",
            reason=f"The supports differ: {allowing} allows values of {_in_full(names)} that {excluding} excludes.",
            suspects=self._suspects(names),
            point=_labelled(found.blocks, found.point),
            slip=f"{excluding} has a bound or constraint on {_in_full(names)} that {allowing} lacks or puts elsewhere.",
        )

    def _mismatch(self, names: list[str], point: Array) -> PairCheck:
        return self._result(
            verdict="different",
            reason=f"The densities agree, but the programs compute different values of {_in_full(names)} from them.",
            suspects=self._suspects(names),
            point=_labelled(self._link.source.blocks, point),
        )

    def _suspects(self, names: Sequence[str]) -> tuple[Suspect, ...]:
        programs = sorted((self._link.source.program, self._link.target.program), key=lambda program: program.name)
        return tuple(Suspect(name=name, lines=sum((_lines(each, name) for each in programs), ())) for name in names)


def _lines(program: Program, name: str) -> tuple[SourceLine, ...]:
    own = program.variables.get(name, name)
    if program.engine == "stan":
        numbers = lines_mentioning(program.source, own)
    else:
        numbers = [relation.line for relation in bugs.parse(program.source, program.filename).defining(own)]
    origins = dict.fromkeys(map(program.origin, numbers))
    return tuple(SourceLine(program=program.name, line=each.line, text=each.text.strip()) for each in origins)


def _labelled(blocks: Sequence[Block], point: Array) -> dict[str, float]:
    """The first few elements of each block."""
    values = {}
    for block in blocks:
        labels = element_labels(block.name, block.shape if np.prod(block.shape) > 1 else ())
        for element, column in list(zip(block.elements, block.columns, strict=True))[:_SHOWN]:
            values[labels[element]] = float(point[column])
    return values
