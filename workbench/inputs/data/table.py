"""Gathers rows of cells and makes variables of the columns, for CSV and for WinBUGS's rectangular tables."""

import math
import re
from array import array

import numpy as np

from workbench.inputs.data import limits
from workbench.inputs.data.cells import BadCell, Column, decimal_marks
from workbench.inputs.data.dataset import Block, lines_from
from workbench.model import Array

INDEXED = r"[^\W\d_][\w.]*+ ?\[[0-9, ]*+\]"
"""A column that is a slice of an array, such as `y[]` or `x[,2]`."""

_BATCH = 500_000
_PLAIN = re.compile(r"[ \t]*+[-+.0-9N][-+.,;|0-9eENA \t\n]*+")


class Table:
    """Keeps each column as text, which takes a fraction of the memory of separate cells."""

    def __init__(self, block: Block, names: list[str], line: int) -> None:
        self.block = block
        self.names = names
        self.line = line
        self.lines = array("q")
        self._pieces: list[list[str]] = [[] for _ in names]
        self._cells: list[str] = []
        if len(names) > limits.MAX_NAMES:
            raise block.source.error(line, limits.TOO_MANY_NAMES)

    def add_row(self, cells: list[str], line: int) -> None:
        self._cells += cells
        self.lines.append(line)
        if len(self._cells) >= _BATCH:
            self._flush()

    def _flush(self) -> None:
        if not self._cells:
            return
        self.block.source.reserve(len(self._cells), self.lines[-1])
        for index, pieces in enumerate(self._pieces):
            cells = self._cells[index :: len(self.names)]
            piece = "\n".join(map(str.strip, cells))
            if piece.count("\n") >= len(cells):
                piece = "\n".join(cell.strip().replace("\n", "¶") for cell in cells)
            pieces.append(piece)
        self._cells = []

    def store(self, usual_mark: str | None, labels_allowed: bool) -> None:
        """Add the columns to the block. `usual_mark` is the decimal mark where no cell proves one."""
        source = self.block.source
        if not self.lines:
            raise source.error(self.line, "the table has a header but no rows.")
        columns: list[tuple[str, Array]] = []
        for position, (name, column) in enumerate(zip(self.names, self._columns(usual_mark), strict=True)):
            if not name:
                self._pass_over_unnamed(position, column)
                continue
            try:
                values = column.numbers(labels_allowed)
            except BadCell as problem:
                raise source.error(self.lines[problem.row], f"in column '{name}': {problem}") from None
            if values is None:
                self.block.leave_out(name)
                continue
            if "," in column.text:
                self.block.note_about(
                    name, f"commas read as marking {'decimals' if column.mark == ',' else 'thousands'}"
                )
            columns.append((name, values))
        self._add(columns)

    def store_plain(self, body: str, separator: str) -> bool:
        """A quick way for the usual large table, which is full of plain numbers. False if the body is anything else."""
        body = body.rstrip("\n")
        has_commas = separator != "," and "," in body
        if not (all(self.names) and _PLAIN.fullmatch(body)):
            return False
        if (has_commas or (separator == ";" and "." in body)) and not _one_sure_mark(body, separator):
            return False
        if (rows := body.count("\n") + 1) * len(self.names) > self.block.source.values_left and "\n\n" not in body:
            raise self.block.source.error(self.line, limits.TOO_MANY_VALUES)
        body = body.replace("N", "+N").replace("A", "aN")  # NA becomes +NaN, and -NA no number
        lines = lines_from(body.replace(",", ".") if has_commas else body)
        try:
            matrix = np.loadtxt(lines, delimiter=None if separator == " " else separator, ndmin=2)
        except ValueError:
            return False
        if matrix.shape != (rows, len(self.names)) or np.isinf(matrix).any():
            return False
        self.block.source.reserve(matrix.size, self.line)
        if has_commas:
            self.block.note("commas were read as decimal marks.")
        self._add(list(zip(self.names, matrix.T, strict=True)))
        return True

    def _add(self, columns: list[tuple[str, Array]]) -> None:
        slices: dict[str, list[tuple[str, Array]]] = {}
        for name, values in columns:
            if re.fullmatch(INDEXED, name) and "" in _indices(name):
                slices.setdefault(name.partition("[")[0].strip(), []).append((name, values))
            else:
                self.block.add(name, values, self.line)
        for name, pieces in slices.items():
            self.block.add(name, self._assemble(name, pieces), self.line)

    def _columns(self, usual_mark: str | None) -> list[Column]:
        self._flush()
        texts = ["\n".join(pieces) for pieces in self._pieces]
        self._pieces.clear()
        if usual_mark and not any("," in text for text in texts):
            return [Column(text, {usual_mark}) for text in texts]
        proven = [decimal_marks(text) if name else set() for name, text in zip(self.names, texts, strict=True)]
        in_table = set().union(*proven) or ({usual_mark} if usual_mark else set())
        return [Column(text, marks or in_table) for text, marks in zip(texts, proven, strict=True)]

    def _pass_over_unnamed(self, position: int, column: Column) -> None:
        if not column.text.strip():
            return
        if any(self.names[:position]):
            raise self.block.source.error(self.line, f"column {position + 1} has values but no name in the header.")
        self.block.note("the unnamed first column was taken for row names and left out.")

    def _assemble(self, name: str, columns: list[tuple[str, Array]]) -> Array:
        """Put slices in their places. As in WinBUGS, a slice that has no column is missing."""
        source = self.block.source
        first = _indices(columns[0][0])
        axis = first.index("")
        placed: dict[tuple[int, ...], Array] = {}
        for header, values in columns:
            indices = _indices(header)
            if len(indices) != len(first) or indices[axis]:
                raise source.error(self.line, f"{header} and {columns[0][0]} do not index '{name}' in the same way.")
            del indices[axis]
            if not all(index.isdigit() and index.strip("0") for index in indices):
                raise source.error(self.line, f"{header} needs one empty index, and the others counted from 1.")
            if len(indices) >= limits.MAX_AXES:
                raise source.error(self.line, f"in '{name}': {limits.TOO_MANY_AXES}")
            if any(len(index) > 18 for index in indices):
                raise source.error(self.line, limits.TOO_MANY_VALUES)
            place = tuple(int(index) - 1 for index in indices)
            if place in placed:
                raise source.error(self.line, f"the header has {header} twice.")
            placed[place] = values
        rows = len(columns[0][1])
        shape = tuple(max(along) + 1 for along in zip(*placed, strict=True))
        if gaps := math.prod(shape) - len(placed):
            source.reserve(gaps * rows, self.line)
            self.block.note_about(name, "columns that the header skips were set to missing")
        result = np.full((*shape, rows), np.nan)
        for place, values in placed.items():
            result[place] = values
        return np.moveaxis(result, -1, axis)


def _one_sure_mark(body: str, separator: str) -> bool:
    """Whether the body has only one kind of decimal mark, and its first rows prove that it is one."""
    first_rows = body[:10_000].rpartition("\n")[0]
    return not ("." in body and "," in body) and len(decimal_marks(first_rows.replace(separator, "\n"))) == 1


def _indices(header: str) -> list[str]:
    return [index.strip() for index in header.partition("[")[2][:-1].split(",")]
