"""A BUGS program's unobserved nodes: their kinds, and what becomes of those that a comparison does not keep."""

import contextlib
import re
from collections.abc import Hashable, Mapping
from functools import cached_property

import numpy as np

from workbench import bugs
from workbench.bugs import vocabulary
from workbench.bugs.tree import Binary, Call, variables_in
from workbench.engines import hints as hinted
from workbench.engines.jags import console as jags
from workbench.engines.jags.density.distributions import is_discrete
from workbench.engines.jags.density.graph import Graph
from workbench.engines.jags.density.machine import Machine, elements_of, load_modules
from workbench.engines.jags.density.terms import Layout, Rewriting, censoring_of
from workbench.engines.jags.forward import with_data_drawn
from workbench.engines.joint import model_names
from workbench.errors import EngineError
from workbench.model import Array, Program
from workbench.runs import StartHint

ENDLESS = 1e300
_SWITCHES = frozenset(
    {"step", "ifelse", "equals", "max", "min", "trunc", "round", "dinterval", "<", "<=", ">", ">=", "=="}
)
_LARGEST_SAMPLED = 40_000
"""JAGS is slow to choose samplers for a graph with more nodes."""


class BugsProgram:
    """A program's graph. Sets of its latent elements are masks over the graph's nodes."""

    def __init__(self, program: Program, hint: StartHint, seed: int) -> None:
        load_modules(program.options.modules)
        program = with_data_drawn(program, bugs.parse(program.source, program.filename), seed)
        self.program, self.hint = program, hint
        self.graph = graph = Graph(program, bugs.parse(program.source, program.filename))
        self.names = model_names(program, list(graph.spans))
        self.spans = {self.names[own]: span for own, span in graph.spans.items()}
        self.shapes = {self.names[own]: graph.shapes[own] for own in graph.spans}
        self.informed = graph.ancestors(graph.observed) & graph.latent
        """The latent elements that have an observation below them. The others are predictions, or there is no data."""

        self._machines: dict[Hashable, Machine] = {}

        self.discrete = graph.none()
        self.simplexes: list[Array] = []
        self.mirrored: list[tuple[Array, Array]] = []
        """Elements above a matrix's diagonal, with their twins below it."""
        for statement in graph.statements:
            distribution, defines = statement.relation.distribution, statement.defines
            self.discrete[defines.values] = is_discrete(statement.relation)
            if distribution in vocabulary.SIMPLEX | vocabulary.WISHART and defines.passes:
                for elements in np.split(defines.values, defines.starts[1:]):
                    if distribution in vocabulary.SIMPLEX:
                        self.simplexes.append(elements)
                    else:
                        matrix = elements.reshape(round(len(elements) ** 0.5), -1)
                        above = np.triu_indices(len(matrix), 1)
                        self.mirrored.append((matrix[above], matrix.T[above]))
        self.free = graph.latent.copy()
        """The latent elements that the others do not determine."""
        for elements in [simplex[-1:] for simplex in self.simplexes] + [above for above, _ in self.mirrored]:
            self.free[elements] = False

    def mask(self, elements: Mapping[str, Array | bool]) -> Array:
        """Some elements, or all, of each of these variables."""
        mask = self.graph.none()
        for name, chosen in elements.items():
            mask[self.spans[name]] = chosen
        return mask

    def whole_nodes(self, elements: Array) -> Array:
        """The latent elements, with the rest of any multivariate node that they are part of."""
        return (self.graph.defined_by @ self.graph.passes_of(elements & self.graph.latent)) & self.graph.latent

    def layout(self, kept: Array) -> Layout:
        """Predictions that are not kept integrate to 1, and so are left out."""
        graph = self.graph
        needed = graph.ancestors(graph.observed | kept) & graph.latent
        scored = graph.observed | graph.passes_of(needed)
        rest, censored = needed & ~kept, graph.none()
        for statement, passes, elements in censoring_of(graph):
            candidates = graph.mask(elements) & rest
            if candidates.any():  # each must be read by nothing but its own density and its interval
                lone = graph.mask(np.flatnonzero(candidates)[graph.scopes(candidates) @ scored.astype(int) == 2])
                censored |= lone
                scored[statement.nodes[passes[lone[elements]]]] = False
        return Layout(inputs=needed & ~censored, censored=censored, scored=scored, edits=self._unbounded())

    def machine(self, layout: Layout, nudged: bool = False) -> Machine:
        """Comparisons that rewrite the program alike share one compilation."""
        key = layout.inputs.tobytes(), layout.censored.tobytes(), tuple(layout.edits.items()), nudged
        if key not in self._machines:
            self._machines[key] = Machine(self.program, Rewriting(self.graph, layout, nudged))
        return self._machines[key]

    def _unbounded(self) -> dict[bugs.Relation, tuple[str, ...]]:
        """Move the ends of the uniform distributions that stand in for `dflat()` out of reach."""
        tree = self.graph.tree
        return {
            relation: tuple(re.sub(r"1\.0E\d{2,}", repr(ENDLESS), tree.source(end)) for end in relation.arguments)
            for relation in tree.relations
            if relation.name in self.program.flat and relation.distribution == "dunif"
        }

    @cached_property
    def switched(self) -> Array:
        """What is computed through a comparison or a step in some parameter, as a constraint is."""
        graph, switches = self.graph, self.graph.none()
        for statement in graph.statements:
            switches[statement.nodes] = any(
                (node.name if isinstance(node, Call) else node.operator) in _SWITCHES
                and any(variable.name in graph.varying for variable in variables_in(node))
                for node in statement.relation.value.walk()
                if isinstance(node, Call | Binary)
            )
        return graph.computed_from(switches)

    @cached_property
    def sampled(self) -> Array:
        """The graph's elements at some sweeps of JAGS's own samplers, the last first. None if it does not start."""
        graph, states = self.graph, []
        if graph.size <= _LARGEST_SAMPLED:
            latent = {self.names[own]: own for own in graph.names_in(graph.latent)}
            start = {}
            for name, values in hinted.binding(self.hint, {name: self.shapes[name] for name in latent}).items():
                values = np.where(self.discrete[self.spans[name]], values.ravel().round(), values.ravel())
                start[latent[name]] = np.where(graph.latent[self.spans[name]], values, np.nan).reshape(
                    self.shapes[name]
                )
            with contextlib.suppress(EngineError), jags.explained(self.program):
                console = jags.compiled(self.program)
                jags.set_start(console, start, self.hint.seed)
                console.initialize()
                console.setMonitors(list(latent.values()), 1000, "trace")  # or predictions would not be drawn
                for _ in range(4):
                    console.update(5)
                    states.append(elements_of(graph, console))
        return np.array(states[::-1]).reshape(-1, graph.size)
