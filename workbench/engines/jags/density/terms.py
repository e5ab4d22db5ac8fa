"""Rewrite a BUGS program as a deterministic one that computes the terms of its log density.

`y[i] ~ dnorm(mu, tau)` becomes `term..[n] <- logdensity.norm(y[i], mu, tau)`, and the unobserved nodes become inputs.
So JAGS compiles once, and its own functions and distributions give each term at any number of points.
"""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from workbench.bugs.tree import Call, Node, Relation, Variable, ungrouped, variables_in
from workbench.engines.jags.density import distributions as known
from workbench.engines.jags.density.distributions import family
from workbench.engines.jags.density.graph import Graph, Statement
from workbench.engines.jags.density.script import Script
from workbench.engines.joint import EPSILON, Unsupported
from workbench.model import Array

TERM, LOW, HIGH = "term..", "low..", "high.."
BANK = 128
"""Inputs come in arrays of this length, since JAGS takes quadratic time to set an array."""

_INVERSE_LINKS = {"log": "exp", "logit": "ilogit", "probit": "phi", "cloglog": "icloglog"}
_SATURATING = frozenset({"exp", "ilogit", "phi", "icloglog", "tanh", *(f"p{stem}" for stem in known.WITH_CDF)})
_LOST = {
    "exp": "{0} < 1e-290 || {0} > 1e290",
    "tanh": "abs({0}) < 1e-290",
    "phi": f"{{0}} < 1e-290 || {{0}} == {EPSILON!r}",  # where the result would be 0, JAGS gives machine epsilon
}
"""When a result is about to underflow or overflow, if that is not just when it is tiny."""
_LOGIT_CUTOFF = 2.1e-9
"""Below this, Stan's `bernoulli_logit` takes the log odds for log p, which is out by p."""
_NUDGE = f"{1 - 4 * EPSILON!r}"

type Kind = Literal["density", "limit", "normaliser"]
"""A truncated node has three terms: its density, 0 or minus infinity for its bounds, and the truncation's share."""


@dataclass(frozen=True, eq=False)
class Terms:
    """A run of terms that come from one relation."""

    statement: Statement
    kind: Kind
    nodes: Array
    """The pass behind each term."""
    positions: Array


@dataclass(frozen=True, kw_only=True, eq=False)
class Layout:
    """What part each node of the graph plays."""

    inputs: Array
    """Latent elements whose values are supplied."""
    censored: Array
    """Latent elements that are integrated over the interval in which a `dinterval` observation puts them."""
    scored: Array
    """Stochastic passes that have a term."""
    edits: Mapping[Relation, tuple[str, ...]] = field(default_factory=dict)
    """Arguments to use in place of a relation's own."""


def censoring_of(graph: Graph) -> list[tuple[Statement, Array, Array]]:
    """Each `dinterval` relation, its observed passes that read a single latent element, and those elements."""
    found = []
    for statement in graph.statements:
        if family(statement.relation) == "interval":
            subject = ungrouped(statement.relation.arguments[0])
            if isinstance(subject, Variable) and subject.name in graph.spans:
                covered = statement.passes.reach(subject)
                elements = covered.values[covered.starts] + graph.spans[subject.name].start
                single = covered.counts == 1
                passes = np.flatnonzero(single & graph.observed[statement.nodes] & graph.latent[elements])
                found.append((statement, passes, elements[passes]))
    return found


