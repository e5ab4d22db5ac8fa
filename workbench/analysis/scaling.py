"""How a model's speed and memory change with the size of its data, and where the winner changes."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from workbench.wording import RACES, listing, number


@dataclass(frozen=True, kw_only=True)
class Point:
    """One program at one size."""

    size: int
    program: str
    converged: bool
    ess_per_second: float | None
    low: float | None
    high: float | None
    peak_memory: int | None


@dataclass(frozen=True, kw_only=True)
class Scaling:
    size_name: str
    points: tuple[Point, ...]
    crossovers: tuple[float, ...]
    """The sizes at which best against best changes hands."""
    findings: tuple[str, ...]
    """A sentence on textbook against textbook, and one on best against best."""


def scaling(size_name: str, summaries: Mapping[int, Mapping[str, Any]]) -> Scaling:
    """From each size's entry in `summary.json`."""
    points = tuple(
        Point(
            size=size,
            program=name,
            converged=program["converged"],
            ess_per_second=program["ess_per_second"]["estimate"],
            low=program["ess_per_second"]["low"],
            high=program["ess_per_second"]["high"],
            peak_memory=program["peak_memory"],
        )
        for size, summary in sorted(summaries.items())
        for name, program in summary["programs"].items()
    )
    raced = {size: summary["races"] for size, summary in sorted(summaries.items()) if summary["races"]}
    first = _contest(size_name, {size: races[0] for size, races in raced.items()})
    best = _contest(size_name, {size: races[-1] for size, races in raced.items()})
    findings = [f"{RACES['best']}, {best[1]}"]
    if any(len(races) > 1 for races in raced.values()):
        findings.insert(0, f"{RACES[next(iter(raced.values()))[0]['kind']]}, {first[1]}")
    return Scaling(size_name=size_name, points=points, crossovers=best[0], findings=tuple(findings))


def _contest(name: str, races: Mapping[int, Mapping[str, Any]]) -> tuple[tuple[float, ...], str]:
    """A crossover is claimed only between two sizes at which different engines clearly win."""
    won = [(size, math.log(race["ratio"]["estimate"])) for size, race in races.items() if race["winner"]]
    if not won:
        return (), "no size has a clear winner."
    crossovers = tuple(
        _crossing({size: race for size, race in races.items() if small <= size <= large})
        for (small, before), (large, after) in itertools.pairwise(won)
        if (before > 0) != (after > 0)
    )
    stretches = [
        f"{'Stan' if stan_wins else 'JAGS'} is faster at {name} = {_sizes(size for size, _ in group)}"
        for stan_wins, group in itertools.groupby(won, key=lambda each: each[1] > 0)
    ]
    if open_sizes := [size for size, race in races.items() if not race["winner"]]:
        stretches.append(f"there is no clear winner at {_sizes(open_sizes)}")
    crossing = " and ".join(number(size, 2) for size in crossovers)
    ending = f"By interpolation they cross near {name} = {crossing}." if crossovers else "No crossover was found."
    return crossovers, f"{'; '.join(stretches)}. {ending}"


def _crossing(races: Mapping[int, Mapping[str, Any]]) -> float:
    """Where the line through the estimated ratios first passes 1, on log scales."""
    logs = [(size, math.log(race["ratio"]["estimate"])) for size, race in races.items() if race["ratio"]]
    return next(
        small * (large / small) ** (before / (before - after))
        for (small, before), (large, after) in itertools.pairwise(logs)
        if (before > 0) != (after > 0)
    )


def _sizes(sizes: Iterable[int]) -> str:
    return listing([f"{size:,}" for size in sizes], most=10)
