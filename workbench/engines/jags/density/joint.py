"""A BUGS program's density over some of its unobserved nodes, the others being summed or integrated out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from workbench import bugs
from workbench.bugs.tree import Call
from workbench.engines.jags.density.conditioning import ill_conditioned
from workbench.engines.jags.density.distributions import WALLED, family
from workbench.engines.jags.density.machine import Machine, parts
from workbench.engines.jags.density.program import ENDLESS, BugsProgram
from workbench.engines.jags.density.quadrature import Quadrature
from workbench.engines.jags.density.summation import OPEN_RANGES, Summation
from workbench.engines.jags.density.terms import HIGH, LOW, TERM, Terms
from workbench.engines.joint import EPSILON, Heights, Unsupported, beyond, blocks_of
from workbench.model import Array, Data


class BugsDensity:
    """`kept` are the latent elements that it is the density of. `edits` gives some relations other arguments."""

    def __init__(
        self, parent: BugsProgram, kept: Array, edits: Mapping[bugs.Relation, tuple[str, ...]] | None = None
    ) -> None:
        graph, layout = parent.graph, parent.layout(kept)
        layout = replace(layout, edits={**layout.edits, **(edits or {})})
        self.parent, self.layout, self.kept, self.program = parent, layout, kept, parent.program
        self._machine = parent.machine(layout)
        self.groups: list[Terms] = self._machine.rewriting.groups
        self._slots = self._machine.rewriting.slots
        self._own = {name: own for own, name in parent.names.items()}
        self._size = self._machine.rewriting.count
        self.cost = float(self._size + layout.inputs.sum()) / 10

        free = kept & parent.free
        self.blocks = blocks_of(
            [
                (name, parent.shapes[name], np.flatnonzero(free[span]), bool(parent.discrete[span][free[span]].any()))
                for name, span in parent.spans.items()
            ]
        )
        self._free = np.flatnonzero(free)
        self._random = graph.computed_from(graph.latent & ~kept)
        self.shapes = {name: parent.shapes[name] for name, span in parent.spans.items() if not self._random[span].all()}

        self.sorted = frozenset(
            parent.names[relation.name]
            for relation in graph.tree.relations
            if isinstance(relation.value, Call) and relation.value.name == "sort"
        )
        hidden = layout.inputs & ~kept
        self.eliminated = [parent.names[own] for own in graph.names_in(hidden | layout.censored)]
        self._hidden = self._slots[hidden]
        self._outside = np.ones(self._size, dtype=bool)
        """The terms that involve nothing that is summed or integrated out."""
        passes = np.concatenate([group.nodes for group in self.groups])
        self._eliminations = [
            self._elimination(method, elements, passes)
            for method, elements in ((Summation, hidden & parent.discrete), (Quadrature, hidden & ~parent.discrete))
            if elements.any()
        ]
        self._unsettled = (graph.defined_by @ graph.computed_from(hidden))[layout.inputs]
        """The inputs whose distributions, and so perhaps whose bounds, depend on what is eliminated."""

        bounding = np.zeros(self._size, dtype=bool)
        for group in self.groups:
            bounding[group.positions] = group.kind == "limit" or family(group.statement.relation) in WALLED
        self._walls = bounding & self._outside
        self._cuts = bounding | parent.switched[passes]
        """The terms that can be zero by design and not by underflow."""

    def _elimination(
        self, method: type[Summation | Quadrature], elements: Array, passes: Array
    ) -> Summation | Quadrature:
        graph = self.parent.graph
        involved = graph.scopes(elements).T.tocsr()[passes]
        inside = np.diff(involved.indptr) > 0
        failure = f"{', '.join(graph.names_in(elements))} cannot be marginalised out of {self.program.name}"
        if (graph.defined_by.T @ elements.astype(int) > 1).any():
            raise Unsupported(f"{failure}, being multivariate")
        if (inside & ~self._outside).any():
            raise Unsupported(f"{failure} together with discrete nodes")
        self._outside &= ~inside
        return method(involved, self._slots[elements], failure)

    def log_density(self, points: Array, without: Array | None = None) -> Heights:
        """`without` gives the positions of terms to leave out."""
        rows = self._rows(points)
        low, high = self._supports(rows)
        free = self._slots[self._free]
        outside = beyond(points, low[:, free], high[:, free])
        heights = Heights(value=np.full(len(rows), -np.inf), error=np.zeros(len(rows)), barred=outside.copy())
        if (inside := ~outside).any():
            heights.put(inside, self._evaluate(self._machine, rows[inside], low[inside], high[inside], without))
        return heights

    def saturation(self, points: Array) -> Array:
        if self._nudged.source == self._machine.source:
            return np.zeros(len(points))
        rows = self._rows(points)
        self._nudged.start(self._machine.anchor[None])
        low, high = self._supports(rows)
        plain, nudged = (self._evaluate(machine, rows, low, high).value for machine in (self._machine, self._nudged))
        return np.nan_to_num(np.abs(plain - nudged), nan=np.inf)

    def matrix_error(self, points: Array) -> Array:
        condition, terms = self._inverting
        if not len(terms):
            return np.zeros(len(points))
        share = self.log_density(points).value - self.log_density(points, without=terms).value
        return EPSILON * condition * (1 + np.nan_to_num(np.abs(share), nan=np.inf))

    def values(self, points: Array, names: Sequence[str]) -> Data:
        graph, rows = self.parent.graph, self._rows(points)
        derived = [
            name for name in names if (graph.varies & ~graph.latent & ~self._random)[self.parent.spans[name]].any()
        ]
        computed = self._machine.run(rows, [self._own[name] for name in derived]) if derived else {}
        values = {}
        for name in names:
            own, span = self._own[name], self.parent.spans[name]
            table = computed[own] if name in derived else np.tile(graph.fixed[own].ravel(), (len(rows), 1))
            table[:, self.kept[span]] = rows[:, self._slots[span][self.kept[span]]]
            table[:, self._random[span]] = np.nan
            values[name] = table
        return values

    def bounds(self, point: Array) -> tuple[Array, Array]:
        low, high = (end[0] for end in self._supports(self._rows(point[None])))
        for simplex in self.parent.simplexes:
            low[self._slots[simplex[self.kept[simplex]]]] = 0
        return low[self._slots[self._free]], high[self._slots[self._free]]

    def draws(self) -> Array:
        if len(self.parent.sampled):
            return self.parent.sampled[:, self._free]
        self._machine.start(np.zeros((0, int(self.layout.inputs.sum()))))
        return self._machine.anchor[None, self._slots[self._free]]

    @cached_property
    def _inverting(self) -> tuple[float, Array]:
        """The worst condition number of the fixed matrices, and the positions of the terms that they reach."""
        condition, relations = ill_conditioned(self.parent.graph)
        reached = [group.positions for group in self.groups if group.statement.relation in relations]
        return condition, np.concatenate([np.zeros(0, dtype=int), *reached])

    @cached_property
    def _nudged(self) -> Machine:
        return self.parent.machine(self.layout, nudged=True)

    def _rows(self, points: Array) -> Array:
        """The inputs at each point, with some valid value for those that are eliminated."""
        slots = self._slots
        rows = np.full((len(points), int(self.layout.inputs.sum())), np.nan)
        rows[:, slots[self._free]] = points
        for simplex in self.parent.simplexes:
            if self.kept[simplex[0]]:
                rows[:, slots[simplex[-1]]] = 1 - rows[:, slots[simplex[:-1]]].sum(axis=1)
        for above, below in self.parent.mirrored:
            if self.kept[above].any():
                rows[:, slots[above]] = rows[:, slots[below]]
        self._machine.start(rows[np.isfinite(points).all(axis=1)])
        rows[:, self._hidden] = self._machine.anchor[self._hidden]
        return rows

    def _supports(self, rows: Array) -> tuple[Array, Array]:
        """The inputs' bounds. Those of a count that is thinned from another, say, are taken at their widest."""
        vary = self._machine.rewriting.bounds_vary
        low, high = self._ends(rows) if vary else np.repeat(self._constant_ends, len(rows), axis=1)
        if vary and self._unsettled[self._hidden].any():
            for side in (0, 1, 1):
                extreme, trial = (low, high)[side][:, self._hidden], rows.copy()
                trial[:, self._hidden] = np.where(np.isfinite(extreme), extreme, OPEN_RANGES[-1])
                lower, upper = self._ends(trial)
                low, high = np.fmin(low, lower), np.fmax(high, upper)
        unknown = self._unsettled & self.kept[self.layout.inputs]
        low[:, unknown] = high[:, unknown] = np.nan
        return np.where(low > -ENDLESS / 2, low, -np.inf), np.where(high < ENDLESS / 2, high, np.inf)

    def _ends(self, rows: Array) -> Array:
        names = [name for name in (LOW, HIGH) if name in self._machine.rewriting.script.data]
        found = self._machine.run(rows, names) if names else {}
        return np.array([found.get(name, np.full(rows.shape, np.nan)) for name in (LOW, HIGH)])

    @cached_property
    def _constant_ends(self) -> Array:
        return self._ends(np.ones((1, len(self._machine.anchor))))

    def _terms(self, machine: Machine, without: Array | None, rows: Array) -> Array:
        terms = machine.run(rows, [TERM])[TERM]
        if without is not None:
            terms[:, without] = 0
        return terms

    def _evaluate(
        self, machine: Machine, rows: Array, low: Array, high: Array, without: Array | None = None
    ) -> Heights:
        terms_at = partial(self._terms, machine, without)
        value, magnitude, error = np.zeros((3, len(rows)))
        walled, cut = np.zeros((2, len(rows)), dtype=bool)
        for part in parts(np.arange(len(rows)), self._size):
            terms = terms_at(rows[part])
            terms[:, ~self._outside] = 0
            value[part], magnitude[part] = terms.sum(axis=1), np.abs(terms).sum(axis=1)
            walled[part], cut[part] = ((terms[:, each] == -np.inf).any(axis=1) for each in (self._walls, self._cuts))
        for elimination in self._eliminations:
            if len(alive := np.flatnonzero(np.isfinite(value))):
                total, missed = elimination.total(terms_at, rows[alive], low[alive], high[alive])
                value[alive] += total
                magnitude[alive] += np.abs(total) + len(self._hidden)
                error[alive] += missed
                cut[alive] = (total == -np.inf) & (self._cuts & ~self._outside).any()
        value[np.isinf(value) & ~cut] = np.nan
        value[walled] = -np.inf
        return Heights(value=value, error=error + EPSILON * (8 + np.sqrt(self._size)) * magnitude, barred=walled)
