"""Divergences, and centred against non-centred: on Neal's funnel, and then on Seeds."""

from dataclasses import replace
from functools import cache
from statistics import NormalDist
from typing import Any

import numpy as np

from workbench.model import Array
from workbench.teaching import Target, contest, gibbs, nuts, toys, warm_up
from workbench.teaching.contest import Contestant, Entry, spend
from workbench.teaching.demonstrations import Demonstration, Evidence
from workbench.teaching.scenes import Axis, Control, Figure, Layer, Panel, Scene, over
from workbench.teaching.shapes import BLUE, ORANGE, PURPLE, RED, engine_colour, rule, xy

_BUDGET = 6000
_SPREAD, _AIM = 3, 0.8
_CONTROLS = [Control("SD of v", (1, 2, _SPREAD), _SPREAD), Control("adapt_delta", (0.6, _AIM, 0.99), _AIM)]
_NECK = 0.05
"""The share of the target that counts as its neck."""
_DRAWS_SHOWN = 3000


def content(evidence: Evidence) -> dict[str, Any]:
    run = evidence.races["seeds"]
    centred, noncentred = _centred(_SPREAD, _AIM)[0], _noncentred(_SPREAD, _AIM)[0]
    return {
        "race": over(
            "race",
            "Into the funnel, at equal cost: b across, v up",
            _CONTROLS,
            _race,
            columns=(4, 2),
            aspect=1.15,
            rate=8,
        ),
        "engines": Figure(
            "engines", "Seeds: one plate's effect against the spread of all", [_engines(run)], columns=(4, 2), aspect=1
        ),
        "neck": _NECK,
        "narrowing": np.exp(4 * _SPREAD / 2),
        "divergences": {each.name: int(each.diverged.sum()) for each in (centred, noncentred)},
        "in_neck": {each.name: _in_neck(each, _SPREAD).mean() for each in (centred, noncentred)},
        "ess": {each.name: each.ess for each in (centred, noncentred)},
        "duels": [run.duel("jags/textbook+glm", stan) for stan in ("stan/textbook", "stan/noncentred")],
        "run": run,
    }


def _race(spread: float, aim: float) -> Scene:
    return contest.scene([_gibbs(spread), _centred(spread, aim), _noncentred(spread, aim)])


@cache
def _gibbs(spread: float) -> Entry:
    toy = toys.funnel(spread)
    return _judged(
        Contestant("Gibbs, centred", BLUE, spend(_BUDGET, gibbs, toy.target, toy.starts, width=3), _BUDGET), spread
    )


@cache
def _centred(spread: float, aim: float) -> Entry:
    toy = toys.funnel(spread)
    return _judged(Contestant("NUTS, centred", ORANGE, _tuned(toy.target, toy.starts, aim), _BUDGET), spread)


@cache
def _noncentred(spread: float, aim: float) -> Entry:
    return _judged(
        Contestant("NUTS, non-centred", PURPLE, _standardised(aim), _BUDGET, toys.funnel(spread).from_normal), spread
    )


@cache
def _standardised(aim: float) -> list[Any]:
    """Whatever the funnel's spread, its non-centred form is the same standard normal."""
    return _tuned(toys.standard_normal(), toys.ridge(0).starts, aim)


def _tuned(target: Target, starts: Array, aim: float) -> list[Any]:
    return spend(_BUDGET, nuts, target, starts, step_size=warm_up(target, starts[0], 300, 1, aim).step_size)


def _top_of_neck(spread: float) -> float:
    return NormalDist(0, spread).inv_cdf(_NECK)


def _in_neck(contestant: Contestant, spread: float) -> Array:
    return np.vstack(contestant.draws)[:, 1] < _top_of_neck(spread)


def _judged(contestant: Contestant, spread: float) -> Entry:
    diverged, in_neck = contestant.diverged, _in_neck(contestant, spread)

    def remark(made: Array) -> str:
        return f"{diverged[made].sum():,} divergent\n{in_neck[made].mean():.1%} in the neck"

    x, y = Axis("", -9, 9, ticks={}), Axis("", -9.5, 7, ticks={})
    panel = contestant.panel(toys.funnel(spread), x, y, remark, chains=4)
    return contestant, replace(panel, layers=[rule(x, _top_of_neck(spread), "top of the neck"), *panel.layers])


def _engines(run: Demonstration) -> Scene:
    panels = []
    for name, summary in run.comparison.programs.items():
        runs = run.results.programs[name].runs
        points = np.vstack([xy(each.draws["b"][:, 3], each.draws["sigma"]) for each in runs])
        diverged = run.stat(name, "diverging").ravel().astype(bool) if summary.nuts else np.zeros(len(points), bool)
        layers = [
            Layer("dots", points[:: max(1, len(points) // _DRAWS_SHOWN)], engine_colour(name), 1.6, 0.3),
            Layer("crosses", points[diverged], RED, 3.5, label="draw of a divergent move"),
        ]
        readout = run.efficiency(name) + (f"\n{diverged.sum():,} divergent" if summary.nuts else "")
        axes = Axis("b[4]", -0.7, 1.4), Axis("sigma", 0.01, 1.5, True)
        panels.append(Panel(name, *axes, layers, {0: readout}, engine_colour(name)))
    return Scene(panels)
