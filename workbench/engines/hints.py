"""Turn a hint about a starting point into values of the shapes that a program declares."""

import math
import zlib
from collections.abc import Mapping

import numpy as np

from workbench.errors import InputError
from workbench.model import Data, essential
from workbench.runs import StartHint

type Shapes = Mapping[str, tuple[int, ...]]


def binding(hint: StartHint, shapes: Shapes) -> Data:
    """The values that the user or the manifest asks for. Programs that share a variable draw the same values."""
    values = {}
    for name, shape in shapes.items():
        if name in hint.inits:
            if not _fits(hint.inits[name].shape, shape):
                raise InputError(f"The initial value of {name} has shape {hint.inits[name].shape}, not {shape}.")
            values[name] = hint.inits[name].reshape(shape)
        elif name in hint.ranges:
            low, high = hint.ranges[name]
            if not all(end.size == 1 or _fits(end.shape, shape) for end in (low, high)):
                raise InputError(f"The starting range of {name} must be two numbers, or two arrays of shape {shape}.")
            position = np.random.default_rng([hint.seed, zlib.crc32(name.encode())]).random(math.prod(shape))
            values[name] = (low.ravel() + (high - low).ravel() * position).reshape(shape)
    return values


def shared(hint: StartHint, shapes: Shapes) -> Data:
    """The other programs' values, for those variables that have the same shape here."""
    return {
        name: hint.shared[name].reshape(shape)
        for name, shape in shapes.items()
        if name in hint.shared and _fits(hint.shared[name].shape, shape)
    }


def _fits(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    return essential(one) == essential(other)
