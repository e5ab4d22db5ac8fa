"""Turn results into the files of a report."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from workbench.errors import InputError
from workbench.harness.crew import Crew
from workbench.harness.progress import Progress
from workbench.report.section import MODEL_PAGE, OVERVIEW_FIGURES, Section, Texts
from workbench.runs import Results
from workbench.store import codec
from workbench.store.chains import Chains
from workbench.store.folder import PRIVATE, Folder, WritableFolder
from workbench.store.results import lacks_draws, load_records, load_results, load_setup

PAGES = ("index.html", "report.md", "summary.json", "models.csv", "programs.csv", "races.csv")
PUBLISHING_MODULES = ("workbench.analysis.estimators", "workbench.report.figures.chains")
"""What makes a worker's first statistic and first figure slow."""


@dataclass(frozen=True, kw_only=True)
class Published:
    """One model's part of a report, and what it means for the exit status."""

    section: Section
    differs: bool
    failures: tuple[str, ...]
    files: tuple[str, ...]
    stamp: str
    """A hash of everything that went into it; empty if the next run must do it again."""


def _cached_at(name: str) -> str:
    return f"{PRIVATE}/sections/{name}.json"


def publish_model(results: Results, folder: WritableFolder, crew: Crew, stamp: str = "") -> Published:
    from workbench import analysis
    from workbench.report.render import render_model

    comparison = analysis.compare(results, map=crew.map)
    section, texts, files = render_model(results, comparison, map=crew.map)
    for name, contents in files.items():
        folder.write(name, contents)
    if earlier := cached(folder, results.model.name):
        folder.remove(name for name in earlier.files if name not in files)
    failures = tuple(
        dict.fromkeys(f"{name}: {each.message}" for name, runs in results.programs.items() for each in runs.failures)
    )
    published = Published(
        section=section,
        differs=comparison.density == "different" or comparison.agreement == "disagree",
        failures=failures,
        files=tuple(files),
        stamp="" if failures else stamp,
    )
    _keep(folder, published, texts)
    return published


def _keep(folder: WritableFolder, published: Published, texts: Texts) -> None:
    folder.write_json(_cached_at(published.section.name), codec.encode(published) | {"texts": texts._asdict()})


def _texts(folder: Folder, name: str) -> Texts:
    return Texts(**folder.read_json(_cached_at(name))["texts"])


def cached(folder: Folder, name: str) -> Published | None:
    try:
        document = folder.read_json(_cached_at(name))
        return codec.decode(Published, document) if {*document["texts"]} == {*Texts._fields} else None
    except (InputError, ValueError, KeyError, TypeError):
        return None


def still_current(folder: Folder, name: str, stamp: str | None = None) -> Published | None:
    """The part of a model that an earlier command left here, if it is whole and has any stamp that is asked for."""
    earlier = cached(folder, name)
    if earlier and earlier.stamp and stamp in (None, earlier.stamp) and _is_whole(folder, name, earlier):
        return earlier
    return None


def _is_whole(folder: Folder, name: str, published: Published) -> bool:
    """Whether the model's draws and figures are all still there, and the draws untouched."""
    try:
        setup = load_setup(folder, name)
    except InputError:
        return False
    if setup is None or not all(folder.at(file).exists() for file in published.files):
        return False
    records = load_records(folder, setup)
    return all(each in records and Chains(folder, name, each).is_intact(records[each]) for each in setup.plan_keys)


def retract(folder: WritableFolder, name: str) -> None:
    """A model's results are about to change, so nothing may go on showing the old ones as current."""
    if (earlier := cached(folder, name)) and earlier.stamp:
        _keep(folder, replace(earlier, stamp=""), _texts(folder, name))
    folder.remove([*PAGES, *(f"{figure}.png" for figure in OVERVIEW_FIGURES), f"{name}/{MODEL_PAGE}"])


def publish_all(
    folder: WritableFolder, crew: Crew, progress: Progress, at_hand: Callable[[str], Published | None]
) -> dict[str, Published]:
    """Write the pages for every model in the folder, rendering from the store those that are not at hand."""
    from workbench.report.pages import assemble

    reasons = folder.models()

    def part(name: str) -> Published | str:
        try:
            if found := reasons[name] or at_hand(name):
                return found
            stored = load_setup(folder, name)
            if stored is None:
                return folder.why_unfinished()
            if lacks_draws(folder, stored):  # rendering again would replace the only results that are left
                if kept := cached(folder, name):
                    progress.note(f"{name}: its draws are gone, so its part of the report stays as it was.")
                    return kept
                raise InputError(f"{folder.path} has no draws of {name}. `workbench reproduce` can draw them again.")
            progress.stage(name, "analysing and drawing")
            earlier = still_current(folder, name)
            stamp = earlier.stamp if earlier else ""
            return crew.in_turn(lambda: publish_model(load_results(folder, stored), folder, crew, stamp))
        finally:
            progress.finish(name)

    parts = crew.drive(part, reasons)
    published = {name: each for name, each in parts.items() if isinstance(each, Published)}
    missing = {name: each for name, each in parts.items() if isinstance(each, str)}
    sections = [each.section for each in published.values()]
    for name, pieces in assemble(sections, partial(_texts, folder), missing, crew.map):
        with folder.opened(name) as file:
            file.writelines(pieces)
    return published
