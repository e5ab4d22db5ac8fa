"""Parses the notation that R's dumps and WinBUGS's lists share.

There is no binary `+` or `-`: in `c(1, 2 -3)` a comma is missing, and subtracting would hide that.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from workbench.errors import InputError
from workbench.inputs.data import limits
from workbench.inputs.data.dataset import ArrayOrder, Source, shown
from workbench.inputs.data.r_functions import FUNCTIONS, Call, one_number, sequence
from workbench.inputs.data.r_values import BadValue, Item, Numbers, Text, Value, numbers_in
from workbench.model import Array

_WORDS = {
    **dict.fromkeys(("NA_real_", "NA_integer_", "NA_character_", "NA", "NaN"), "nan"),
    **{"TRUE": "1", "FALSE": "0", "Inf": "inf"},
}
_GAP = r"\s*+(?:#.*+\s*+)*+"
_SYMBOL = r"(?:[^\W\d_]|\.(?!\d))[\w.]*+"
_STRING = r""""(?:[^"\\]++|\\[\s\S])*+"|'(?:[^'\\]++|\\[\s\S])*+'"""
NAME = rf"""(?:{_SYMBOL}|`[^`\n]*+`|"[^"\n]*+"|'[^'\n]*+')"""
_DECIMAL = r"(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?+L?+"
_HEXADECIMAL = r"0[xX][0-9a-fA-F]++(?:\.[0-9a-fA-F]*+)?+(?:[pP][-+]?[0-9]{1,4})?+L?+"
_LITERAL = rf"(?:{_HEXADECIMAL}|{_DECIMAL}|{'|'.join(_WORDS)})(?![\w.])"

_SKIP = re.compile(_GAP)
_TAG = re.compile(rf"({NAME}){_GAP}=(?!=)")
_ATOM = re.compile(
    rf"(?P<number>{_LITERAL})|(?P<symbol>{_SYMBOL}|`[^`\n]++`)(?P<call>[ \t]*+\()?|(?P<string>{_STRING})"
    r"|(?P<pointer><pointer: [^>\n]*+>)"
)
_OPERATOR = re.compile(r"[ \t]*+([:*/])")
_ARITHMETIC = {"*": np.multiply, "/": np.divide}
_TOKEN = re.compile(r"[\w.]+|\S")

# Long vectors are taken many elements at a time, each with the comma that follows it.
_RUN = "{1,50000}+"
_PLAIN_RUN = re.compile(rf"(?:\s*+-?+(?:{_DECIMAL}|NA|NaN|Inf),){_RUN}")
_TERM = re.compile(rf"{_GAP}(?:{NAME}\s*+=\s*+)?+([-+]?{_LITERAL})(?:[ \t]*+([*/])\s*+([-+]?{_LITERAL}))?+{_GAP},")
_TERM_RUN = re.compile(rf"(?:{_TERM.pattern.replace('([', '(?:[')}){_RUN}")
_LABEL = re.compile(rf"{_GAP}({_STRING}|NA){_GAP},")
_LABEL_RUN = re.compile(rf"(?:{_GAP}(?:{_STRING}|NA){_GAP},){_RUN}")


def unquoted(name: str) -> str:
    return name[1:-1] if name[0] in "`\"'" else name


def _to_float(literal: str) -> float:
    unsigned = literal.lstrip("+-").removesuffix("L")
    value = float.fromhex(unsigned) if unsigned[:2] in ("0x", "0X") else float(_WORDS.get(unsigned, unsigned))
    return -value if literal[0] == "-" else value


