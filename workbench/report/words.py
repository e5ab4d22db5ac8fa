"""Numbers as they read in a table."""

import math
import re

from workbench import wording
from workbench.analysis.comparison import MAX_RHAT

MISSING = "–"


def number(value: float | None, digits: int = 3) -> str:
    """So many significant digits, with an exponent only for the very large and the very small."""
    if value is None or math.isnan(value):
        return MISSING
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return re.sub(r"e\+?(−?)0?", r"e\1", wording.number(value, digits).replace("-", "−"))


def beside(value: float, spread: float) -> str:
    """A value to the decimal place at which `spread` has three digits, so that a row of figures lines up."""
    if not (math.isfinite(value) and 0 < spread < math.inf):
        return number(value)
    decimals = 2 - math.floor(math.log10(spread))
    if not -6 < decimals < 9 or abs(value) >= 1e12:
        return number(value, 4)
    return f"{value:z,.{max(decimals, 0)}f}".replace("-", "−")


def whole(value: float | None) -> str:
    return f"{math.floor(value):,}" if value is not None and math.isfinite(value) else MISSING


def rhat(value: float | None) -> str:
    """Never rounded up to the limit that it is under."""
    if value is None or not value < 10:
        return number(value)
    return f"{min(value, MAX_RHAT - 0.001) if value < MAX_RHAT else value:.3f}"


def between(low: float | None, high: float | None, digits: int = 3) -> str:
    return "" if low is None or high is None else f"({number(low, digits)}–{number(high, digits)})"
