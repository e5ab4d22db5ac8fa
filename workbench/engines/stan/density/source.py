"""What the density check reads from a Stan program's text, because the compiler does not report it."""

import re

import numpy as np

from workbench.engines.stan.declarations import declarations, evaluate, without_comments
from workbench.model import Array, Program

_WORD = re.compile(r"[A-Za-z]\w*")
_ASSIGNED = re.compile(r"(\w+)\s*(?:[-+*/]|\.[*/])?=(?!=)")
_INNERMOST_INDEX = re.compile(r"\[[^][]*\]")
_BOUNDS = re.compile(r"<\s*(?:lower|upper|offset|multiplier)\s*=[^>]*>")


def lines_mentioning(source: str, name: str) -> list[int]:
    lines = without_comments(source).split("\n")
    return [number for number, line in enumerate(lines, 1) if name in _WORD.findall(line)]


def declaration_words(source: str, name: str) -> set[str]:
    """The words in a parameter's declaration, among them its type and the kinds of its bounds."""
    block = re.search(r"(?:^|\})\s*parameters\s*\{(.*)", without_comments(source), re.DOTALL)
    statements = (set(_WORD.findall(statement)) for statement in (block[1] if block else "").split(";"))
    return next((words for words in statements if name in words), set())


def stated_bounds(program: Program, name: str, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """A parameter's bounds, element by element. NaN where they are more than arithmetic on the data."""
    declaration = declarations(program.source).get(name)

    def end(expression: str | None, absent: float) -> Array:
        if expression is None:
            return np.full(shape, absent)
        array = program.data.get(expression.strip())
        value = array if array is not None and array.shape == shape else evaluate(expression, program.data)
        return np.full(shape, np.nan if value is None else value, dtype=float)

    if declaration is None:
        return np.full(shape, np.nan), np.full(shape, np.nan)
    return end(declaration.lower, -np.inf), end(declaration.upper, np.inf)


def adds_to_jacobian(source: str) -> bool:
    return bool(re.search(r"\bjacobian\s*\+=|_jacobian\s*\(", without_comments(source)))


def can_exclude(source: str) -> bool:
    """Whether a log density of minus infinity can be meant, and is not just an underflow."""
    ways = r"\b(uniform|pareto|negative_infinity|step|int_step|fmax|fmin|fdim)|\bT\s*\[|\blog\s*\(\s*0|\bif\b|[?<>]"
    return bool(re.search(ways, _BOUNDS.sub(" ", without_comments(source))))


def sorted_names(source: str) -> list[str]:
    return re.findall(r"(\w+)\s*=\s*sort_(?:asc|desc)\b", without_comments(source))


def random_names(source: str) -> set[str]:
    """The variables of `generated quantities` that a random draw can reach, or that follow a branch on one."""
    block = re.search(r"\bgenerated\s+quantities\s*\{(.*)", without_comments(source), re.DOTALL)
    statements = re.split(r"[;{}]", _BOUNDS.sub(" ", block[1])) if block else []
    random: set[str] = set()
    while True:
        before, steered = len(random), False
        for statement in statements:
            assigned = list(_ASSIGNED.finditer(_without_indices(statement)))
            head = statement[: assigned[0].start()] if assigned else statement
            steered |= bool(re.search(r"\b(if|while|for)\b", head)) and _draws(head, random)
            if steered or _draws(statement, random):
                random.update(each[1] for each in assigned)
        if len(random) == before:
            return random


def _draws(code: str, random: set[str]) -> bool:
    return any(word in random or word.endswith("_rng") for word in _WORD.findall(code))


def _without_indices(code: str) -> str:
    """The same text, position for position, with square brackets and their contents blanked."""
    while _INNERMOST_INDEX.search(code):
        code = _INNERMOST_INDEX.sub(lambda index: " " * len(index[0]), code)
    return code
