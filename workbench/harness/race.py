"""Race one model's programs and store what they give."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace

from workbench import engines
from workbench.engines import setup
from workbench.errors import EngineError, InputError
from workbench.harness import preparation
from workbench.harness.crew import Crew
from workbench.harness.entrant import Entrant
from workbench.harness.progress import Progress
from workbench.harness.publish import PUBLISHING_MODULES
from workbench.harness.request import Request
from workbench.model import GLM_SUFFIX, Model
from workbench.runs import Failure, Prepared, Results, Settings
from workbench.store.folder import WritableFolder
from workbench.store.results import Setup, load_results, save_setup
from workbench.workers import memory


def race(
    model: Model, request: Request, folder: WritableFolder, crew: Crew, progress: Progress
) -> Callable[[], Results]:
    """Run every chain. What this returns gathers them from the store, and only then do their draws take memory."""
    settings = request.settings_for(model)
    modules = (*preparation.CHECK_MODULES, engines.module("stan"), *PUBLISHING_MODULES)
    crew.warm_up(modules, crew.width - sum(not setup.is_compiled(program) for program in model.programs))
    compiled = preparation.compile_all(model, crew, progress, meanwhile=modules)

    progress.stage(model.name, "checking the densities")
    checking = preparation.start_check(model, settings.seed, crew)
    failed = {name: outcome for name, outcome in compiled.items() if isinstance(outcome, Failure)}
    prepared = (
        preparation.prepare_all(model, settings, crew, [name for name in compiled if name not in failed]) | failed
    )
    entrants = _entrants(model, settings, request, prepared, folder)
    model = replace(model, programs=tuple(entrant.program for entrant in entrants))

    progress.stage(model.name, "sizing the runs", len(entrants))

    def plan(entrant: Entrant) -> None:
        seconds = compiled.get(entrant.program.name, 0.0)
        replayed = request.replays[model.name].outlines.get(entrant.program.name) if request.replays else None
        entrant.plan(crew, 0.0 if isinstance(seconds, Failure) else seconds, len(entrants), replayed)
        progress.advance(model.name)

    with ThreadPoolExecutor(len(entrants)) as planners:
        list(planners.map(plan, entrants))
    density = preparation.finish_check(checking)
    plan_keys = {entrant.program.name: entrant.plan_key for entrant in entrants}
    stored = Setup(model=model, settings=settings, density=density, plan_keys=plan_keys)
    save_setup(folder, stored)

    _sample(model.name, entrants, settings, crew, progress)

    def gather() -> Results:
        for entrant in entrants:
            entrant.finish()
        memory.release()
        return load_results(folder, stored)

    return gather


def _entrants(
    model: Model, settings: Settings, request: Request, prepared: dict[str, Prepared | Failure], folder: WritableFolder
) -> list[Entrant]:
    entrants = []
    for written in model.programs:
        ready = prepared[written.name]
        forms = (
            [each for each in ready.forms if request.selects(each.name)] if isinstance(ready, Prepared) else [written]
        )
        if not forms:
            raise InputError(
                f"--only: {model.name} has no {written.name}{GLM_SUFFIX}, as the glm module would take over none of "
                f"its samplers or is ruled out by the manifest. Use {written.name}."
            )
        entrants += [Entrant(model, program, settings, ready, folder) for program in forms]
    return entrants


def _sample(name: str, entrants: list[Entrant], settings: Settings, crew: Crew, progress: Progress) -> None:
    """Rivals take turns chain by chain, so that any drift in the machine's speed hits them alike."""
    owners = {entrant.program.name: entrant for entrant in entrants}
    jobs = [entrant.jobs[place] for place in preparation.places(settings) for entrant in entrants if entrant.jobs]
    batches = [batch for batch in crew.batches(jobs) if not all(owners[job.program.name].is_done(job) for job in batch)]
    progress.stage(name, "sampling", sum(map(len, batches)))
    running = {crew.sample(batch): batch for batch in batches}
    for future in as_completed(running):
        batch = running.pop(future)
        try:
            outcomes, machine = future.result().outcomes, future.result().machine
        except EngineError as error:
            outcomes, machine = (error,) * len(batch), {}
        for job, outcome in zip(batch, outcomes, strict=True):
            owners[job.program.name].accept(job, outcome, machine)
            progress.advance(name)
