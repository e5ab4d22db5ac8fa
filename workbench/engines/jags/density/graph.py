"""Which node of a BUGS program depends on which, element by element."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from pyjags.console import DumpType
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from workbench.bugs.evaluate import Evaluator, Unknown
from workbench.bugs.tree import Relation, Tree
from workbench.engines.jags import console as jags
from workbench.engines.jags.density.unroll import Passes, Ragged
from workbench.engines.joint import Unsupported
from workbench.model import Array, Program

_SHAPE_OF = "shape..of.."


@dataclass(frozen=True, eq=False)
class Statement:
    """A relation, unrolled."""

    relation: Relation
    passes: Passes
    nodes: Array
    """The graph's node for each pass."""
    defines: Ragged
    """The graph's nodes for the elements that each pass defines."""


class Graph:
    """One node for each element of a defined variable, then one for each pass of a relation.

    An element's parent is the pass that defines it, and a pass's parents are the elements that it reads, those that
    the data fix aside. Sets of nodes are Boolean masks.
    """

    def __init__(self, program: Program, tree: Tree) -> None:
        self.tree = tree
        names = list(dict.fromkeys(relation.name for relation in tree.relations))
        self.fixed = _fixed_values(program, tree, names)
        """Every variable, with NaN where the data do not fix it."""
        self.shapes = {name: values.shape for name, values in self.fixed.items()}

        self.spans: dict[str, slice] = {}
        self.size = 0
        for name in filter(self.fixed.__contains__, names):
            self.spans[name] = slice(self.size, self.size + self.fixed[name].size)
            self.size += self.fixed[name].size
        self.statements = [self._unrolled(relation) for relation in tree.relations if relation.name in self.spans]

        self.varies = self.none()
        """The elements that are defined, and not fixed by the data."""
        self.stochastic = self.none()
        self.observed = self.none()
        """Stochastic passes whose value is data."""
        self.latent = self.none()
        """Elements that are stochastic and not observed."""
        missing = np.concatenate([np.isnan(self.fixed[name]).ravel() for name in self.spans])
        for statement in self.statements:
            defines = statement.defines
            open_passes = np.bincount(defines.owners, missing[defines.values], len(statement.nodes)) > 0
            self.varies[defines.values] = open_passes[defines.owners]
            if statement.relation.stochastic:
                self.stochastic[statement.nodes] = True
                self.observed[statement.nodes] = ~open_passes
                self.latent[defines.values] = open_passes[defines.owners]
        self.varying = frozenset(self.names_in(self.varies))

        self.defined_by = self._matrix([(s.defines.values, s.nodes[s.defines.owners]) for s in self.statements])
        reads = self._matrix([link for statement in self.statements for link in self._reads(statement)])
        self._up = self.defined_by + reads
        self._up_to_latents = self._up.multiply(~self.latent[:, None]).tocsr()
        self._up_to_latents.eliminate_zeros()

    def none(self) -> Array:
        return np.zeros(self.size, dtype=bool)

    def mask(self, nodes: Array | slice) -> Array:
        chosen = self.none()
        chosen[nodes] = True
        return chosen

    def ancestors(self, nodes: Array) -> Array:
        """The nodes and all that lies above them."""
        return _reached(self._up, nodes)

    def inputs(self, nodes: Array) -> Array:
        """The nodes and what they are computed from, going no higher than the first latent elements."""
        return _reached(self._up_to_latents, nodes)

    def computed_from(self, latents: Array) -> Array:
        """The elements, and all that is computed from them, down to the stochastic passes that read it."""
        return _reached(self._down, latents)

    def passes_of(self, elements: Array) -> Array:
        return self.defined_by.T @ elements

    def scopes(self, latents: Array) -> sparse.csr_array:
        """For each of the latent elements, in order, the stochastic passes whose density involves it."""
        chosen = np.flatnonzero(latents)
        start = sparse.eye_array(self.size, dtype=bool, format="csr")[chosen]
        found, frontier = start @ self.defined_by, start
        while frontier.nnz:
            frontier = (frontier @ self._down) > found
            found = found + frontier
        found = found.multiply(self.stochastic[None, :]).tocsr()
        found.eliminate_zeros()
        return found

    def names_in(self, elements: Array) -> list[str]:
        return [name for name, span in self.spans.items() if elements[span].any()]

    @cached_property
    def _down(self) -> sparse.csr_array:
        return self._up_to_latents.T.tocsr()

    def _unrolled(self, relation: Relation) -> Statement:
        try:
            passes = Passes(relation, Evaluator(self.tree, self.fixed))
            covered = passes.elements(relation.target)
        except Unknown:
            raise Unsupported(f"line {relation.line} of {self.tree.filename} could not be unrolled") from None
        nodes = np.arange(self.size, self.size + passes.grid.size)
        self.size += passes.grid.size
        defines = replace(covered, values=covered.values + self.spans[relation.name].start)
        return Statement(relation, passes, nodes, defines)

    def _reads(self, statement: Statement) -> list[tuple[Array, Array]]:
        links = []
        for mention in statement.relation.reads:
            if mention.name in self.varying:
                try:
                    covered = statement.passes.reach(mention)
                except Unknown:
                    raise Unsupported(f"line {mention.line} of {self.tree.filename} reads too many nodes") from None
                elements = covered.values + self.spans[mention.name].start
                varying = self.varies[elements]
                links.append((statement.nodes[covered.owners[varying]], elements[varying]))
        return links

    def _matrix(self, links: list[tuple[Array, Array]]) -> sparse.csr_array:
        children, parents = (np.concatenate([np.zeros(0, dtype=int), *(link[end] for link in links)]) for end in (0, 1))
        return sparse.csr_array((np.ones(len(children), dtype=bool), (children, parents)), shape=(self.size, self.size))


def _fixed_values(program: Program, tree: Tree, names: list[str]) -> dict[str, Array]:
    """Compile the program as it is, asking JAGS for each variable's shape as well."""
    end = tree.model_block.end - 1
    probes = "".join(f" {_SHAPE_OF}{name} <- dim({name})" for name in names)
    console = jags.compiled(replace(program, source=program.source[:end] + probes + program.source[end:]))
    state = jags.from_jags(console.dumpState(DumpType.DUMP_ALL, 1))
    for name in names:
        shape = tuple(int(length) for length in state.pop(_SHAPE_OF + name, ()))
        if name not in state and shape and all(shape):
            state[name] = np.full(shape, np.nan)
    return state


def _reached(links: sparse.csr_array, start: Array) -> Array:
    """Search from an extra node that is linked to all of `start`."""
    size, first = len(start), np.flatnonzero(start)
    pointers = np.append(links.indptr, links.nnz + len(first))
    rooted = sparse.csr_array(
        (np.ones(pointers[-1]), np.concatenate([links.indices, first]), pointers), shape=(size + 1, size + 1)
    )
    reached = np.zeros(size + 1, dtype=bool)
    reached[breadth_first_order(rooted, size, return_predecessors=False)] = True
    return reached[:size]
