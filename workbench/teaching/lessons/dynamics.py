"""One leapfrog trajectory in slow motion, and then what the step size and the number of steps do to a chain."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.report.style import GREY, INK
from workbench.teaching import Chain, HmcMove, diagnose, hmc, sample, toys
from workbench.teaching.demonstrations import Demonstration, Evidence
from workbench.teaching.scenes import Axis, Control, Figure, Layer, Panel, Scene, over
from workbench.teaching.shapes import BLUE, GREEN, ORANGE, PURPLE, RED, engine_colour, rule, series, under, xy

_START = 1.3
_SEED = 4
_ORBIT = [
    Control("Step size ε", (0.1, 0.3, 0.6, 1, 1.5, 1.9, 2.1), 0.6),
    Control("Steps L", (1, 2, 4, 7, 10, 20, 40), 7),
]

_CORRELATION = 0.9
_STEP_SIZES, _STEPS = (0.02, 0.1, 0.25, 0.45, 0.6, 0.7), (1, 3, 9, 20, 34)
_ITERATIONS, _SHOWN, _FRAMES_EACH = 120, 30, 4
_PROGRAMS = ("jags/default", "stan/adapt_delta 0.4", "stan/default", "stan/adapt_delta 0.99")


@dataclass(frozen=True)
class _Trial:
    chain: Chain[HmcMove]
    accepted: float
    efficiency: float
    """The smallest bulk or tail ESS for each 1,000 evaluations."""


def content(evidence: Evidence) -> dict[str, Any]:
    run = evidence.races[f"ridge {_CORRELATION}"]
    trials = {(step_size, steps): _try(step_size, steps) for step_size in _STEP_SIZES for steps in _STEPS}
    controls = [Control("Step size ε", _STEP_SIZES, 0.25), Control("Steps L", _STEPS, 9)]
    return {
        "orbit": over(
            "leapfrog", "One trajectory on a standard normal", _ORBIT, _orbit, columns=(3, 2), aspect=0.85, rate=3
        ),
        "tuning": over(
            "tuning",
            f"Tuning HMC on a ridge with correlation {_CORRELATION}",
            controls,
            lambda *setting: _tuning(trials, setting),
            columns=(3, 2),
            aspect=0.85,
        ),
        "engines": Figure("engines", "The first 200 draws of x", [_engines(run)], columns=(4, 2), aspect=0.8),
        "trials": trials,
        "best": max(trials, key=lambda setting: trials[setting].efficiency),
        "narrowest": np.sqrt(1 - _CORRELATION),
        "period": 2 * np.pi * np.sqrt(1 + _CORRELATION),
        "errors": [_largest_error(0.2, 30), _largest_error(0.1, 60)],
        "run": run,
        "programs": _PROGRAMS,
    }


def _trajectory(step_size: float, steps: int) -> HmcMove:
    return hmc(toys.standard_normal(), np.array([_START]), np.random.default_rng(_SEED), step_size, steps)[1]


def _largest_error(step_size: float, steps: int) -> float:
    points = _trajectory(step_size, steps).trajectory
    return max(abs(point.energy - points[0].energy) for point in points)


def _orbit(step_size: float, steps: int) -> Scene:
    """Three frames for each leapfrog step, between one for the launch and one for the decision."""
    move = _trajectory(step_size, steps)
    start, end = move.trajectory[0], move.trajectory[-1]
    phase = [(start.position[0], start.momentum[0])]
    caption = {0: f"Draw a fresh momentum: ρ = {start.momentum[0]:.2f}. The total energy is H = {start.energy:.3f}."}
    for step, point in enumerate(move.trajectory[1:], 1):
        halfway = np.asarray(point.halfway)[0]
        phase += [(phase[-1][0], halfway), (point.position[0], halfway), (point.position[0], point.momentum[0])]
        caption[3 * step - 2] = f"Step {step}: half a step of the momentum, pushed by the slope."
        caption[3 * step - 1] = f"Step {step}: a whole step of the position, at constant momentum."
        caption[3 * step] = f"Step {step}: the other half step of the momentum. Now H = {point.energy:,.3f}."
    last = len(phase)
    outcome = "Accepted." if move.accepted else "Rejected: the chain stays where it began."
    caption[last] = (
        f"{'The trajectory has diverged. ' * move.diverged}The energy error is {end.energy - start.energy:+,.3f}, "
        f"so the end point is accepted with probability {move.acceptance:.3f}. {outcome}"
    )

    caption = {frame: text.replace("-", "−") for frame, text in caption.items()}

    path = np.array([*phase, phase[-1 if move.accepted else 0]])
    frames = np.arange(last + 1)
    reach = float(np.clip(1.25 * np.abs(path).max(), 2.5, 15))  # zoom out for an unstable path, within reason
    height = reach**2 / 2
    q, angles = np.linspace(-reach, reach, 81), np.linspace(0, 2 * np.pi, 101)
    position = Axis("position q", -reach, reach)
    bowl = [
        Layer("area", under(q, q**2 / 2), GREY, opacity=0.2),
        rule(position, start.energy, "the starting energy"),
        Layer("dots", xy(path[::3, 0], path[::3, 0] ** 2 / 2), ORANGE, 3, 0.6, frames[::3]),
        Layer("dots", xy(path[:, 0], path[:, 0] ** 2 / 2), INK, 7, born=frames, dies=frames + 1),
    ]
    orbit = [
        Layer("dashes", np.sqrt(2 * start.energy) * xy(np.cos(angles), np.sin(angles)), GREY, 1.5),
        Layer("line", path[:-1], ORANGE, 1.5, born=frames[:-1], label="half, whole, half"),
        Layer("dots", path[::3], ORANGE, 3.5, born=frames[::3]),
        Layer("dots", path, INK, 5.5, born=frames, dies=frames + 1),
    ]
    energies = [
        Layer(
            "line",
            series([getattr(point, part) for point in move.trajectory], 0),
            colour,
            size,
            born=frames[::3],
            label=label,
        )
        for part, label, colour, size in (
            ("potential", "potential", BLUE, 2),
            ("kinetic", "kinetic", GREEN, 2),
            ("energy", "total", INK, 3),
        )
    ]
    count = Axis(
        "leapfrog step",
        0,
        steps,
        ticks={each: str(each) for each in range(0, steps + 1, 1 + steps // 8)} if steps < 10 else None,
    )
    panels = [
        Panel("The bowl", position, Axis("potential energy", 0, height), bowl),
        Panel("Phase space", position, Axis("momentum ρ", -0.85 * reach, 0.85 * reach), orbit),
        Panel("Energy", count, Axis("energy", 0, height), [rule(count, start.energy), *energies]),
    ]
    return Scene(panels, last + 1, caption)


def _try(step_size: float, steps: int) -> _Trial:
    toy = toys.ridge(_CORRELATION)
    chains = [
        sample(hmc, toy.target, start, _ITERATIONS, seed, step_size=step_size, steps=steps)
        for seed, start in enumerate(toy.starts)
    ]
    moves = [move for chain in chains for move in chain.moves]
    found = diagnose([chain.draws for chain in chains])
    ess = np.nan_to_num(np.minimum(found.ess_bulk, found.ess_tail)).min()
    return _Trial(
        chains[0], sum(move.accepted for move in moves) / len(moves), 1000 * ess / sum(move.cost for move in moves)
    )


def _tuning(trials: dict[tuple[float, int], _Trial], setting: tuple[Any, ...]) -> Scene:
    trial = trials[setting]
    layers = toys.ridge(_CORRELATION).regions()
    for iteration, move in enumerate(trial.chain.moves[:_SHOWN]):
        path = np.array([point.position for point in move.trajectory])
        first = 1 + _FRAMES_EACH * iteration
        born = first + np.linspace(0, _FRAMES_EACH - 1, len(path)).astype(int)
        colour, label = (ORANGE, "accepted trajectory") if move.accepted else (RED, "rejected")
        layers += [
            Layer("line", path, colour, 1, 0.25, born),
            Layer("line" if move.accepted else "dashes", path, colour, 2, 1, born, first + 2 * _FRAMES_EACH, label),
        ]
    draws = np.vstack([trial.chain.start, trial.chain.draws[:_SHOWN]])
    ends = _FRAMES_EACH * np.arange(len(draws))
    trace = [
        Layer("line", series(draws[:, 0], 0), ORANGE, born=ends),
        Layer("dots", series(draws[:, 0], 0), INK, 2.5, born=ends),
    ]

    def cell(step_size: float, steps: int) -> list[int]:
        return [_STEP_SIZES.index(step_size), _STEPS.index(steps)]

    best = max(each.efficiency for each in trials.values())
    grid = [
        Layer("dots", cell(*key), PURPLE, round(max(1, 15 * np.sqrt(each.efficiency / best)), 1), 0.7)
        for key, each in trials.items()
    ]
    sizes = Axis("step size ε", -0.6, len(_STEP_SIZES) - 0.4, ticks=dict(enumerate(map(str, _STEP_SIZES))))
    lengths = Axis("steps L", -0.6, len(_STEPS) - 0.4, ticks=dict(enumerate(map(str, _STEPS))))
    panels = [
        Panel(
            "Trajectories",
            Axis("x", -4, 4),
            Axis("y", -3.4, 3.4),
            [*layers, Layer("dots", draws, INK, 3, born=ends, label="draw")],
            {0: f"{trial.accepted:.0%} accepted"},
        ),
        Panel(
            "Trace",
            Axis("iteration", 0, _SHOWN),
            Axis("x", -3.4, 3.4),
            trace,
            {0: f"ε × L = {setting[0] * setting[1]:.3g}"},
        ),
        Panel(
            "Efficiency, as area",
            sizes,
            lengths,
            [*grid, Layer("rings", cell(*setting), INK, 18)],
            {0: f"ESS per 1,000 evaluations: {trial.efficiency:.1f}"},
        ),
    ]
    return Scene(panels, int(ends[-1]) + 1)


def _engines(run: Demonstration) -> Scene:
    panels = []
    for name in _PROGRAMS:
        readout = "Gibbs\nNothing to tune\nNever rejects"
        if run.comparison.programs[name].nuts:
            size, steps, accepted = (
                run.stat(name, each).mean() for each in ("step_size", "n_steps", "acceptance_rate")
            )
            readout = f"ε = {size:.2f}\n{steps:.1f} steps a draw\nacceptance {accepted:.2f}"
        trace = Layer("line", series(run.draws(name, "x")[0, :200, 0]), engine_colour(name), 1.2)
        panels.append(
            Panel(name, Axis("iteration", 0, 215), Axis("x", -3.5, 3.5), [trace], {0: readout}, engine_colour(name))
        )
    return Scene(panels)
