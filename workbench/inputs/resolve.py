"""Works out what each target is, and turns it and the caller's options into a recipe. Reads no program and no data."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from workbench import catalogue
from workbench.bugs import Dialect
from workbench.errors import InputError, did_you_mean
from workbench.inputs.data import ArrayOrder
from workbench.inputs.manifest import MAX_NAME_LENGTH, BandTable, Manifest, first_mistake, read_manifest, safe_name
from workbench.inputs.recipe import Recipe

_DATA_SUFFIXES = {".json", ".csv", ".tsv", ".rdata", ".rda", ".rds"}


@dataclass(frozen=True, kw_only=True)
class LooseOptions:
    """What a manifest would say, for programs that have none."""

    data: Any = ()
    """Files, or a mapping or DataFrame."""
    map: Mapping[str, str] = field(default_factory=dict)
    """The BUGS name -> the Stan name, for data and quantities."""
    monitor: Sequence[str] = ()
    inits: Any = ()
    """Files, or a mapping for each chain."""
    dialect: Dialect | None = None
    array_order: ArrayOrder | None = None
    padding: Sequence[str] = ()
    """Data whose NA Stan never reads, each as `NAME` or `NAME=FILLER`."""

    def given(self) -> list[str]:
        values = {option.name: getattr(self, option.name) for option in fields(self)}
        return [k for k, v in values.items() if v is not None and (not isinstance(v, Sequence | Mapping) or len(v))]


def resolve(targets: Sequence[str | Path], options: LooseOptions) -> list[Recipe]:
    """One recipe for each model, in the order of the targets."""
    if isinstance(targets, str | Path):
        targets = [targets]
    if not targets:
        raise InputError("Name a model: a catalogue name, a model.toml, or program files.")
    paths = [locate(target) for target in targets]
    loose = [path for path in paths if not is_manifest(path)]
    recipes = []
    for path in paths:
        if path not in loose:
            recipe = _from_manifest(path)
            own = LooseOptions(monitor=options.monitor) if loose else options
            recipes.append(_adjusted(recipe, path, own, alone=len(paths) == 1))
        elif path is loose[0]:
            recipes.append(from_programs(safe_name(path.stem), _name_programs(loose), options))
    _refuse_twins(
        [recipe.name for recipe in recipes], "Two targets are", "Give one of them another name in a manifest."
    )
    return recipes


def from_programs(name: str, programs: Mapping[str, Path | str], options: LooseOptions) -> Recipe:
    engines = {program.partition("/")[0] for program in programs}
    if options.dialect and "jags" not in engines:
        raise InputError("--dialect describes a BUGS program, and none was given.")
    if options.array_order and "jags" not in engines and not (_files(options.data) or _files(options.inits)):
        raise InputError("--array-order describes data files, and none was given.")
    manifest = _validated(
        name=name,
        map=dict(options.map) if isinstance(options.map, Mapping) else options.map or {},
        dialect=options.dialect,
        array_order=options.array_order,
        padding=_several(options.padding),
        programs={program: {} for program in programs},
    )
    return _with_values(Recipe(name=name, manifest=manifest, programs=_bugs_first(programs)), options)


def is_manifest(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def locate(target: str | Path) -> Path:
    """The manifest or the program that a target names. A catalogue name comes before a file or folder of that name."""
    entries = catalogue.manifests()
    if isinstance(target, str) and target in entries:
        return entries[target]
    path = Path(os.path.expanduser(target))  # noqa: PTH111
    if target and os.path.isdir(path):  # noqa: PTH112 (unlike Path's, these tests never raise)
        if not os.path.isfile(path / "model.toml"):  # noqa: PTH113
            raise InputError(f"The folder {target} holds no model.toml. Name the programs in it instead.")
        return path / "model.toml"
    if target and os.path.exists(path):  # noqa: PTH110
        if path.suffix.lower() in _DATA_SUFFIXES:
            raise InputError(f"{target} is data, not a program. Give each data file its own --data.")
        return path
    if path.suffix or len(path.parts) > 1:
        beside = [str(path.parent / name) for name in _names_in(path.parent)]
        raise InputError(f"{target} does not exist.{did_you_mean(str(path), beside)}")
    hint = did_you_mean(str(target).lower(), [*entries, *_names_in(Path())]) or " `workbench list` shows the catalogue."
    raise InputError(f"'{target}' is neither a catalogue model nor a file.{hint}")


def _names_in(folder: Path) -> list[str]:
    try:
        return [path.name for path in folder.iterdir()]
    except (OSError, ValueError):
        return []


def _name_programs(files: Sequence[Path]) -> dict[str, Path]:
    programs: dict[str, Path] = {}
    for file in files:
        if any(file.samefile(other) for other in programs.values()):
            raise InputError(f"{file} is named twice.")
        engine = "stan" if file.suffix.lower() == ".stan" else "jags"
        stem = variant = safe_name(file.stem)
        copies = 1
        while f"{engine}/{variant}".casefold() in map(str.casefold, programs):
            copies += 1
            variant = f"{stem[: MAX_NAME_LENGTH - 4]}-{copies}"
        programs[f"{engine}/{variant}"] = file
    return programs


def _catalogue_name(path: Path) -> str | None:
    name = path.resolve().parent.name
    entry = catalogue.manifests().get(name)
    return name if entry and entry.samefile(path) else None


def _from_manifest(path: Path) -> Recipe:
    manifest = read_manifest(path)
    programs: dict[str, Path] = {}
    folders = dict.fromkeys(catalogue.PROGRAM_FOLDERS, path.parent)
    if entry := _catalogue_name(path):
        shelf = manifest.programs_from or entry
        programs = catalogue.program_files(shelf)
        folders = {engine: root / shelf for engine, root in catalogue.PROGRAM_FOLDERS.items()}
    elif manifest.programs_from:
        raise InputError(f"{path}: programs_from is for catalogue entries. Give each program a table with its file.")
    for name, table in manifest.programs.items():
        if table.file:
            programs[name] = folders[name.partition("/")[0]] / table.file
        elif name not in programs:
            raise InputError(f'{path}: [programs."{name}"] needs file = "...".{did_you_mean(name, list(programs))}')
    if not programs:
        raise InputError(f'{path} names no program. Add a table such as [programs."jags/my"] with file = "my.bug".')
    _refuse_twins(list(programs), f"{path}: two programs are", "Rename one of them.")
    if all(name in manifest.programs and manifest.programs[name].changes_model for name in programs):
        raise InputError(f"{path}: every program has changes_model, so none is left to define the model.")
    return Recipe(
        name=manifest.name
        or safe_name(path.absolute().parent.resolve().name if path.name == "model.toml" else path.stem),
        manifest=manifest,
        programs=_bugs_first(programs),
        data_files=tuple(path.parent / file for file in manifest.data),
        inits_files=tuple(path.parent / file for file in manifest.inits),
    )


def _adjusted(recipe: Recipe, path: Path, options: LooseOptions, *, alone: bool) -> Recipe:
    """A manifest's recipe with the options that can apply to it. The others are refused."""
    given = options.given()
    for option in given:
        flag = "--" + option.replace("_", "-")
        needs = {"array_order": {"data", "inits"}, "padding": {"data"}}.get(option, {option})
        if option in ("map", "dialect") or not needs & set(given):
            remedy = "is a catalogue model" if _catalogue_name(path) else f"has a manifest: set {option} in {path}"
            raise InputError(f"{flag} is for loose files, and {recipe.name} {remedy}.")
        if option != "monitor" and not alone:
            raise InputError(f"{flag} can apply to only one model, and several were named.")
    manifest = recipe.manifest
    checked = _validated(array_order=options.array_order, padding=_several(options.padding))
    changes: dict[str, Any] = {
        "array_order": checked.array_order or manifest.array_order,
        "padding": manifest.padding + checked.padding,
    }
    if "data" in given:
        # The known answers and the credit are of the old data. Nor has the user asked a catalogue entry to plot theirs.
        hidden = dict.fromkeys(["truth", "observed", "observed_x"] if _catalogue_name(path) else [])
        plots = [plot.model_copy(update=hidden) if isinstance(plot, BandTable) else plot for plot in manifest.plots]
        changes |= {"reference": [], "credit": "", "plots": plots, "array_order": checked.array_order}
    return _with_values(
        replace(recipe, manifest=manifest.model_copy(update=changes), replaced_data="data" in given), options
    )


