"""Name the likely slip behind a difference, but only one whose correction is seen to remove it."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from workbench.bugs import Relation
from workbench.engines.jags.density import BugsDensity
from workbench.engines.jags.density.distributions import family
from workbench.engines.joint import Heights
from workbench.equivalence.gaps import MARGIN, Sample
from workbench.equivalence.link import Link
from workbench.errors import EngineError
from workbench.model import Array

_POINTS = 24
_BUDGET = 30_000
"""How many edits are tried, times the cost of the program."""
_MAX_EDITS = 60

_PRECISION = (
    ("the precision as a standard deviation", "pow({1}, -2)"),
    ("the variance as a standard deviation", "pow({1}, 2)"),
    ("the square root of the precision as a standard deviation", "1 / {1}"),
)
_MISREADINGS: dict[str, list[tuple[str, dict[int, str]]]] = {
    **{stem: [(what, {1: how}) for what, how in _PRECISION] for stem in ("norm", "lnorm")},
    "t": [
        *((what, {1: how}) for what, how in _PRECISION),
        (
            "the degrees of freedom as the scale, and the scale as the degrees of freedom",
            {1: "pow({2}, -2)", 2: "pow({1}, -0.5)"},
        ),
    ],
    **{stem: [("the rate as a scale", {1: "1 / {1}"})] for stem in ("logis", "dexp")},
    "gamma": [("the rate as a scale", {1: "1 / {1}"}), ("the two arguments in the other order", {0: "{1}", 1: "{0}"})],
    "exp": [("the rate as a mean", {0: "1 / {0}"})],
    "weib": [
        ("1 / lambda as the Weibull scale, which is lambda^(-1 / shape)", {1: "pow({1}, {0})"}),
        ("lambda as the Weibull scale, which is lambda^(-1 / shape)", {1: "pow({1}, -{0})"}),
    ],
    **{stem: [("the two arguments in the other order", {0: "{1}", 1: "{0}"})] for stem in ("beta", "par")},
    **{stem: [("the probability of the other outcome", {0: "1 - {0}"})] for stem in ("bern", "bin", "negbin")},
    "mnorm": [("the precision matrix as a covariance matrix", {1: "inverse({1})"})],
    "wish": [("the matrix as a scale, of which BUGS takes the inverse", {0: "inverse({0})"})],
}
"""By distribution: how a port may misread it, and the arguments with which BUGS would say the same."""


class _Trial:
    """Does a correction make the gap constant at the points where it is known precisely?"""

    def __init__(self, sample: Sample, chosen: Array, noise: Array) -> None:
        self.chosen, self._gap, self._noise = chosen, sample.gap[chosen], noise[chosen]

    def closes(self, correction: Array) -> bool:
        """`correction` may be for the first few points only."""
        gap, noise = self._gap[: len(correction)], self._noise[: len(correction)]
        left = gap - correction
        tolerance = MARGIN * noise + 1e-7 * np.abs(gap - gap[0])
        return bool((np.abs(left - left[0]) <= tolerance).all())

    def fit(self, terms: Array) -> Array:
        """The multiples of the terms (point, term), in halves, that come nearest to the gap."""
        weights = np.linalg.lstsq(terms[1:] - terms[0], self._gap[1:] - self._gap[0])[0]
        return np.round(2 * weights) / 2


def likely_slip(link: Link, sample: Sample, usable: Array, noise: Array, suspects: Sequence[str]) -> str | None:
    """`usable` lists the points to test on, the base first."""
    trial = _Trial(sample, usable[:_POINTS], noise)
    source, target = link.source.program.name, link.target.program.name
    if not link.direct and trial.closes(-sample.volume[trial.chosen]):
        replaced, changed = (", ".join(names) for names in link.exchanged)
        return (
            f"A Jacobian is missing: {source} has {replaced} as a parameter where {target} has {changed}, and the "
            "difference is exactly the Jacobian of that change of variables."
        )
    for density, other, points, heights, sign in (
        (link.target, source, sample.images, sample.target, 1),
        (link.source, target, sample.points, sample.source, -1),
    ):
        if isinstance(density, BugsDensity):
            for slip, variant in _variants(density, other, suspects):
                with contextlib.suppress(EngineError):  # two points rule out most candidates
                    if all(
                        trial.closes(sign * (variant(points[some]).value - heights.value[some]))
                        for some in (trial.chosen[:2], trial.chosen)
                    ):
                        return slip
    return _logarithms(link, sample.points[trial.chosen], trial, suspects)


def _variants(
    density: BugsDensity, other: str, suspects: Sequence[str]
) -> Iterator[tuple[str, Callable[[Array], Heights]]]:
    """Slips that the other program may have made, each with the density of the BUGS program when it makes it too."""
    parent, graph = density.parent, density.parent.graph
    suspect = parent.mask({name: True for name in suspects if name in parent.spans})
    latents = graph.inputs(suspect) & graph.latent
    touched = graph.computed_from(latents) | graph.passes_of(latents)
    statements = list(dict.fromkeys(group.statement for group in density.groups if touched[group.nodes].any()))

    def place(*relations: Relation) -> str:
        lines = ", ".join(str(density.program.origin(relation.line).line) for relation in relations)
        return f"line{'s' * (len(relations) > 1)} {lines} of {density.program.filename}"

    for statement in statements:
        groups = [group for group in density.groups if group.statement is statement]
        positions, nodes = (np.concatenate([getattr(g, part) for g in groups]) for part in ("positions", "nodes"))
        where, role = place(statement.relation), "likelihood" if graph.observed[nodes].any() else "prior"
        omissions = {f"the {role} on {where}": positions}
        for group in groups:
            if group.kind == "normaliser":
                omissions[f"the normalising term of the truncation on {where}"] = group.positions
        if nodes.min() < nodes.max():
            omissions[f"the first pass of the loop over {where}"] = positions[nodes == nodes.min()]
            omissions[f"the last pass of the loop over {where}"] = positions[nodes == nodes.max()]
        for what, without in omissions.items():
            yield (
                f"{other} leaves out {what}: without it the difference vanishes.",
                partial(density.log_density, without=without),
            )

    edits: dict[str, dict[Relation, tuple[str, ...]]] = {}
    for relation in (statement.relation for statement in statements):
        written = [f"({graph.tree.source(argument)})" for argument in relation.arguments]
        for what, changes in _MISREADINGS.get(family(relation), ()):
            arguments = tuple(changes.get(n, f"{{{n}}}").format(*written) for n in range(len(written)))
            edits.setdefault(what, {})[relation] = arguments
    tries = [(what, {relation: edit[relation]}) for what, edit in edits.items() for relation in edit]
    tries += [(what, edit) for what, edit in edits.items() if len(edit) > 1]
    for what, edit in tries[: min(_MAX_EDITS, max(1, int(_BUDGET / density.cost / (20 if density.eliminated else 1))))]:
        slip = f"{other} takes {what} on {place(*edit)}: with the same change there the difference vanishes."
        yield slip, BugsDensity(parent, density.kept, edit).log_density


def _logarithms(link: Link, points: Array, trial: _Trial, suspects: Sequence[str]) -> str | None:
    """The Jacobians of powers, logs and logits are multiples of log(x) and log(1 - x)."""
    terms = {}
    for block in link.source.blocks:
        values = points[:, block.columns]
        if block.name in suspects and (values > 0).all():
            terms[f"log({block.name})"] = np.log(values).sum(axis=1)
            if (values < 1).all():
                terms[f"log(1 - {block.name})"] = np.log1p(-values).sum(axis=1)
    if not 0 < len(terms) < len(points) - 2:
        return None
    table = np.array(list(terms.values())).T
    weights = trial.fit(table)
    if not trial.closes(table @ weights):
        return None
    total = " ".join(f"{'-' if w < 0 else '+'} {abs(w):g} {term}" for w, term in zip(weights, terms, strict=True) if w)
    return (
        f"The log density of {link.source.program.name} is that of {link.target.program.name} "
        f"{total.replace(' 1 log', ' log')}, as when the Jacobian of a log, a logit or a power is missing."
    )
