"""`I(,)` and `C(,)`: the node is known to lie between the bounds, and its density is *not* rescaled, as `T(,)`'s is.

The two agree only where the rescaling is a constant. Elsewhere the bounds become an observation, through `dinterval`.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from workbench.bugs import vocabulary as v
from workbench.bugs.draft import Draft
from workbench.bugs.evaluate import Unknown
from workbench.bugs.tree import Bounds, Expression, Relation, Variable, ungrouped, variables_in
from workbench.bugs.unrolled import Unrolled
from workbench.model import Array

type _Pair = tuple[str, int, str, int]
"""An element of one variable that may not exceed an element of another."""


class Censoring:
    """The relations that have `I(,)` or `C(,)`, and what about them depends on parameters."""

    def __init__(self, unrolled: Unrolled) -> None:
        self.unrolled = unrolled
        tree = unrolled.tree
        self.relations = {r: r.bounds for r in tree.relations if r.bounds and r.bounds.kind != "T"}
        free = unrolled.free() if self.relations else set()
        self._random = free | tree.descendants(free, through_stochastic=False)

    def is_fixed(self, relation: Relation, expressions: Iterable[Expression | None]) -> bool:
        return not any(self._random_rows(relation, each).any() for each in expressions if each)

    def has_fixed_bounds(self, relation: Relation) -> bool:
        """Whether the bounds of the relation's unobserved nodes are fixed."""
        bounds, unobserved = self.relations[relation], ~self.unrolled.observed(relation)
        ends = filter(None, (bounds.lower, bounds.upper))
        return not any((self._random_rows(relation, end) & unobserved).any() for end in ends)

    @cached_property
    def one_sided(self) -> set[Relation]:
        """The relations with a bound that is random, but is not a node with the matching bound of its own."""
        found: set[Relation] = set()
        lower: dict[Relation, set[_Pair]] = {}
        upper: dict[Relation, set[_Pair]] = {}
        for relation in self.relations:
            try:
                lower[relation], upper[relation] = (set(self._pairs(relation, side)) for side in ("lower", "upper"))
            except Unknown:
                found.add(relation)
        mutual = set().union(*lower.values()) & set().union(*upper.values())
        return found | {relation for relation in lower if (lower[relation] | upper[relation]) - mutual}

    def jags_runs(self, relation: Relation) -> bool:
        """Whether JAGS takes the relation as it stands. Mutual bounds are a cycle to it."""
        acyclic = self.has_fixed_bounds(relation) or relation in self.one_sided
        return self.relations[relation].kind == "I" and self.is_fixed(relation, relation.arguments) and acyclic

    def jags_differs(self, relation: Relation) -> bool:
        """Whether JAGS takes the relation, as truncation, and gets another answer than WinBUGS."""
        bounds = self.relations[relation]
        return self.jags_runs(relation) and not self.is_fixed(relation, (bounds.lower, bounds.upper))

    def _pairs(self, relation: Relation, side: str) -> Iterator[_Pair]:
        end = getattr(self.relations[relation], side)
        if not end or relation.distribution in v.MULTIVARIATE:
            return
        rows = self._random_rows(relation, end) & ~self.unrolled.observed(relation)
        if not rows.any():
            return
        own, end = self.unrolled.positions(relation), ungrouped(end)
        if not isinstance(end, Variable) or self.unrolled.placements[relation].cells.rank:
            raise Unknown
        other = self.unrolled.locate(end, self.unrolled.grid(relation.loops))
        for here, there in zip(own[rows].tolist(), other[rows].tolist(), strict=True):
            yield (end.name, there, relation.name, here) if side == "lower" else (relation.name, here, end.name, there)

    def _random_rows(self, relation: Relation, expression: Expression) -> Array:
        """For each of the relation's nodes, or for all at once, whether the expression may depend on a parameter."""
        if not any(each.name in self._random for each in variables_in(expression)):
            return np.array([False])
        placement = self.unrolled.placements.get(relation)
        if not placement or placement.cells.rank:
            return np.array([True])
        return np.isnan(self.unrolled.scalars(expression, placement.grid))


