"""What precedes a model's race: compiling, the density check, and finding each program's starting points."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace

from workbench import engines
from workbench.density import DensityCheck
from workbench.engines import setup
from workbench.errors import EngineError
from workbench.harness.crew import Crew
from workbench.harness.progress import Progress
from workbench.model import Model
from workbench.runs import Failure, Prepared, Settings, StartHint

PILOT = (0, 1)
"""The pilot's replicate and chain."""
CHECK_MODULES = (engines.module("jags"), "workbench.equivalence")
_CHECK_SECONDS = 1800


def seed_for(*labels: object) -> int:
    """A seed that both engines accept. It comes from the labels alone, never from a job's place in a list."""
    return int.from_bytes(hashlib.sha256(repr(labels).encode()).digest()[:8]) % (2**31 - 2) + 1


def places(settings: Settings) -> list[tuple[int, int]]:
    """The replicate and chain of each timed chain."""
    return [(r, c) for r in range(1, settings.replicates + 1) for c in range(1, settings.chains + 1)]


def compile_all(model: Model, crew: Crew, progress: Progress, meanwhile: Sequence[str]) -> dict[str, float | Failure]:
    """By program, the CPU seconds that compiling it took. The workers import `meanwhile` as they wait."""
    setup.install(model.programs, progress.note)
    waiting = {each.source: each for each in model.programs if not setup.is_compiled(each)}
    if waiting:
        progress.stage(model.name, f"compiling {', '.join(each.filename for each in waiting.values())}")
    futures = {
        source: crew.submit(setup.compile_seconds, each, meanwhile=meanwhile) for source, each in waiting.items()
    }
    seconds: dict[str, float | Failure] = {}
    for program in model.programs:
        try:
            compiling = futures.get(program.source)
            seconds[program.name] = compiling.result() if compiling else setup.compile_seconds(program)
        except EngineError as error:
            seconds[program.name] = Failure(phase="compile", message=str(error))
    return seconds


def check(model: Model, seed: int, crew: Crew, progress: Progress) -> DensityCheck:
    """The density check by itself."""
    compile_all(model, crew, progress, meanwhile=CHECK_MODULES)
    progress.stage(model.name, "checking the densities")
    return finish_check(start_check(model, seed, crew))


def start_check(model: Model, seed: int, crew: Crew) -> Future[DensityCheck]:
    texts = {program.written_as: replace(program, name=program.written_as) for program in reversed(model.programs)}
    written = replace(
        model, programs=tuple(texts[name] for name in dict.fromkeys(p.written_as for p in model.programs))
    )
    return crew.submit(_check, written, seed, preload=CHECK_MODULES, timeout=_CHECK_SECONDS)


def _check(model: Model, seed: int) -> DensityCheck:
    from workbench import equivalence

    return equivalence.check(model, seed)


def finish_check(checking: Future[DensityCheck]) -> DensityCheck:
    try:
        return checking.result()
    except EngineError as error:
        return DensityCheck(verdict="undecided", reason=f"The check did not finish. {error}")


def prepare_all(model: Model, settings: Settings, crew: Crew, programs: list[str]) -> dict[str, Prepared | Failure]:
    """Give the programs the same dispersed starts wherever their parameters correspond.

    Each adds to the points what those before it left open. Stan's go first, since they know their own constraints.
    """
    hints = [
        StartHint(
            seed=seed_for(settings.seed, model.name, "start", replicate, chain),
            inits=model.inits[chain - 1] if chain <= len(model.inits) else {},
            ranges=model.starts,
        )
        for replicate, chain in (PILOT, *places(settings))
    ]
    prepared: dict[str, Prepared | Failure] = {}
    for program in sorted(map(model.program, programs), key=lambda each: each.engine != "stan"):
        if program.written_as in prepared:  # a stored model lists its twins, which share their starts
            twin = prepared[program.written_as]
            prepared[program.name] = replace(twin, forms=(program,)) if isinstance(twin, Prepared) else twin
            continue
        options = engines.call_options(program.engine)
        try:
            ready = crew.submit(engines.prepare, program, hints, data_seed(model, settings), **options).result()
        except EngineError as error:
            prepared[program.name] = Failure(phase="start", message=str(error))
        else:
            prepared[program.name] = replace(ready, shared=())
            hints = [replace(hint, shared=own | hint.shared) for hint, own in zip(hints, ready.shared, strict=True)]
    return prepared


def data_seed(model: Model, settings: Settings) -> int:
    return seed_for(settings.seed, model.name, "data")