class Parser:
    """Builds values as it reads, so that a long vector is never held as a tree."""

    def __init__(self, source: Source, array_order: ArrayOrder | None) -> None:
        self.source = source
        self.text = source.text
        self.array_order = array_order
        self.position = 0
        self._variables: dict[str, Value] = {}
        self._assigned = False
        self._name = ""
        self._depth = 0
        self._integers = 0
        self._ranges = 0

    def statement(self, name: str, line: int, position: int) -> Item:
        """Read the value that starts at a position. It has a name if it is assigned to one."""
        self.position, self._name, self._assigned = position, name, bool(name)
        with np.errstate(all="ignore"):
            value = self._product()
        if name:
            self._variables[name] = value
        return Item(name, value, line)

    def unexpected(self, expected: str) -> InputError:
        token = _TOKEN.search(self.text, self.position)
        if not token:
            return self._error(f"expected {expected}, but the file ends.", len(self.text.rstrip()))
        return self._error(f"expected {expected}, but found {shown(token[0])}.", token.start())

    def _error(self, message: str, position: int) -> InputError:
        subject = f"in '{self._name}': " if self._name else ""
        return self.source.error(self.source.line_at(position), subject + message)

    @contextmanager
    def _building(self, position: int) -> Iterator[None]:
        try:
            yield
        except BadValue as problem:
            raise self._error(str(problem), position) from None
        except OverflowError:
            raise self._error(limits.TOO_LARGE, position) from None

    def _reserve(self, count: float) -> None:
        if not self.source.claim(count):
            raise BadValue(limits.TOO_MANY_VALUES)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match

    def _accept(self, mark: str) -> bool:
        self._take(_SKIP)
        found = self.text.startswith(mark, self.position)
        self.position += found
        return found

    def _operator(self, among: str) -> str:
        match = _OPERATOR.match(self.text, self.position)
        if not match or match[1] not in among:
            return ""
        self.position = match.end()
        return match[1]

    def _product(self) -> Value:
        value = self._range()
        while operator := self._operator("*/"):
            with self._building(self.position):
                left, right = (numbers_in(side, f"each side of '{operator}'") for side in (value, self._range()))
                if left.shape != right.shape and left.ndim and right.ndim:
                    raise BadValue(f"the two sides of '{operator}' differ in size.")
                self._reserve(max(left.size, right.size))
                value = Numbers(np.asarray(_ARITHMETIC[operator](left, right)))
        return value

    def _range(self) -> Value:
        value = self._signed()
        if not self._operator(":"):
            return value
        self._ranges += 1
        with self._building(self.position):
            start, stop = (one_number(end, "each end of a range") for end in (value, self._signed()))
            return Numbers(sequence(start, stop, None, self._reserve))

    def _signed(self) -> Value:
        if self._accept("-"):
            with self._building(self.position):
                return Numbers(np.asarray(-numbers_in(self._atom(), "what follows a minus sign")))
        self._accept("+")
        return self._atom()

    def _atom(self) -> Value:
        if self._accept("("):
            with self._nested():
                value = self._product()
            if not self._accept(")"):
                raise self.unexpected("')'")
            return value
        start = self.position
        if not (atom := self._take(_ATOM)):
            raise self.unexpected("a value")
        if atom["call"]:
            return self._call(atom["symbol"], start)
        if atom["string"]:
            return Text([unquoted(atom["string"])])
        with self._building(start):
            if atom["number"]:
                return Numbers(self._numbers([atom["number"]], start).reshape(()))
            return self._variable(unquoted(atom["symbol"])) if atom["symbol"] else None

    @contextmanager
    def _nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > limits.MAX_NESTING:
            raise self._error(limits.TOO_DEEP, self.position)
        yield
        self._depth -= 1

    def _variable(self, name: str) -> Value:
        if name in self._variables:
            value = self._variables[name]
            if not isinstance(value, Numbers):
                raise BadValue(f"'{name}' is not numeric, so it cannot be used in another value.")
            self._reserve(value.values.size)
            return value
        if name in ("T", "F"):
            return Numbers(np.array(float(name == "T")))
        if name != "NULL":
            raise BadValue(f"{shown(name)} is not a number or a name assigned above. A missing value is written NA.")
        return None

    def _call(self, function: str, start: int) -> Value:
        if function not in FUNCTIONS:
            raise self._error(
                f"{function}() cannot be read, since data files are never executed. "
                "Run the code in R and save the result with dump() or saveRDS().",
                start,
            )
        self._integers += function == "as.integer"
        with self._nested():
            arguments = self._arguments(function)
        with self._building(start):
            return FUNCTIONS[function](Call(function, arguments, self._assigned, self.array_order, self._reserve))

    def _arguments(self, function: str) -> list[Item]:
        arguments: list[Item] = []
        if self._accept(")"):
            return arguments
        outer = self._name
        while True:
            while function == "c" and (run := self._run()):
                arguments.append(Item("", run, 0))
            self._take(_SKIP)
            line = self.source.line_at(self.position)
            name = unquoted(tag[1]) if (tag := self._take(_TAG)) else ""
            if name and function in ("list", "data.frame"):
                self._name = name
            integers, ranges = self._integers, self._ranges
            value = self._product()
            arguments.append(Item(name, value, line, self._integers > integers, self._ranges > ranges))
            if function != "c" and len(arguments) > limits.MAX_NAMES:
                raise self._error(limits.TOO_MANY_NAMES, self.position)
            closed = self._accept(")")
            if not (closed or self._accept(",")):
                raise self.unexpected("',' or ')'")
            self._name = outer
            if closed:
                return arguments

    def _run(self) -> Value:
        start = self.position
        with self._building(start):
            if run := self._take(_PLAIN_RUN):
                return Numbers(self._numbers(run[0][:-1].replace("NA", "nan").split(","), start))
            if run := self._take(_TERM_RUN):
                return Numbers(self._terms(_TERM.findall(run[0]), start))
            if run := self._take(_LABEL_RUN):
                labels = _LABEL.findall(run[0])
                self._reserve(len(labels))
                return Text([unquoted(label) for label in labels])
        return None

    def _terms(self, terms: list[tuple[str, str, str]], start: int) -> Array:
        """Each term is a literal, perhaps with an operator and a second literal, as in `1/3`."""
        values = self._numbers([left for left, _, _ in terms], start)
        for operator, operation in _ARITHMETIC.items():
            if places := [place for place, term in enumerate(terms) if term[1] == operator]:
                values[places] = operation(values[places], self._numbers([terms[at][2] for at in places], start))
        return values

    def _numbers(self, literals: list[str], start: int) -> Array:
        """Convert the literals between `start` and the current position."""
        self._reserve(len(literals))
        try:
            values = np.fromiter(map(float, literals), np.float64, len(literals))
        except ValueError:
            self._integers += any(literal[-1] == "L" for literal in literals)
            known = {literal: _to_float(literal.strip()) for literal in set(literals)}
            values = np.fromiter(map(known.__getitem__, literals), np.float64, len(literals))
        if limits.overflowed(values, self.text[start : self.position]):
            raise BadValue(limits.TOO_LARGE)
        return values