def censoring(draft: Draft, *, winbugs: bool) -> None:
    found = Censoring(draft.unrolled)
    for relation, bounds in found.relations.items():
        observed = draft.unrolled.observed(relation)
        if not winbugs and found.jags_differs(relation):
            draft.splice(bounds.start, bounds.start + 1, "T")
            draft.note(bounds.line, "Wrote I(,) as T(,), which is how JAGS reads it.")
        elif observed.all() or not bounds.children:
            draft.replace(bounds, "")
            draft.note(bounds.line, f"Dropped {draft.text(bounds)}, which has no effect on observed values.")
        elif relation in found.one_sided:
            raise draft.tree.error(
                bounds.line,
                f"A bound in {draft.text(bounds)} is a parameter. WinBUGS applies it when it updates '{relation.name}' "
                "but not when it updates the bound, so the program has no joint density that JAGS or Stan could share. "
                "For truncation write T(,). For an ordering, put the matching I(,) on the other node too.",
            )
        elif relation.distribution in v.MULTIVARIATE:
            raise draft.tree.error(
                bounds.line,
                f"JAGS cannot apply {bounds.kind}(,) to a multivariate node. Write it as a chain of conditional "
                "univariate distributions, each with its own bounds.",
            )
        elif (
            found.is_fixed(relation, relation.arguments)
            and found.has_fixed_bounds(relation)
            and not observed.any()
            and relation.distribution in v.TRUNCATABLE | {"dunif", "dgeom"}
        ):
            draft.splice(bounds.start, bounds.start + 1, "T")
            draft.note(
                bounds.line, f"Wrote {bounds.kind}(,) as T(,): with fixed parameters and bounds they are the same."
            )
        else:
            _observe(draft, relation, bounds, fixed=found.has_fixed_bounds(relation))
    draft.apply()


def _observe(draft: Draft, relation: Relation, bounds: Bounds, *, fixed: bool) -> None:
    """State the bounds as observations of the relation's unobserved nodes."""
    unrolled, name, positions = draft.unrolled, relation.name, draft.positions(relation)
    censored = np.zeros(unrolled.values[name].shape, bool)
    censored.flat[positions[~unrolled.observed(relation) & (positions >= 0)]] = True
    node, subscript = draft.text(relation.target), draft.subscript(relation)

    def helper(suffix: str, values: Array) -> str:
        added = draft.new_name(f"{name}.{suffix}")
        draft.data[added] = values if relation.indices else values.reshape(())
        return added + subscript

    def observation(suffix: str, interval: float, subject: str, cuts: str) -> str:
        return f"{helper(suffix, np.where(censored, interval, np.nan))} ~ dinterval({subject}, {cuts})"

    lower, upper = (draft.text(end) if end else None for end in (bounds.lower, bounds.upper))
    statements = []
    is_leaf = not draft.tree.descendants([name]) & draft.tree.stochastic.keys()
    if lower and fixed and is_leaf and relation.distribution in v.CONTINUOUS:  # JAGS has a sampler for just this form
        statements.append(observation("interval", 1, node, f"c({lower}, {upper})" if upper else lower))
    else:  # dinterval(a, b) is 0 where a <= b, so these admit the bounds themselves
        statements += [observation("above", 0, lower, node)] if lower else []
        statements += [observation("below", 0, node, upper)] if upper else []
    if unrolled.observed(relation).any():  # a loop of one or no iterations is BUGS's only "if"
        loop = f"for ({draft.new_name(f'{name}.once')} in 1:{helper('censored', censored.astype(float))})"
        statements = [f"{loop} {{ {'; '.join(statements)} }}"]
    draft.replace(bounds, "")
    draft.append(relation, statements)
    draft.note(
        bounds.line,
        f"Wrote {draft.text(bounds)} as censoring, with dinterval: each unobserved '{name}' is known to lie inside the "
        "bounds, and its density is not rescaled. If truncation was meant, write T(,), which is another model.",
    )


def truncated_uniforms(draft: Draft) -> None:
    """JAGS takes no `T(,)` after `dunif`; the result is just a narrower uniform distribution."""
    for relation in draft.tree.all_relations:
        bounds = relation.bounds
        if bounds and relation.distribution == "dunif" and len(relation.arguments) == 2:
            ends = (
                f"{narrower}({draft.text(own)}, {draft.text(bound)})" if bound else draft.text(own)
                for narrower, own, bound in zip(
                    ("max", "min"), relation.arguments, (bounds.lower, bounds.upper), strict=True
                )
            )
            draft.splice(relation.value.start, relation.end, f"dunif({', '.join(ends)})")
            draft.note(relation.line, "Moved the bounds into dunif, which JAGS cannot truncate.")
    draft.apply()
