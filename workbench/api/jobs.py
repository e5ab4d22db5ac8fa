"""The functions of the API."""

import functools
import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from workbench.api.views import Checked, Report
from workbench.errors import InputError, WorkbenchError, did_you_mean
from workbench.harness import replay, session
from workbench.harness.live import LiveProgress
from workbench.harness.progress import Progress
from workbench.harness.replay import Changes
from workbench.harness.request import Request
from workbench.harness.targets import Sources, default_folder, find
from workbench.inputs.resolve import LooseOptions
from workbench.inputs.targets import model_from_text
from workbench.store.codec import fingerprint


class Inputs(TypedDict, total=False):
    """What describes a model, beside its targets. Each means what the command line's option of that name means."""

    bugs: str
    """The text of a BUGS program, in place of targets."""
    stan: str
    """The text of a Stan program, in place of targets."""
    data: Any
    """A mapping of names to numbers and arrays (None or NaN for missing), a DataFrame, or one or more files."""
    map: Mapping[str, str]
    monitor: str | Sequence[str]
    inits: Any
    """A mapping for each chain, or one or more files."""
    padding: str | Sequence[str]
    dialect: Literal["jags", "winbugs"]
    array_order: Literal["row", "column"]


def run(
    *targets: str | Path,
    out: str | Path | None = None,
    seed: int | None = None,
    replicates: int | None = None,
    chains: int | None = None,
    target_ess: float | None = None,
    time_limit: float | None = None,
    warmup: int | None = None,
    draws: int | None = None,
    only: str | Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    **inputs: Unpack[Inputs],
) -> Report:
    """Check, sample and report, as `workbench run` does. Targets are catalogue names, manifests or program files.

    Programs that differ, and a program that fails, are findings in the report. Bad input raises `InputError`.
    """
    _refuse_unknown(inputs, run)
    request = Request(
        seed=seed,
        replicates=replicates,
        chains=chains,
        target_ess=target_ess,
        time_limit=time_limit,
        warmup=warmup,
        draws=draws,
        only=_several(only),
        jobs=jobs,
        scheduler=scheduler,
    )
    with LiveProgress() if progress else Progress() as shown:
        sources = _sources(targets, inputs, shown)
        folder = _path(out) if out else default_folder(sources, request, LooseOptions())
        if not out and inputs:  # what was given in memory has no name, so its contents tell it apart
            sources = {name: functools.cache(source) for name, source in sources.items()}
            folder = folder.with_name(f"{folder.name}-{fingerprint([source() for source in sources.values()])[:6]}")
        outcome = session.run(sources, request, folder, shown)
    for error in outcome.errors.values():
        raise error
    return Report(outcome.folder)


def check(
    *targets: str | Path,
    seed: int | None = None,
    jobs: int | None = None,
    progress: bool = True,
    **inputs: Unpack[Inputs],
) -> Checked:
    """Say whether the programs define the same density, as `workbench check` does."""
    _refuse_unknown(inputs, check)
    with LiveProgress() if progress else Progress() as shown:
        found = session.check(_sources(targets, inputs, shown), Request(seed=seed, jobs=jobs), shown)
    checks = {}
    for name, each in found.items():
        if isinstance(each, WorkbenchError):
            raise each
        checks[name] = each
    return Checked(checks)


def load(folder: str | Path) -> Report:
    """Open a stored run. Nothing in the folder is executed."""
    return Report(_path(folder))


def reproduce(
    folder: str | Path | Report,
    out: str | Path,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> Changes:
    """Replay a stored run into `out` and compare the two. Its programs are code: replay only what you trust."""
    with LiveProgress() if progress else Progress() as shown:
        return replay.reproduce(_path(folder), _path(out), Request(jobs=jobs, scheduler=scheduler), shown)[1]


def diff(first: str | Path | Report, second: str | Path | Report) -> Changes:
    """What changed between two stored runs. Nothing in either folder is executed."""
    return replay.diff(_path(first), _path(second))


def _path(folder: str | Path | Report) -> Path:
    """No shell has expanded a ~ in it."""
    return folder.folder if isinstance(folder, Report) else Path(os.path.expanduser(folder))  # noqa: PTH111


def _several(names: str | Sequence[str] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(() if names is None else names)


def _refuse_unknown(inputs: Inputs, function: Callable[..., object]) -> None:
    known = [*inspect.getfullargspec(function).kwonlyargs, *Inputs.__annotations__]
    for name in inputs:
        if name not in known:
            hint = did_you_mean(name, known) or f" It takes {', '.join(known)}."
            raise InputError(f"{function.__name__}() has no argument '{name}'.{hint}")


def _sources(targets: Sequence[str | Path], inputs: Inputs, progress: Progress) -> Sources:
    for target in targets:
        if not isinstance(target, str | os.PathLike):
            raise InputError("Each target is a name or a path. Pass a list of them as *targets, and data as data=.")
        if "\n" in str(target):
            raise InputError("Each target is a name or a path. Pass a program's text as bugs= or stan=.")
    texts = {"bugs": inputs.get("bugs"), "stan": inputs.get("stan")}
    for language, text in texts.items():
        if not (text is None or isinstance(text, os.PathLike) or (isinstance(text, str) and "{" in text)):
            raise InputError(f'{language}= takes a program\'s text. Name files first, as in run("my.bug", "my.stan").')
    options = LooseOptions(
        data=inputs.get("data", ()),
        map=inputs.get("map", {}),
        monitor=_several(inputs.get("monitor", ())),
        inits=inputs.get("inits", ()),
        padding=_several(inputs.get("padding", ())),
        dialect=inputs.get("dialect"),
        array_order=inputs.get("array_order"),
    )
    if bool(targets) == any(texts.values()):
        raise InputError("Give either targets (catalogue names, manifests or files), or text as bugs= and stan=.")
    if targets:
        return find(targets, False, (), options, progress)
    model = model_from_text(texts["bugs"], texts["stan"], options, notify=progress.note)
    return {model.name: lambda: model}
