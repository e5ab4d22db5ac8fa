"""The models that ship with the workbench: one folder each, holding `model.toml` and its data."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workbench.errors import InputError, did_you_mean

_HERE = Path(__file__).parent
PROGRAM_FOLDERS = {"jags": _HERE.parents[1] / "bugs_models", "stan": _HERE.parents[1] / "stan_models"}
_PATTERNS = {"jags": "*.bug", "stan": "*.stan"}


def manifests() -> dict[str, Path]:
    """Each model's manifest, by name."""
    return {path.parent.name: path for path in sorted(_HERE.glob("*/model.toml"))}


def program_files(folder: str) -> dict[str, Path]:
    """The programs kept under one folder name in both languages, by program name, textbook forms first."""
    return {
        f"{engine}/{path.stem}": path
        for engine, root in PROGRAM_FOLDERS.items()
        for path in sorted((root / folder).glob(_PATTERNS[engine]), key=lambda p: (p.stem != "textbook", p.stem))
    }


def listing(tags: Sequence[str] = ()) -> dict[str, dict[str, Any]]:
    """What each model is, read from its manifest alone; with `tags`, just the models that have them all."""
    entries = {}
    for name, path in manifests().items():
        manifest = tomllib.loads(path.read_text(encoding="utf-8"))
        programs = [*program_files(manifest.get("programs_from", name)), *manifest.get("programs", {})]
        entries[name] = {
            "title": manifest.get("title") or name,
            "tags": manifest.get("tags", []),
            "programs": sorted(dict.fromkeys(programs), key=lambda program: program.partition("/")[0]),
            "description": manifest.get("description", "").strip(),
            "credit": manifest.get("credit", "").strip(),
        }
    known = sorted({tag for entry in entries.values() for tag in entry["tags"]})
    for tag in tags:
        if tag not in known:
            raise InputError(
                f"No model has the tag '{tag}'.{did_you_mean(tag, known)} The tags are {', '.join(known)}."
            )
    chosen = {name: entry for name, entry in entries.items() if set(tags) <= set(entry["tags"])}
    if not chosen:
        raise InputError(f"No model has all of the tags {', '.join(tags)}.")
    return chosen
