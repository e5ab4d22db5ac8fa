"""Take any number of models from their definitions to one report."""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from workbench.density import DensityCheck
from workbench.engines import setup
from workbench.errors import InputError, WorkbenchError
from workbench.harness import preparation, provenance, publish
from workbench.harness.crew import Crew
from workbench.harness.progress import Progress
from workbench.harness.publish import Published
from workbench.harness.race import race
from workbench.harness.request import Request
from workbench.harness.targets import Sources
from workbench.model import Model
from workbench.store.codec import fingerprint
from workbench.store.folder import DiskFull, Folder, WritableFolder, writing
from workbench.store.results import lacks_draws, load_results, load_setup

_BAD_INPUT = "Its files or options were refused. Running it by itself says why."


@dataclass(frozen=True)
class Outcome:
    folder: Path
    published: dict[str, Published]
    errors: dict[str, WorkbenchError]
    """Why some models could not be run at all."""
    page: str = "index.html"

    @property
    def exit_status(self) -> int:
        if any(each.differs for each in self.published.values()):
            return 1
        statuses = [error.exit_status for error in self.errors.values()]
        return min(statuses, default=3 if any(each.failures for each in self.published.values()) else 0)


def run(sources: Sources, request: Request, out: Path, progress: Progress) -> Outcome:
    """Race the models, keeping whatever an earlier run left in `out` that still holds."""
    alone = len(sources) == 1
    if alone:  # bad input should leave no folder behind
        ((name, load),) = sources.items()
        model = request.narrow(load(), strict=True)
        sources = {name: lambda: model}
    if request.jobs and request.jobs > provenance.cores():
        progress.note(
            f"Running {provenance.cores()} chains at a time, not {request.jobs}: each needs a core to itself."
        )

    def run_model(name: str) -> Published | WorkbenchError:
        try:
            return _run_model(request.narrow(sources[name](), strict=False), request, folder, crew, progress)
        except WorkbenchError as error:
            if alone or isinstance(error, DiskFull):
                raise
            # A complaint about a file may quote its data, which must not reach a page that is sent to others.
            folder.list_models({name: _BAD_INPUT if isinstance(error, InputError) else str(error)})
            return error
        finally:
            progress.finish(name)

    with writing(out) as folder, _noting_stops(folder), _crew(request) as crew:
        folder.require_free([*publish.PAGES, "run.json", *sources])
        folder.list_models(dict.fromkeys(sources))
        outcomes = _several_at_once(run_model, list(sources), crew)
        published = {name: each for name, each in outcomes.items() if isinstance(each, Published)}
        _publish_all(folder, crew, progress, lambda name: published.get(name) or _still_current(folder, name))
    return Outcome(out, published, {name: each for name, each in outcomes.items() if isinstance(each, WorkbenchError)})


def report(out: Path, progress: Progress) -> Outcome:
    """Render a stored run again, from its draws alone."""
    Folder(out).models()
    with writing(out) as folder, Crew() as crew:
        crew.warm_up(publish.PUBLISHING_MODULES, crew.width)
        return Outcome(out, _publish_all(folder, crew, progress, lambda _: None), {})


def check(sources: Sources, request: Request, progress: Progress) -> dict[str, DensityCheck | WorkbenchError]:
    def check_model(name: str) -> DensityCheck | WorkbenchError:
        try:
            model = sources[name]()
            preparation.compile_all(model, crew, progress, meanwhile=preparation.CHECK_MODULES)
            progress.stage(name, "checking the densities")
            return preparation.finish_check(preparation.start_check(model, request.settings_for(model).seed, crew))
        except WorkbenchError as error:
            if len(sources) == 1:
                raise
            return error
        finally:
            progress.finish(name)

    with Crew(request.jobs) as crew:
        return _several_at_once(check_model, list(sources), crew)


def _crew(request: Request) -> Crew:
    if request.scheduler is None:
        return Crew(request.jobs)
    from workbench.harness.cluster import ClusterCrew

    return ClusterCrew(request.scheduler, request.jobs)


def _several_at_once[T](work: Callable[[str], T], names: list[str], crew: Crew) -> dict[str, T]:
    """A few models are in hand at a time, so that cores have work while one model waits on a single step."""
    with ThreadPoolExecutor(3 + crew.width // 8) as drivers:
        futures = {name: drivers.submit(work, name) for name in names}
        try:
            for future in as_completed(futures.values()):
                future.result()
        except BaseException:
            crew.stop()
            drivers.shutdown(cancel_futures=True)
            raise
    return {name: future.result() for name, future in futures.items()}


@contextlib.contextmanager
def _noting_stops(folder: WritableFolder) -> Iterator[None]:
    folder.note_stop()
    try:
        yield
    except KeyboardInterrupt:
        folder.note_stop("The run was interrupted. Repeat the command to finish it.")
        raise
    except DiskFull:
        folder.note_stop("The disk filled up. Make room and repeat the command to finish the run.")
        raise


def _run_model(model: Model, request: Request, folder: WritableFolder, crew: Crew, progress: Progress) -> Published:
    if not model.programs:
        raise InputError(f"{model.name} has none of the programs that --only names.")
    setup.install(model.programs, progress.note)
    replay = request.replays.get(model.name)
    settings = request.settings_for(model)
    stamp = fingerprint(provenance.code_hash(), sorted(crew.machines()), model, settings, request.only, replay)
    earlier = publish.cached(folder, model.name)
    if earlier and earlier.stamp == stamp and publish.is_whole(folder, model.name, earlier):
        return earlier
    publish.retract(folder, model.name)
    gather = race(model, request, folder, crew, progress)
    progress.stage(model.name, "analysing and drawing")
    return crew.in_turn(lambda: publish.publish_model(gather(), folder, crew, stamp))


def _still_current(folder: Folder, name: str) -> Published | None:
    """The part of a model that an earlier command left in this folder."""
    earlier = publish.cached(folder, name)
    return earlier if earlier and earlier.stamp and publish.is_whole(folder, name, earlier) else None


def _publish_all(
    folder: WritableFolder, crew: Crew, progress: Progress, at_hand: Callable[[str], Published | None]
) -> dict[str, Published]:
    """Write the pages for every model in the folder, rendering from the store those that are not at hand."""
    reasons = folder.models()

    def part(name: str) -> Published | str:
        try:
            if found := reasons[name] or at_hand(name):
                return found
            stored = load_setup(folder, name)
            if stored is None:
                return folder.why_unfinished()
            if lacks_draws(folder, stored):  # rendering again would replace the only results that are left
                if kept := publish.cached(folder, name):
                    progress.note(f"{name}: its draws are gone, so its part of the report stays as it was.")
                    return kept
                raise InputError(f"{folder.path} has no draws of {name}. `workbench reproduce` can draw them again.")
            progress.stage(name, "analysing and drawing")
            earlier = _still_current(folder, name)
            stamp = earlier.stamp if earlier else ""
            return crew.in_turn(lambda: publish.publish_model(load_results(folder, stored), folder, crew, stamp))
        finally:
            progress.finish(name)

    parts = _several_at_once(part, list(reasons), crew)
    published = {name: each for name, each in parts.items() if isinstance(each, Published)}
    missing = {name: each for name, each in parts.items() if isinstance(each, str)}
    publish.publish_pages(folder, [each.section for each in published.values()], missing, crew)
    return published
