"""Turns measured differences into verdicts: an equivalence test for `agree`, a corrected test for `disagree`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from workbench.analysis.comparison import ASPECTS, QUANTILES, Agreement, AgreementVerdict, Difference
from workbench.analysis.convergence import WORST, Problem, problems
from workbench.analysis.draws import Chains, same_value
from workbench.analysis.survey import Columns, Map, Measured, Pair, survey
from workbench.model import Array, essential
from workbench.wording import count, listing, number

TOLERANCE = (0.2, 0.12, 0.4, 0.4)
"""For each of `ASPECTS`. At a given ESS, each is about the same number of Monte Carlo errors."""
FALSE_ALARMS = 0.005
"""The chance that equal posteriors show any difference beyond chance, over all of a model's comparisons."""
CONFIDENCE = 0.95
"""With which a difference must be shown to lie inside its tolerance, or outside it."""
HOPELESS = 1000
"""More than this many times as many draws is not worth suggesting."""


def compare_draws(
    first: Chains,
    second: Chains,
    quantities: Sequence[str] | None = None,
    *,
    names: Pair = ("first", "second"),
    map: Map = map,
) -> Agreement:
    """Whether two sets of chains, each such as `[run.draws for run in runs]`, show the same posterior.

    By default every variable that both recorded is compared.
    """
    if names[0] == names[1]:
        names = (f"{names[0]} (first)", f"{names[1]} (second)")
    if quantities is None:
        quantities = [name for name in first[0] if name in second[0]] if first and second else []
    programs = dict(zip(names, (first, second), strict=True))
    replicates = {name: [1] * len(chains) for name, chains in programs.items()}
    measured, gaps = survey(programs, replicates, quantities, [names], map)
    return judge(measured, gaps, {name: problems(measured[name]) for name in names})[0]


def judge(
    measured: Mapping[str, Measured], gaps: Mapping[Pair, Columns], unconverged: Mapping[str, Sequence[Problem]]
) -> list[Agreement]:
    """A verdict for each pair, allowing for the comparisons of all pairs of converged programs together."""
    pairs = [_Evidence.gather(measured[first], measured[second], gaps[first, second]) for first, second in gaps]
    tests = sum(
        pair.difference.size for pair in pairs if not (unconverged[pair.first.name] or unconverged[pair.second.name])
    )
    return [_verdict(pair, max(tests, pair.difference.size, 1), unconverged) for pair in pairs]


def draws_to_converge(found: Sequence[Problem]) -> float | None:
    """How many times as many draws should cure all these problems, if more draws can."""
    factors = [problem.more_draws for problem in found if problem.more_draws]
    return _round_up(max(factors)) if len(factors) == len(found) else None


def advise(more_draws: float | None) -> str:
    """A sentence to append to an inconclusive verdict."""
    return f" About {more_draws:,.0f} times as many draws should decide it." if more_draws else ""


@dataclass(frozen=True)
class _Evidence:
    """A pair's shared elements, sorted into those that vary, those that are constant and those that cannot be used."""

    first: Measured
    second: Measured
    labels: tuple[str, ...]
    difference: Array
    error: Array
    freedom: Array
    """The degrees of freedom of each error."""
    constants: tuple[str, ...]
    left_out: tuple[str, ...]

    @classmethod
    def gather(cls, first: Measured, second: Measured, columns: Columns) -> "_Evidence":
        sides = (first, second)
        varying, constants, left_out = [], [], []
        labels = columns.get("labels", np.empty(0))
        for index, label in enumerate(labels):
            if not all(label in side.rows and side.table.finite[side.rows[label]] for side in sides):
                left_out.append(label)
            elif all(side.table.constant[side.rows[label]] for side in sides):
                constants.append(label)
            else:
                varying.append(index)
        difference = error = freedom = np.empty((0, len(ASPECTS)))
        if varying:
            difference = columns["difference"][varying]
            unseen = columns["unseen"][varying] / [side.smallest_ess for side in sides]
            shares = np.maximum(columns["variance"][varying], unseen) + 1e-18  # rounding is not a difference
            error = np.sqrt(shares.sum(axis=2))
            freedom = error**4 / (shares**2 / np.maximum(columns["batches"][varying, None] - 1, 1)).sum(axis=2)
        return cls(first, second, tuple(labels[varying]), difference, error, freedom, tuple(constants), tuple(left_out))

    def unequal_constants(self) -> list[str]:
        found = []
        for label in self.constants:
            one, other = (side.table.mean[side.rows[label]] for side in (self.first, self.second))
            if not same_value(one, other):
                found.append(f"{label} is always {one:.9g} in {self.first.name} but {other:.9g} in {self.second.name}.")
        return found

    def unequal_shapes(self) -> list[str]:
        found = []
        for variable, one in self.first.shapes.items():
            other = self.second.shapes[variable]
            if one is None or other is None or essential(one) != essential(other):
                found.append(
                    f"{variable} is {_shape(one)} in {self.first.name} but {_shape(other)} in {self.second.name}, "
                    "so it could not be compared."
                )
        return found

    def listed(self, chosen: Array) -> tuple[Difference, ...]:
        """Each element's largest chosen difference, the largest first."""
        size = np.where(chosen, np.abs(self.difference) / TOLERANCE, -1)
        rows = sorted(np.flatnonzero(chosen.any(axis=1)).tolist(), key=lambda row: -size[row].max())
        return tuple(self._describe(row, int(size[row].argmax())) for row in rows)

    def _describe(self, row: int, column: int) -> Difference:
        label, aspect, tolerance = self.labels[row], ASPECTS[column], TOLERANCE[column]
        difference, error = float(self.difference[row, column]), float(self.error[row, column])
        if aspect == "spread":
            ratio = math.exp(difference)
            gap = f"{100 * abs(ratio - 1):.1f}% ± {100 * ratio * error:.1f}% {'wider' if ratio > 1 else 'narrower'}"
        else:
            gap = f"{abs(difference):.3f} ± {error:.3f} SD {'higher' if difference > 0 else 'lower'}"
        quantile = {"lower tail": 0, "upper tail": -1}.get(aspect, QUANTILES.index(0.5))
        sides = [(side.table, side.rows[label]) for side in (self.second, self.first)]
        quantiles = " against ".join(number(table.quantiles[at, quantile], 4) for table, at in sides)
        sds = " against ".join(number(table.sd[at], 4) for table, at in sides)
        name = "median" if QUANTILES[quantile] == 0.5 else f"{QUANTILES[quantile]:.1%} quantile"
        description = (
            f"The {aspect} of {label} is {gap} in {self.second.name} than in {self.first.name} "
            f"({name} {quantiles}; SD {sds})."
        )
        return Difference(
            label=label, aspect=aspect, difference=difference, error=error, tolerance=tolerance, description=description
        )


