"""`workbench list`, `data` and `new`: the commands that deal in files and run no engine."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from workbench import catalogue
from workbench.cli import options as shared
from workbench.errors import InputError


def list_models(tags: shared.Tags = None, as_json: shared.Json = False) -> None:
    """Show the catalogue."""
    entries = catalogue.listing(tags or ())
    if as_json:
        print(json.dumps(entries, indent=2))
        return
    width = max(map(len, entries))
    for name, entry in entries.items():
        print(f"{name:{width}}  {entry['title']}  [{', '.join(entry['tags'])}]")


def data(
    files: Annotated[list[Path], Argument(metavar="FILE", help="The files that make up one data set.")],
    array_order: shared.ArrayOrder = None,
) -> None:
    """Print what data files hold, as one JSON object."""
    from workbench.inputs.data import read_data, to_json

    found = read_data(files, array_order)
    for note in found.notes:
        print(note, file=sys.stderr)
    print(to_json(found.values))


def new(
    programs: Annotated[
        list[str] | None, Argument(metavar="PROGRAM", help="BUGS and Stan files. With none, the manifest is blank.")
    ] = None,
    out: Annotated[Path, Option(metavar="PATH", help="The file to write, or its folder.")] = Path("model.toml"),
    data: shared.DataFiles = None,
    maps: shared.Maps = None,
    monitor: shared.Monitors = None,
    inits: shared.Inits = None,
    padding: shared.Padding = None,
    dialect: shared.Dialect = None,
    array_order: shared.ArrayOrder = None,
) -> None:
    """Write a model.toml that keeps your files and options together."""
    from workbench.inputs.targets import starter_manifest

    destination = out if out.suffix == ".toml" else out / "model.toml"
    options = shared.loose_options(locals())
    text = starter_manifest(programs or (), options, destination)
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with destination.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError as error:
        raise InputError(f"{error.filename} exists already. Move it, or choose another --out.") from None
    except OSError as error:
        raise InputError(f"Cannot write {destination}: {error.strerror}.") from None
    print(f"Wrote {destination}")
