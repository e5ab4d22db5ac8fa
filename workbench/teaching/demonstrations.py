"""What real JAGS and real Stan do in the lessons. It all goes through the harness, as any other race does."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from workbench.analysis import Comparison, compare
from workbench.analysis.comparison import Race
from workbench.density import DensityCheck
from workbench.errors import EngineError
from workbench.harness import preparation
from workbench.harness.crew import Crew
from workbench.harness.progress import Progress
from workbench.harness.race import race
from workbench.harness.request import Request
from workbench.inputs.targets import LooseOptions, load_models
from workbench.model import Array, Model
from workbench.runs import Results
from workbench.store.folder import writing
from workbench.teaching import phrases

_MODELS = Path(__file__).with_name("models")
_SHORT = Request(replicates=3, chains=2, warmup=1000, draws=4000)
_PLAIN = ("jags/default", "stan/default")


@dataclass(frozen=True)
class Demonstration:
    results: Results
    comparison: Comparison

    @property
    def programs(self) -> list[str]:
        return list(self.comparison.programs)

    def draws(self, program: str, *variables: str) -> Array:
        """Scalar variables, in the shape (chain, draw, variable)."""
        runs = self.results.programs[program].runs
        return np.array([np.column_stack([run.draws[name] for name in variables]) for run in runs])

    def stat(self, program: str, name: str) -> Array:
        """One of NUTS's statistics, in the shape (chain, draw)."""
        return np.array([run.stats[name] for run in self.results.programs[program].runs])

    def efficiency(self, program: str) -> str:
        summary = self.comparison.programs[program]
        return f"ESS per 100 draws: {100 * summary.table.ess_bulk.min() / summary.draws:.1f}"

    def duel(self, jags: str, stan: str) -> Race:
        """The race between two of the programs."""
        model = self.results.model
        return compare(
            replace(self.results, model=replace(model, programs=(model.program(jags), model.program(stan))))
        ).races[0]

    def samplers(self, program: str) -> list[str]:
        """The kinds of sampler that the engine used."""
        return sorted(set(self.results.programs[program].runs[0].samplers.values())) or ["NUTS"]


@dataclass(frozen=True)
class Evidence:
    """All that the engines contribute to the course."""

    races: dict[str, Demonstration]
    phrase_checks: dict[str, DensityCheck]
    """By chapter."""


def ridge(correlation: float) -> Model:
    """The bivariate normal of the animations, as the posterior of a model that both engines can run."""
    return _load(_MODELS / "ridge", data={"rho": correlation, "gap": 0.0})


def plans() -> dict[str, tuple[Callable[[], Model], Request]]:
    """Each demonstration's model and settings, the longest first."""
    modes = partial(_load, _MODELS / "modes", data={"measured": 16.0}, inits=[{"x": x} for x in (-5, -3, 3, 5)])
    seeds = ("jags/textbook", "jags/textbook+glm", "stan/textbook", "stan/noncentred")
    step_sizes = ("stan/adapt_delta 0.4", "stan/adapt_delta 0.99")
    trees = ("jags/default+glm", "stan/max_treedepth 2", "stan/dense metric")
    return {
        "seeds": (partial(_load, "seeds"), Request(replicates=5, chains=2, target_ess=500, only=seeds)),
        "changepoint": (partial(_load, "changepoint"), replace(_SHORT, warmup=500, draws=1000)),
        "beta_binomial": (partial(_load, "beta_binomial"), _SHORT),
        "ridge 0.5": (partial(ridge, 0.5), replace(_SHORT, only=_PLAIN)),
        "ridge 0.9": (partial(ridge, 0.9), replace(_SHORT, only=_PLAIN + step_sizes)),
        "ridge 0.99": (partial(ridge, 0.99), replace(_SHORT, only=_PLAIN + trees)),
        "modes": (modes, replace(_SHORT, replicates=1, chains=4, draws=1000, only=_PLAIN)),
        "phrases": (phrases.chapters()[0].model, _SHORT),
    }


def gather(crew: Crew, progress: Progress) -> Evidence:
    """Run every demonstration, and check the phrase book."""
    chapters = {chapter.name: chapter for chapter in phrases.chapters()}
    return Evidence(
        crew.drive(lambda name: demonstrate(name, crew, progress), plans()),
        crew.drive(lambda name: check_chapter(chapters[name], crew, progress), chapters),
    )


def demonstrate(name: str, crew: Crew, progress: Progress) -> Demonstration:
    load, request = plans()[name]
    model = replace(request.narrow(load(), strict=True), name=name)
    with tempfile.TemporaryDirectory(prefix="workbench-") as scratch, writing(Path(scratch)) as folder:
        collect = race(model, request, folder, crew, progress)
        results = collect()
    for program, outcome in results.programs.items():
        if outcome.failures:
            raise EngineError(f"The course needs {program} of {name}, which failed. {outcome.failures[0].message}")
    comparison = crew.submit(compare, results, isolate=False).result()
    progress.finish(name)
    return Demonstration(results, comparison)


def check_chapter(chapter: phrases.Chapter, crew: Crew, progress: Progress) -> DensityCheck:
    model = chapter.model()
    check = preparation.check(model, 1, crew, progress)
    progress.finish(model.name)
    return check


def _load(target: str | Path, **options: Any) -> Model:
    return next(load_models([target], LooseOptions(**options), lambda _: None))
