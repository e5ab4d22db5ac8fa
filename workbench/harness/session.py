"""Take any number of models from their definitions to one report."""

import contextlib
from collections.abc import Iterator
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
        outcomes = crew.drive(run_model, sources)
        published = {name: each for name, each in outcomes.items() if isinstance(each, Published)}
        publish.publish_all(
            folder, crew, progress, lambda name: published.get(name) or publish.still_current(folder, name)
        )
    return Outcome(out, published, {name: each for name, each in outcomes.items() if isinstance(each, WorkbenchError)})


def report(out: Path, progress: Progress) -> Outcome:
    """Render a stored run again, from its draws alone."""
    Folder(out).models()
    with writing(out) as folder, Crew() as crew:
        crew.warm_up(publish.PUBLISHING_MODULES, crew.width)
        return Outcome(out, publish.publish_all(folder, crew, progress, lambda _: None), {})


def check(sources: Sources, request: Request, progress: Progress) -> dict[str, DensityCheck | WorkbenchError]:
    def check_model(name: str) -> DensityCheck | WorkbenchError:
        try:
            model = sources[name]()
            return preparation.check(model, request.settings_for(model).seed, crew, progress)
        except WorkbenchError as error:
            if len(sources) == 1:
                raise
            return error
        finally:
            progress.finish(name)

    with Crew(request.jobs) as crew:
        return crew.drive(check_model, sources)


def _crew(request: Request) -> Crew:
    if request.scheduler is None:
        return Crew(request.jobs)
    from workbench.harness.cluster import ClusterCrew

    return ClusterCrew(request.scheduler, request.jobs)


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
    if earlier := publish.still_current(folder, model.name, stamp):
        return earlier
    publish.retract(folder, model.name)
    gather = race(model, request, folder, crew, progress)
    progress.stage(model.name, "analysing and drawing")
    return crew.in_turn(lambda: publish.publish_model(gather(), folder, crew, stamp))
