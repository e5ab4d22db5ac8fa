"""Metropolis and Gibbs against HMC on a ridge."""

import math
from functools import cache
from typing import Any

import numpy as np

from workbench.model import Array
from workbench.teaching import contest, gibbs, hmc, metropolis, toys
from workbench.teaching.contest import Contestant, Entry, spend
from workbench.teaching.demonstrations import Demonstration, Evidence
from workbench.teaching.scenes import Axis, Control, Layer, Panel, Scene, over
from workbench.teaching.shapes import BLUE, GREEN, ORANGE, engine_colour

_BUDGET = 2000
_CORRELATION = Control("Correlation", (0, 0.5, 0.9, 0.97, 0.99), 0.97)
_SCALE = Control("Metropolis's proposal scale", (0.05, 0.2, 0.6, 1.7, 5), 0.6)
_ENGINE_CORRELATION = Control("Correlation", (0.5, 0.9, 0.99), 0.99)
_AXES = Axis("x", -3.5, 3.5), Axis("y", -3.5, 3.5)
_BARE_AXES = Axis("", -3.3, 3.3, ticks={}), Axis("", -3.3, 3.3, ticks={})
_PROGRAMS = ("jags/default", "stan/default")
_DRAWS_SHOWN = 100


def content(evidence: Evidence) -> dict[str, Any]:
    runs = {correlation: evidence.races[f"ridge {correlation}"] for correlation in _ENGINE_CORRELATION.values}
    return {
        "race": over(
            "race", "Three samplers, one budget", [_CORRELATION, _SCALE], _race, columns=(4, 2), aspect=1, rate=8
        ),
        "engines": over(
            "engines",
            f"The first {_DRAWS_SHOWN} draws after warm-up",
            [_ENGINE_CORRELATION],
            lambda correlation: _engines(runs[correlation], correlation),
            columns=(2, 2),
            aspect=0.7,
        ),
        "budget": _BUDGET,
        "gibbs": {correlation: _gibbs(correlation)[0].ess for correlation in (0, 0.99)},
        "hmc": {correlation: _hmc(correlation)[0].ess for correlation in (0, 0.99)},
        "scales": [
            (scale, _accepted(each).mean(), each.ess) for scale in _SCALE.values for each in [_metropolis(0, scale)[0]]
        ],
        "runs": runs,
        "programs": _PROGRAMS,
    }


def _race(correlation: float, scale: float) -> Scene:
    return contest.scene([_metropolis(correlation, scale), _gibbs(correlation), _hmc(correlation)])


@cache
def _metropolis(correlation: float, scale: float) -> Entry:
    toy = toys.ridge(correlation)
    return _judged(
        Contestant("Metropolis", GREEN, spend(_BUDGET, metropolis, toy.target, toy.starts, scale=scale), _BUDGET), toy
    )


@cache
def _gibbs(correlation: float) -> Entry:
    toy = toys.ridge(correlation)
    return _judged(Contestant("Gibbs", BLUE, spend(_BUDGET, gibbs, toy.target, toy.starts), _BUDGET), toy)


@cache
def _hmc(correlation: float) -> Entry:
    """Steps as long as the ridge is narrow, and enough of them for a quarter of an orbit along it."""
    toy = toys.ridge(correlation)
    step_size = 0.9 * math.sqrt(1 - correlation)
    steps = round(math.pi / 2 * math.sqrt(1 + correlation) / step_size)
    chains = spend(_BUDGET, hmc, toy.target, toy.starts, step_size=step_size, steps=steps)
    return _judged(Contestant("HMC", ORANGE, chains, _BUDGET), toy)


def _accepted(contestant: Contestant) -> Array:
    return np.array([getattr(move, "accepted", True) for move in contestant.moves])  # Gibbs never rejects


def _judged(contestant: Contestant, toy: toys.Toy) -> Entry:
    accepted = _accepted(contestant)
    return contestant, contestant.panel(
        toy, *_BARE_AXES, lambda made: f"{accepted[made].mean():.0%} accepted", chains=1
    )


def _engines(run: Demonstration, correlation: float) -> Scene:
    panels = []
    for name in _PROGRAMS:
        draws, colour = run.draws(name, "x", "y")[0, :_DRAWS_SHOWN], engine_colour(name)
        frames = np.arange(len(draws))
        layers = [
            *toys.ridge(correlation).regions(),
            Layer("line", draws, colour, 1, 0.45, frames),
            Layer("dots", draws, colour, 3, 0.8, frames),
        ]
        panels.append(Panel(name, *_AXES, layers, {0: run.efficiency(name)}, colour))
    return Scene(panels, _DRAWS_SHOWN)