def _with_values(recipe: Recipe, options: LooseOptions) -> Recipe:
    given = options.given()
    if "data" in given:
        files = _files(options.data)
        recipe = replace(recipe, data_files=files, data=None if files else options.data)
    if "inits" in given:
        files = _files(options.inits)
        chains = [] if files else _several(options.inits)
        if not all(isinstance(chain, Mapping) for chain in chains):
            raise InputError("inits must be files, or a dict for each chain.")
        recipe = replace(recipe, inits_files=files, inits=chains)
    return replace(recipe, monitor=tuple(map(str, _several(options.monitor))))


def _several(value: Any) -> list[Any]:
    """One thing where a list of them is expected is a list of one."""
    if value is None:
        return []
    return list(value) if isinstance(value, Sequence | set) and not isinstance(value, str) else [value]


def _files(value: Any) -> tuple[Path, ...]:
    """The paths in an option that holds either paths or values."""
    items = _several(value)
    if not all(isinstance(item, str | os.PathLike) for item in items):
        return ()
    return tuple(Path(os.path.expanduser(item)) for item in items)  # noqa: PTH111


def _validated(**keys: Any) -> Manifest:
    try:
        return Manifest.model_validate(keys)
    except ValidationError as error:
        raise InputError(first_mistake(error)[1]) from None


def _bugs_first(programs: Mapping[str, Path | str]) -> dict[str, Path | str]:
    return dict(sorted(programs.items(), key=lambda item: item[0].startswith("stan/")))


def _refuse_twins(names: Sequence[str], subject: str, advice: str) -> None:
    """Names that differ only in case are one file's name on macOS."""
    folded = [name.casefold() for name in names]
    for position, name in enumerate(names):
        if name.casefold() in folded[:position]:
            raise InputError(f"{subject} named '{name}'. {advice}")
