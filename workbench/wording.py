"""Numbers and lists as they read in a sentence."""

import math
from collections.abc import Sequence

ENGINES = {"jags": "JAGS", "stan": "Stan"}
RACES = {"textbook": "Textbook against textbook", "given": "As given", "best": "Best against best"}


def number(value: float, figures: int = 3) -> str:
    """Rounded to significant figures, with an exponent only when very large or small."""
    rounded = float(f"{value:.{figures}g}")
    if not 1e-4 <= abs(rounded) < 1e9:
        return f"{rounded:.{figures}g}"
    return f"{rounded:,.{max(0, figures - 1 - math.floor(math.log10(abs(rounded))))}f}"


def listing(items: Sequence[str], most: int | None = 4) -> str:
    """Such as "a, b and c", or "a, b, c and 7 others"."""
    shown = (
        list(items) if most is None or len(items) <= most else [*items[: most - 1], f"{len(items) - most + 1:,} others"]
    )
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def count(n: int, noun: str, plural: str | None = None) -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"
