"""Have JAGS compute a rewritten program at point after point."""

import contextlib
import re
from collections.abc import Sequence

import numpy as np
from pyjags.console import Console, DumpType, FactoryType, JagsError

from workbench.engines.jags import console as jags
from workbench.engines.jags.density.graph import Graph
from workbench.engines.jags.density.script import Script
from workbench.engines.jags.density.terms import BANK, Rewriting
from workbench.errors import EngineError
from workbench.model import Array, Data, Program

_NUMBERS_AT_ONCE = 8_000_000
_LONGEST_TRACE = 100
_LARGEST = 1e130
"""Inputs are held exactly between this and its inverse. A zero trembles, by far less than that inverse."""


def load_modules(modules: Sequence[str]) -> None:
    """Load modules for their distributions alone: `glm`'s samplers would move the inputs."""
    jags.load_modules(modules)
    factories = [name for name, _ in Console.listFactories(FactoryType.SAMPLER_FACTORY)]
    jags.load_modules(samplers_off=[name for name in factories if name.startswith("glm::")])


def parts(indices: Array, width: int) -> list[Array]:
    """Split points that have `width` numbers each, so that what is held at once fits in memory."""
    step = max(1, _NUMBERS_AT_ONCE // max(width, 1))
    return [indices[start : start + step] for start in range(0, len(indices), step)]


def typical_values(program: Program, graph: Graph, wanted: Array, given: Array) -> Array:
    """JAGS's own starting values for the `wanted` latent elements, below those `given` (NaN where there is none).

    The observations are left out, since they could contradict those values.
    """
    above = graph.ancestors(wanted)
    script = Script(graph, graph.varies)
    script.copy(above, lambda statement: graph.tree.source(statement.relation))
    start = np.full(graph.size, np.nan)
    start[wanted] = given
    console = _compiled(script.program(program))
    with jags.explained(program):
        names = graph.names_in(~np.isnan(start))
        jags.set_start(console, {name: start[graph.spans[name]].reshape(graph.shapes[name]) for name in names}, 1)
        console.initialize()
    return elements_of(graph, console)[wanted]


def elements_of(graph: Graph, console: Console) -> Array:
    """The console's current value of each of the graph's elements."""
    state = jags.from_jags(console.dumpState(DumpType.DUMP_ALL, 1))
    values = np.full(graph.size, np.nan)
    for name, span in graph.spans.items():
        if name in state:
            values[span] = state[name].ravel()
    return values


def _compiled(rewritten: Program) -> Console:
    try:
        return jags.compiled(rewritten)
    except EngineError as error:  # its line numbers are not the user's
        cause = re.sub(r"^.*?JAGS: (Compilation error on line \d+\. )?", "", str(error).partition("\n")[0])
        raise EngineError(f"JAGS could not compile the terms of {rewritten.filename} ({cause})") from None


class Machine:
    """JAGS can only be initialised where every node is valid, so that waits for the first points."""

    def __init__(self, program: Program, rewriting: Rewriting) -> None:
        self.rewriting = rewriting
        self.anchor = np.zeros(0)
        """Valid values of the inputs, once started."""
        self._program = program
        self._rewritten = rewriting.script.program(program)
        self.source = self._rewritten.source
        starts = enumerate(range(0, rewriting.layout.inputs.sum(), BANK))
        self._banks = [(f"held..{bank}", f"input..{bank}", slice(start, start + BANK)) for bank, start in starts]
        self._console: Console | None = None
        self._monitored: Sequence[str] = ()
        self._recorded = 0

    def start(self, rows: Array) -> None:
        """Initialise at the first of the rows that will do, or else at JAGS's own values. NaN leaves an input open."""
        if self._console is not None:
            return
        graph, inputs = self.rewriting.graph, self.rewriting.layout.inputs
        for row in (*rows[:3], np.full(rows.shape[1], np.nan)):
            console = _compiled(self._rewritten)
            with contextlib.suppress(EngineError), jags.explained(self._program):
                self.anchor = typical_values(self._program, graph, inputs, row) if np.isnan(row).any() else row
                jags.set_start(console, self._parameters(self.anchor), 1)
                console.initialize()
                self._console = console
                return
        raise EngineError(f"{self._program.filename}: JAGS finds invalid parent values at every starting point")

    def run(self, rows: Array, names: Sequence[str]) -> Data:
        """The named variables, flattened, for each row of inputs. NaN in the rows that JAGS cannot compute.

        JAGS computes only what is monitored, and gives up on a row at the first node with invalid parents.
        """
        console = self._console
        assert console is not None
        valid, sizes = np.zeros(len(rows), dtype=bool), np.abs(rows)
        self._monitor(console, names)
        for number in np.flatnonzero(((sizes < _LARGEST) & ((sizes > 1 / _LARGEST) | (sizes == 0))).all(axis=1)):
            with contextlib.suppress(JagsError):
                console.setParameters(self._parameters(rows[number]), 1)
                console.update(1)
                valid[number] = True
        traces = console.dumpMonitors("trace", False)
        values = {}
        for name in names:
            table = np.full((len(rows), *self.rewriting.script.data[name].shape), np.nan)
            if valid.any():
                table[valid] = np.moveaxis(traces.pop(name)[..., self._recorded :, 0], -1, 0)
            values[name] = table = table.reshape(len(rows), -1)
            for number in np.flatnonzero((sizes == 0).any(axis=1)):
                table[number, np.abs(table[number]) < 1 / _LARGEST] = 0
        self._recorded += int(valid.sum())
        return jags.from_jags(values)

    def _monitor(self, console: Console, names: Sequence[str]) -> None:
        """JAGS walks its whole graph to set or clear a monitor, so monitors stay until their traces grow long."""
        if names != self._monitored or self._recorded > _LONGEST_TRACE:
            for name in self._monitored:
                console.clearMonitor(name, "trace")
            console.setMonitors(list(names), 1, "trace")
            self._monitored, self._recorded = names, 0

    def _parameters(self, row: Array) -> Data:
        return {name: row[part] for held, read, part in self._banks for name in (held, read)}
