"""Equal densities are not enough: what the programs compute from their parameters must be equal too."""

from collections.abc import Sequence

import numpy as np

from workbench.engines.joint import Density
from workbench.engines.stan.density import StanDensity
from workbench.equivalence.link import Link
from workbench.equivalence.plan import alike
from workbench.model import Array


def mismatches(link: Link, quantities: Sequence[str], points: Array, images: Array) -> dict[str, int]:
    """The quantities that differ, each with a point at which it does. Random ones are not compared."""
    source, target = link.source, link.target
    wanted = dict.fromkeys([*quantities, *(block.name for block in target.blocks)])
    names = [name for name in wanted if name in source.shapes and alike(target.shapes.get(name), source.shapes[name])]
    ours, theirs = source.values(points, names), target.values(images, names)
    found = {}
    for name in names:
        one, other = ours[name], theirs[name]
        if _left_unset(source, name, other) or _left_unset(target, name, one):
            found[name] = 0
        size = np.maximum(np.abs(one), np.abs(other))
        tolerance = 1e-7 * size + 1e-11 * (1 + np.nan_to_num(size, posinf=0).max(axis=1, keepdims=True))
        if (np.abs(one - other) > tolerance).any():  # a tiny move shows how far rounding can go
            noise = np.abs(source.values(points * (1 - 1e-13), [name])[name] - one)
            noise += np.abs(target.values(images * (1 - 1e-13), [name])[name] - other)
            tolerance += 100 * np.nan_to_num(noise).max(axis=1, keepdims=True)
            if len(rows := np.flatnonzero((np.abs(one - other) > tolerance).any(axis=1))):
                found[name] = int(rows[0])
    return found


def _left_unset(density: Density, name: str, others: Array) -> bool:
    """Whether Stan gives no value to an element that the other program computes. A constant may be mere padding."""
    return isinstance(density, StanDensity) and bool((~density.defined[name] & (np.ptp(others, axis=0) > 1e-100)).any())
