"""A Stan program's density over the free elements of its parameters, on their own scales."""

import math
from collections.abc import Sequence

import numpy as np

from workbench.engines.joint import EPSILON, Heights, Unsupported, beyond, blocks_of, model_names
from workbench.engines.stan import stanc
from workbench.engines.stan.density import constraints, source
from workbench.engines.stan.density.batches import Executable
from workbench.engines.stan.starts import prepare
from workbench.errors import EngineError
from workbench.model import Array, Data, Program
from workbench.runs import StartHint

_CLEARLY = 1e-6
"""A constraint that is broken by less may have been broken by rounding."""


class StanDensity:
    def __init__(self, program: Program, hint: StartHint, seed: int) -> None:
        self.program = program
        interface = stanc.describe(program.source, program.filename)
        words = {own: source.declaration_words(program.source, own) for own in interface.parameters}
        for own, declared in words.items():
            if odd := [word for word in declared if word in ("unit_vector", "tuple") or word.startswith("complex")]:
                raise Unsupported(f"{own} in {program.name} is a {odd[0]}, which has no counterpart in BUGS")
        start = prepare(program, [hint], seed).starts[0]
        if not start:
            raise Unsupported(f"{program.name} has no parameters")
        self._executable = Executable(program, seed)
        path = self._executable.explore(start)

        random = source.random_names(program.source) & set(interface.generated)
        reported = [own for own in path if not own.endswith("__")]
        self._own = {name: own for own, name in model_names(program, reported).items() if own not in random}
        self.shapes = {name: path[own].shape[1:] for name, own in self._own.items()}
        self.defined = {name: ~np.isnan(path[own][-1]).ravel() for name, own in self._own.items()}
        """Which elements of each variable are given a value."""
        self.sorted = frozenset(model_names(program, source.sorted_names(program.source)).values())
        self.cost = 200.0 + sum(path[own][0].size for own in reported) + sum(values.size for values in start.values())
        self._terms = sum(values.size for values in [*program.data.values(), *start.values()])

        parameters = [name for name, own in self._own.items() if own in start]
        self._kinds = {name: constraints.kind_in(words[self._own[name]]) for name in parameters}
        self.blocks = blocks_of(
            [
                (name, self.shapes[name], np.flatnonzero(constraints.free(kind, self.shapes[name])), False)
                for name, kind in self._kinds.items()
            ]
        )
        stated = {name: source.stated_bounds(program, self._own[name], self.shapes[name]) for name in parameters}
        implied = {name: constraints.implied_bounds(kind, self.shapes[name]) for name, kind in self._kinds.items()}
        self._low, self._high = (
            self._coordinates({name: tighter(stated[name][end], implied[name][end])[None] for name in parameters})[0]
            for end, tighter in enumerate((np.fmax, np.fmin))
        )
        self._draws = self._coordinates({name: path[self._own[name]] for name in parameters})[::-1]
        self._start = self._coordinates({name: start[self._own[name]][None] for name in parameters})

        self._jacobian = source.adds_to_jacobian(program.source)
        if self._jacobian and (
            any(self._kinds.values())
            or any("multiplier" in declared for declared in words.values())
            or any(np.isnan(end).any() for ends in stated.values() for end in ends)
        ):
            raise Unsupported(f"{program.name} uses jacobian += together with constraints other than fixed bounds")

    def close(self) -> None:
        self._executable.close()

    def log_density(self, points: Array) -> Heights:
        parameters, allowed, barred = self._screened(points)
        value = np.where(barred, -np.inf, np.nan)
        if allowed.any():
            chosen = {own: values[allowed] for own, values in parameters.items()}
            value[allowed], barred[allowed], _ = self._executable.log_density(chosen, self._jacobian)
        if self._jacobian:  # Stan adds the program's own terms only together with those of its bounds
            for distance in (points - self._low, self._high - points):
                value[allowed] -= np.log(np.where(np.isinf(distance), 1, distance))[allowed].sum(axis=1)
        value[value == np.inf] = np.nan
        # Stan unconstrains a point and constrains it again, which blurs its distance from a bound.
        blur = np.abs(points) / np.minimum(np.abs(points - self._low), np.abs(self._high - points))
        error = (8 + math.sqrt(self._terms)) * np.abs(value) + self._terms * blur.max(axis=1)
        return Heights(value=value, error=EPSILON * error, barred=barred)

    def saturation(self, points: Array) -> Array:
        return np.zeros(len(points))

    matrix_error = saturation

    def values(self, points: Array, names: Sequence[str]) -> Data:
        parameters, allowed, _ = self._screened(points)
        found = {name: parameters[self._own[name]].reshape(len(points), -1) for name in names if name in self._kinds}
        derived = [name for name in names if name not in found]
        found |= {name: np.full((len(points), math.prod(self.shapes[name])), np.nan) for name in derived}

        def fill() -> None:
            chosen = {own: values[allowed] for own, values in parameters.items()}
            outputs = self._executable.outputs(chosen, [self._own[name] for name in derived])
            for name in derived:
                found[name][allowed] = outputs[self._own[name]].reshape(allowed.sum(), -1)

        if derived and allowed.any():
            try:
                fill()
            except EngineError:  # no chain can start at one of the points
                chosen = {own: values[allowed] for own, values in parameters.items()}
                allowed[allowed] = self._executable.log_density(chosen, jacobian=True)[2]
                if allowed.any():
                    fill()
        return found

    def bounds(self, point: Array) -> tuple[Array, Array]:
        return self._low.copy(), self._high.copy()

    def draws(self) -> Array:
        return np.vstack([self._draws, self._start])

    def _coordinates(self, variables: Data) -> Array:
        tables = [variables[block.name].reshape(-1, math.prod(block.shape))[:, block.elements] for block in self.blocks]
        return np.hstack(tables)

    def _screened(self, points: Array) -> tuple[Data, Array, Array]:
        """The whole parameters, the points that meet their known constraints, and those that clearly do not."""
        parameters = {self._own[name]: np.zeros((len(points), math.prod(self.shapes[name]))) for name in self._kinds}
        for block in self.blocks:
            parameters[self._own[block.name]][:, block.elements] = points[:, block.columns]
        slack = np.ones(len(points))
        for name, kind in self._kinds.items():
            whole = parameters[self._own[name]] = parameters[self._own[name]].reshape(len(points), *self.shapes[name])
            slack = np.minimum(slack, constraints.complete(kind, whole))
        allowed = ((points > self._low) & (points < self._high)).all(axis=1) & (slack > 0)
        return parameters, allowed, beyond(points, self._low, self._high) | (slack < -_CLEARLY)
