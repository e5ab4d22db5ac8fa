"""CmdStan and a C++ compiler, installed into the cache on first use."""

import os
import platform
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench import cache
from workbench.engines.stan import clang, make
from workbench.engines.stan.recipe import Notify, Recipe

__all__ = ["Notify", "Toolchain", "ensure", "installed", "set_up", "to_stderr"]


def to_stderr(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Toolchain:
    """An installed CmdStan and compiler."""

    cmdstan: Path
    description: dict[str, str]  # CmdStan, compiler and flags, fit to publish
    recipe: Recipe = field(repr=False)


def installed() -> Toolchain | None:
    """The toolchain in use, if it is ready. Installs nothing."""
    recipe = _choose()
    setup = cache.read(recipe.home)
    return None if setup is None else _toolchain(recipe, setup)


def ensure(notify: Notify = to_stderr) -> Toolchain:
    """The toolchain in use, installed first if need be."""
    return set_up(_choose(), notify)


def set_up(recipe: Recipe, notify: Notify = to_stderr) -> Toolchain:
    """The toolchain of one given recipe, installed first if need be."""
    setup = cache.once(
        recipe.home,
        lambda: dict(recipe.install(notify)),
        waiting=lambda: notify(f"Waiting for CmdStan, which is being installed into {recipe.home}"),
    )
    return _toolchain(recipe, setup)


def _toolchain(recipe: Recipe, setup: dict[str, Any]) -> Toolchain:
    return Toolchain(recipe.cmdstan, setup["description"], recipe)


def _choose() -> Recipe:
    default = clang.recipe() if (sys.platform, platform.machine()) == ("linux", "x86_64") else make.stock()
    named = Path(os.environ.get("CMDSTAN") or default.cmdstan).expanduser().absolute()
    return default if named == default.cmdstan else make.own(named)
