"""A program on its way to JAGS: its text, its data and the changes made so far."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from workbench.bugs.evaluate import Unknown
from workbench.bugs.parser import parse, without_comments
from workbench.bugs.tree import Call, Expression, Group, Node, Number, Relation, Tree, Variable
from workbench.bugs.unrolled import Unrolled
from workbench.model import Array, Data, Rewrite


class Draft:
    """A rewrite queues edits against `tree` and then calls `apply`. No edit moves a line."""

    def __init__(self, tree: Tree, data: Data) -> None:
        self.data = dict(data)
        self.rewrites: list[Rewrite] = []
        self.helpers: set[str] = set()
        self._edits: list[tuple[int, int, str]] = []
        self._adopt(tree)

    def _adopt(self, tree: Tree) -> None:
        self.tree = tree
        self.code = without_comments(tree.text)
        self._breaks = [found.start() for found in re.finditer("\n", tree.text)]
        self._unrolled: Unrolled | None = None

    @property
    def unrolled(self) -> Unrolled:
        if self._unrolled is None:
            self._unrolled = Unrolled(self.tree, self.data)
        return self._unrolled

    def positions(self, relation: Relation) -> Array:
        """Where the relation's nodes lie, for a rewrite that cannot do without."""
        try:
            return self.unrolled.positions(relation)
        except Unknown:
            message = f"The size of '{relation.name}' cannot be told from the data."
            raise self.tree.error(relation.line, message) from None

    def text(self, node: Node) -> str:
        """A node's text on one line, without comments."""
        return " ".join(self.code[node.start : node.end].split())

    def operand(self, expression: Expression) -> str:
        """An expression's text, in brackets if an operator could tear it apart."""
        text = self.text(expression)
        return text if isinstance(expression, Number | Variable | Call | Group) else f"({text})"

    def subscript(self, relation: Relation) -> str:
        """The indices of a relation's target, with their brackets."""
        return self.text(relation.target)[len(relation.name) :].strip()

    def line_at(self, position: int) -> int:
        return bisect_left(self._breaks, position) + 1

    def new_name(self, wanted: str) -> str:
        """A name for a helper node that neither the program nor the data has."""
        name, number = wanted, 1
        while name in self.helpers or name in self.tree.names or name in self.data:
            number += 1
            name = f"{wanted}{number}"
        self.helpers.add(name)
        return name

    def note(self, line: int, what: str) -> None:
        self.rewrites.append(Rewrite(line=line, what=what))

    def replace(self, node: Node, text: str) -> None:
        self.splice(node.start, node.end, text)

    def append(self, relation: Relation, statements: Iterable[str]) -> None:
        """Add statements after a relation, on its line and inside its loops."""
        self.splice(relation.end, relation.end, "".join(f"; {statement}" for statement in statements))

    def splice(self, start: int, end: int, text: str) -> None:
        self._edits.append((start, end, text + "\n" * self.tree.text.count("\n", start, end)))

    def apply(self) -> bool:
        """Make the queued edits, which must not overlap. Returns whether there were any."""
        if not self._edits:
            return False
        pieces, done = [], 0
        for start, end, text in sorted(self._edits, key=lambda edit: edit[:2]):
            pieces += [self.tree.text[done:start], text]
            done = end
        self._edits.clear()
        self._adopt(parse("".join(pieces) + self.tree.text[done:], self.tree.filename, self.tree.original))
        return True