class Rewriting:
    """With `nudged`, it shows what rounding can do.

    Every probability is then lowered by a few units in its last place, and halved where it is about to underflow.
    """

    def __init__(self, graph: Graph, layout: Layout, nudged: bool = False) -> None:
        self.graph, self.layout, self.nudged = graph, layout, nudged
        random = graph.computed_from(graph.latent & ~layout.inputs)
        self.script = Script(graph, graph.varies)
        self.groups: list[Terms] = []
        self.count = 0
        self.slots = np.cumsum(layout.inputs) - 1
        """Each input's place among the inputs."""
        self.bounds_vary = False
        """Whether any input's bounds may depend on the inputs."""

        self._add_inputs()
        self.script.copy(graph.passes_of(graph.varies & ~random) & ~graph.stochastic, self._assignment)
        cuts = self._add_cuts()
        censored = graph.passes_of(layout.censored)
        for statement in graph.statements:
            if statement.relation.stochastic:
                scored = layout.scored[statement.nodes]
                self._add_density(statement, np.flatnonzero(scored & ~censored[statement.nodes]))
                self._add_censored(statement, np.flatnonzero(censored[statement.nodes]), cuts)
                self._add_support(statement)
        self.script.data[TERM] = np.full(self.count, np.nan)

    def _text(self, node: Node) -> str:
        source = self.graph.tree.text
        if not self.nudged:
            return source[node.start : node.end]
        pieces, position = [], node.start
        for child in node.children:
            pieces += [source[position : child.start], self._text(child)]
            position = child.end
        text = "".join([*pieces, source[position : node.end]])
        return self._nudge(node.name, text) if isinstance(node, Call) else text

    def _nudge(self, function: str, call: str) -> str:
        if not self.nudged or function not in _SATURATING:
            return call
        lost = _LOST.get(function, "{0} < 1e-290").format(call)
        left = 0 if function == "phi" else 0.5  # its stand-in for 0 is out by hundreds on the log scale
        return f"({call} * ifelse({lost}, {left}, {_NUDGE}))"

    def _assignment(self, statement: Statement) -> str:
        relation = statement.relation
        value = self._text(relation.value)
        if relation.link:
            inverse = _INVERSE_LINKS[relation.link]
            value = self._nudge(inverse, f"{inverse}({value})")
        return f"{self._text(relation.target)} <- {value}"

    def _arguments(self, relation: Relation) -> list[str]:
        arguments = list(self.layout.edits.get(relation) or map(self._text, relation.arguments))
        if self.nudged and family(relation) in known.OF_A_PROBABILITY:
            p = f"({arguments[0]})"
            unsure = "1" if family(relation) == "negbin" else f"({p} < 1)"  # a certainty can be meant
            arguments[0] = f"{p} * (1 - {4 * EPSILON!r} * {unsure} - {p} * ({p} < {_LOGIT_CUTOFF!r}))"
        return arguments

    def _truncation(self, relation: Relation) -> tuple[str | None, str | None]:
        ends = (relation.bounds.lower, relation.bounds.upper) if relation.bounds else (None, None)
        low, high = (None if end is None else f"({self._text(end)})" for end in ends)
        return low, high

    def _add_inputs(self) -> None:
        """JAGS recomputes a graph only during an update, which moves every unobserved stochastic node.

        So each input is one of two nodes that are tied together too tightly for their samplers to move them.
        """
        script, graph = self.script, self.graph
        total = int(self.layout.inputs.sum())
        for bank, start in enumerate(range(0, total, BANK)):
            size = min(BANK, total - start)
            script.data[f"sink..{bank}"] = np.zeros(size)
            held, read, sink = (f"{role}..{bank}[n..]" for role in ("held", "input", "sink"))
            script.add(f"{held} ~ dnorm(0, 1e-300) {read} ~ dnorm({held}, 1e300) {sink} ~ dnorm({read}, 1e-300)", size)
        for statement in graph.statements:
            name = statement.relation.name
            elements = statement.defines.values[self.layout.inputs[statement.defines.values]]
            banks, places = np.divmod(self.slots[elements], BANK)
            for bank in np.unique(banks):
                here = banks == bank
                indices = np.unravel_index(elements[here] - graph.spans[name].start, graph.shapes[name])
                value = f"input..{bank}[{script.column(places[here] + 1)}]"
                if known.is_discrete(statement.relation):
                    value = f"round({value})"
                target = ", ".join(script.column(index + 1) for index in indices)
                script.add(f"{name}[{target}] <- {value}", int(here.sum()))

    def _add_terms(self, statement: Statement, chosen: Array, kind: Kind, value: str) -> None:
        positions = np.arange(self.count, self.count + len(chosen))
        self.count += len(chosen)
        self.groups.append(Terms(statement, kind, statement.nodes[chosen], positions))
        own = f"{TERM}{len(self.groups)}"  # JAGS compiles this faster than a place in the whole array
        self.script.add_passes(statement, chosen, f"{own}[n..] <- {value}")
        self.script.add(f"{TERM}[{positions[0] + 1}:{self.count}] <- {own}", 1)

    def _add_density(self, statement: Statement, chosen: Array) -> None:
        if not len(chosen):
            return
        relation = statement.relation
        stem, target = family(relation), self._text(relation.target)
        if stem in known.DEGENERATE:
            raise Unsupported(f"{relation.distribution} on line {relation.line} has no density")
        arguments = ", ".join(self._arguments(relation))
        self._add_terms(statement, chosen, "density", f"logdensity.{stem}({target}, {arguments})")
        low, high = self._truncation(relation)
        if low or high:
            inside = " * ".join(f"({a} <= {b})" for a, b in ((low, target), (target, high)) if a and b)
            self._add_terms(statement, chosen, "limit", f"log({inside})")
            self._add_normaliser(statement, chosen)

    def _add_normaliser(self, statement: Statement, chosen: Array) -> None:
        low, high = self._truncation(statement.relation)
        mass = self._mass(statement.relation, self._below(statement.relation, low), high)
        self._add_terms(statement, chosen, "normaliser", f"-log({mass})")

    def _below(self, relation: Relation, low: str | None) -> str | None:
        """The open end of an interval whose closed end is `low`."""
        return f"({low} - 1)" if low and known.is_discrete(relation) else low

    def _mass(self, relation: Relation, low: str | None, high: str | None) -> str:
        """The probability of a value above `low` and up to `high`."""
        stem, arguments = family(relation), self._arguments(relation)
        if stem in known.SYMMETRIC and low and not high:  # an upper tail keeps its precision when it is mirrored
            return f"p{stem}({', '.join([f'-{low}', f'-({arguments[0]})', *arguments[1:]])})"
        if stem not in known.WITH_CDF and stem != "unif":
            raise Unsupported(f"JAGS has no distribution function for {relation.distribution} on line {relation.line}")

        def cdf(x: str) -> str:
            if stem == "unif":
                return f"max(0, min(1, ({x} - ({arguments[0]})) / (({arguments[1]}) - ({arguments[0]}))))"
            return f"p{stem}({x}, {', '.join(arguments)})"

        upper = cdf(high) if high else "1"
        return f"max(0, {upper} - {self._nudge(f'p{stem}', cdf(low))})" if low else upper

    def _add_cuts(self) -> dict[str, Array]:
        """Define the ends of each censored element's interval, and say which elements have each end."""
        graph, script = self.graph, self.script
        has = {"after..": graph.none(), "upto..": graph.none()}
        places = np.cumsum(self.layout.censored)
        for number, (statement, passes, elements) in enumerate(censoring_of(graph)):
            relation, wanted = statement.relation, self.layout.censored[elements]
            passes, elements = passes[wanted], elements[wanted]
            if not len(passes):
                continue
            interval = statement.passes.evaluate(relation.target).values[passes]
            widths = statement.passes.evaluate(relation.arguments[1]).counts[passes]
            for width in np.unique(widths):
                same, cuts = np.flatnonzero(widths == width), f"cuts..{number}.{width}"
                script.add_passes(
                    statement, passes[same], f"{cuts}[n.., 1:{width}] <- {self._text(relation.arguments[1])}"
                )
                for end, cut in (("after..", interval[same]), ("upto..", interval[same] + 1)):
                    rows = np.flatnonzero((cut >= 1) & (cut <= width))
                    has[end][elements[same[rows]]] = True
                    if len(rows):
                        value = f"{cuts}[{script.column(rows + 1)}, {script.column(cut[rows])}]"
                        script.add(f"{end}[{script.column(places[elements[same[rows]]])}] <- {value}", len(rows))
        return has

    def _add_censored(self, statement: Statement, chosen: Array, has: dict[str, Array]) -> None:
        if not len(chosen):
            return
        relation = statement.relation
        elements = statement.defines.values[statement.defines.starts[chosen]]
        places = np.cumsum(self.layout.censored)[elements]
        low, high = self._truncation(relation)

        def tighter(function: str, *ends: str | None) -> str | None:
            return f"{function}({', '.join(filter(None, ends))})" if any(ends) else None

        for after, upto in itertools.product((False, True), repeat=2):
            here = (has["after.."][elements] == after) & (has["upto.."][elements] == upto)
            if here.any():
                place = self.script.column(places[here])
                start = tighter("max", self._below(relation, low), f"after..[{place}]" if after else None)
                end = tighter("min", high, f"upto..[{place}]" if upto else None)
                self._add_terms(statement, chosen[here], "density", f"log({self._mass(relation, start, end)})")
        if low or high:
            self._add_normaliser(statement, chosen)

    def _add_support(self, statement: Statement) -> None:
        """Define the bounds of the scalar inputs that have any."""
        relation, defines = statement.relation, statement.defines
        if (defines.counts != 1).any() or not len(chosen := np.flatnonzero(self.layout.inputs[defines.values])):
            return
        arguments = [f"({argument})" for argument in self._arguments(relation)]
        support = known.SUPPORTS.get(family(relation), (None, None))
        natural = [end and end.format(*arguments) for end in support]
        bounding = [*(relation.arguments if natural != list(support) else ()), *filter(None, [relation.bounds])]
        self.bounds_vary |= any(each.name in self.graph.varying for each in variables_in(*bounding))
        for name, tighter, *ends in zip((LOW, HIGH), ("max", "min"), natural, self._truncation(relation), strict=True):
            if any(ends):
                self.script.data[name] = np.full(self.layout.inputs.sum(), np.nan)
                slot = self.script.column(self.slots[defines.values[chosen]] + 1)
                self.script.add_passes(
                    statement, chosen, f"{name}[{slot}] <- {tighter}({', '.join(filter(None, ends))})"
                )
