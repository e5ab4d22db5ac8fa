"""Write a BUGS program that holds chosen passes of another's relations."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from workbench.bugs.tree import Loop
from workbench.engines.jags.density.graph import Graph, Statement
from workbench.model import Array, Data, Program


class Script:
    """Names that are added have two dots in them, which keeps them apart from the user's."""

    def __init__(self, graph: Graph, computed: Array) -> None:
        """`computed` are the elements that the new program defines. Whatever the data fix is data to it."""
        self.graph = graph
        self.data: Data = dict(graph.fixed)
        for name in graph.names_in(computed):
            self.data[name] = np.where(computed[graph.spans[name]].reshape(graph.shapes[name]), np.nan, self.data[name])
        self._lines: list[str] = []

    def column(self, values: Array) -> str:
        """An expression that takes one of `values` in each pass of the next line."""
        if (np.diff(values) == 1).all():
            return f"n.. + {values[0] - 1:.0f}" if values[0] != 1 else "n.."
        name = f"column..{len(self.data)}"
        self.data[name] = values
        return f"{name}[n..]"

    def add(self, text: str, count: int) -> None:
        """Repeat relations for `n..` from 1 to `count`."""
        self._lines.append(f"for (n.. in 1:{count}) {{ {text} }}")

    def add_passes(self, statement: Statement, chosen: Array, text: str) -> None:
        """Repeat relations with the statement's loop counters at their values in each of the chosen passes."""
        for counter, values in statement.passes.grid.counters.items():
            text = f"for ({counter} in {self.column(values[chosen])}) {{ {text} }}"
        self.add(text, len(chosen))

    def copy(self, nodes: Array, write: Callable[[Statement], str]) -> None:
        """Add the passes that are among `nodes`.

        Relations that share a loop still do: split apart, a recursion between them would take JAGS quadratic time.
        """
        source, partial = self.graph.tree.source, []
        inside: tuple[Loop, ...] = ()
        for statement in self.graph.statements:
            chosen = np.flatnonzero(nodes[statement.nodes])
            if len(chosen) == len(statement.nodes) > 0:
                loops = statement.relation.loops
                shared = len(set(inside) & set(loops))
                heads = "".join(f"for ({loop.counter} in {source(loop.over)}) {{ " for loop in loops[shared:])
                self._lines.append("} " * (len(inside) - shared) + heads + write(statement))
                inside = loops
            elif len(chosen):
                partial.append((statement, chosen))
        self._lines.append("} " * len(inside))
        for statement, chosen in partial:
            self.add_passes(statement, chosen, write(statement))

    def program(self, like: Program) -> Program:
        """Arrays with no values are declared: as data, JAGS would take quadratic time to define their elements."""
        model = "\n".join(["model {", *self._lines, "}"])
        words = set(re.findall(r"[\w.]+", model))
        used = {name: values for name, values in self.data.items() if name in words}
        data = {name: values for name, values in used.items() if not np.isnan(values).all()}
        empty = ", ".join(f"{name}{list(values.shape)}" for name, values in used.items() if name not in data)
        source = f"var {empty};\n{model}" if empty else model
        return replace(like, source=source, original=source, origins=(), data=data)
