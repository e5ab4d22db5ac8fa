"""What the readers return, and the bookkeeping that they share."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from workbench.errors import InputError, at_line
from workbench.inputs.data import limits
from workbench.inputs.names import listed
from workbench.model import Array, Data

type ArrayOrder = Literal["row", "column"]


@dataclass(frozen=True, kw_only=True)
class DataSet:
    """The numbers that one or more files hold."""

    values: Data = field(default_factory=dict)
    """Arrays of float64."""
    inits: tuple[Data, ...] = ()
    """Further `list(...)` blocks, which are taken for initial values."""
    notes: tuple[str, ...] = ()
    """How the files were read. Notes reach the report, so they hold no observation and no folder."""
    origins: dict[str, tuple[str, int]] = field(default_factory=dict)
    """The file and line where each name is defined. The line is 0 in a binary file."""


@dataclass
class Source:
    """A file that is being read. It words errors and holds the file to the limits."""

    filename: str
    text: str = ""
    values_left: int = limits.MAX_VALUES
    names_left: int = limits.MAX_NAMES
    notes: list[str] = field(default_factory=list)
    """About the file as a whole."""
    left_out: bool = False
    _counted: tuple[int, int] = (0, 1)

    def line_at(self, position: int) -> int:
        """The line of a position in the text. Counts from the last position asked for, as readers move forwards."""
        known, line = self._counted
        line += self.text.count("\n", known, position) - self.text.count("\n", position, known)
        self._counted = (position, line)
        return line

    def error(self, line: int, message: str) -> InputError:
        return InputError(at_line(self.filename, self.text, line, message) if line else f"{self.filename}: {message}")

    def note(self, message: str) -> None:
        self.notes.append(f"{self.filename}: {message}")

    def claim(self, count: float) -> bool:
        """Account for values before any memory is taken for them. False if they would pass the limit."""
        if not count <= self.values_left:
            return False
        self.values_left -= int(count)
        return True

    def reserve(self, count: float, line: int) -> None:
        if not self.claim(count):
            raise self.error(line, limits.TOO_MANY_VALUES)


class Block:
    """Collects the variables of one list, table or file."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.values: Data = {}
        self._origins: dict[str, tuple[str, int]] = {}
        self._notes: list[str] = []
        self._listed: dict[str, list[str]] = {}

    def add(self, name: str, values: Array, line: int) -> None:
        if name in self.values:
            first = self._origins[name][1]
            where = f" (first on line {first})" if first != line else ""
            raise self.source.error(line, f"'{name}' is defined twice{where}. Remove or rename one of them.")
        if values.ndim > limits.MAX_AXES:
            raise self.source.error(line, f"in '{name}': {limits.TOO_MANY_AXES}")
        self.source.names_left -= 1
        if self.source.names_left < 0:
            raise self.source.error(line, limits.TOO_MANY_NAMES)
        self.values[name] = values = np.asarray(values, dtype=np.float64, order="C")
        self._origins[name] = (self.source.filename, line)
        if np.isfinite(values[np.abs(values) >= 2**53]).any():
            self.note_about(name, "numbers beyond 2^53 keep only about 16 significant digits")

    def note(self, message: str) -> None:
        self._notes.append(f"{self.source.filename}: {message}")

    def note_about(self, name: str, message: str) -> None:
        """Note something about a variable. Variables with the same message share one note."""
        self._listed.setdefault(message, []).append(name)

    def leave_out(self, name: str) -> None:
        self.source.left_out = True
        self.note_about(name, "left out, as they are not numbers or arrays of numbers")

    def finish(self) -> DataSet:
        for message, names in self._listed.items():
            self.note(f"{message}: {listed(names)}.")
        return DataSet(values=self.values, notes=tuple(self._notes), origins=self._origins)


def skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    """The position after whatever the pattern matches here."""
    match = pattern.match(text, position)
    return match.end() if match else position


def lines_from(text: str, position: int = 0) -> Iterator[str]:
    """The lines from a position on, with their ends, taken in batches so that a large text is not copied whole."""
    while position < len(text):
        end = text.find("\n", position + 2**14) + 1 or len(text)
        yield from io.StringIO(text[position:end])
        position = end


def shown(token: str) -> str:
    """A piece of the user's text, quoted for an error message."""
    return repr(token if len(token) <= 40 else token[:40] + "...")