def _verdict(pair: _Evidence, tests: int, unconverged: Mapping[str, Sequence[Problem]]) -> Agreement:
    from scipy.special import stdtr

    size = np.abs(pair.difference)
    unsettled = [side.name for side in (pair.first, pair.second) if unconverged[side.name]]
    # An unconverged program's errors mean little, so none of its differences is called real.
    real = (2 * stdtr(pair.freedom, -size / pair.error) < FALSE_ALARMS / tests) & (not unsettled)
    chance_inside = stdtr(pair.freedom, (TOLERANCE - size) / pair.error)
    undecided = chance_inside < CONFIDENCE
    beyond = pair.listed(real & (chance_inside < 1 - CONFIDENCE))
    inside = pair.listed(real & (size <= TOLERANCE).all(axis=1, keepdims=True))
    constants, shapes = pair.unequal_constants(), pair.unequal_shapes()
    compared = len(pair.labels) + len(pair.constants)

    verdict: AgreementVerdict = "inconclusive"
    more_draws = None
    if unsettled:
        more_draws = draws_to_converge([problem for name in unsettled for problem in unconverged[name]])
        reason = " ".join(f"{name} has not converged: {unconverged[name][0].clause}." for name in unsettled)
    elif beyond or constants:
        verdict, reason = "disagree", beyond[0].description if beyond else constants[0]
        if others := len(beyond) + len(constants) - 1:
            reason += f" {count(others, 'other quantity differs', 'other quantities differ')} too."
    elif shapes or not compared:
        reason = shapes[0] if shapes else f"{pair.first.name} and {pair.second.name} share no quantity with a value."
    elif undecided.any():
        more_draws = _draws_to_decide(pair, real, undecided, tests)
        if close := pair.listed(real & undecided):
            reason = f"{close[0].description} That is beyond chance, but too near the tolerance to call."
        else:
            labels = [pair.labels[row] for row in np.flatnonzero(undecided.any(axis=1))]
            reason = f"There are too few draws to show that {listing(labels)} {'agree' + 's' * (len(labels) == 1)}."
    else:
        verdict = "agree"
        reason = f"Every difference in {count(compared, 'quantity', 'quantities')} is shown to be inside the tolerance."

    return Agreement(
        first=pair.first.name,
        second=pair.second.name,
        verdict=verdict,
        reason=reason + advise(more_draws),
        labels=pair.labels,
        difference=pair.difference,
        error=pair.error,
        tolerance=TOLERANCE,
        worst=tuple(pair.labels[row] for row in np.argsort(-(size / TOLERANCE).max(axis=1), kind="stable")[:WORST]),
        beyond=beyond,
        real=inside,
        constants=len(pair.constants),
        mismatches=(*constants, *shapes),
        left_out=pair.left_out,
        more_draws=more_draws,
    )


def _draws_to_decide(pair: _Evidence, real: Array, undecided: Array, tests: int) -> float | None:
    """Supposing that real differences stay as they are, and that the others are noise which shrinks with the error."""
    margin = NormalDist().inv_cdf(CONFIDENCE)
    largest_noise = NormalDist().inv_cdf(1 - (1 - CONFIDENCE) / (2 * tests))
    room = np.maximum(np.abs(TOLERANCE - np.abs(pair.difference)), 1e-9)
    factors = (pair.error * np.where(real, 2 * margin / room, np.divide(margin + largest_noise, TOLERANCE))) ** 2
    # One difference that is shown to be too large decides it; otherwise all must be shown to be small.
    too_large = real & (np.abs(pair.difference) > TOLERANCE)
    return _round_up(float(factors[too_large].min() if too_large.any() else factors[undecided].max()))


def _round_up(factor: float) -> float | None:
    if factor > HOPELESS:
        return None
    step = 10 ** math.floor(math.log10(max(factor, 1)))
    return float(max(2, math.ceil(factor / step) * step))


def _shape(shape: tuple[int, ...] | None) -> str:
    if shape is None:
        return "not recorded"
    return f"of size {' × '.join(str(length) for length in shape)}" if shape else "a scalar"
