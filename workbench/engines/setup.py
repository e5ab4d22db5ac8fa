"""What each engine needs before it can run, and which versions those are. Light to import."""

import functools
from collections.abc import Callable, Iterable
from importlib import metadata

from workbench import cache, workers
from workbench.engines.stan import build, toolchain
from workbench.model import Program

version = functools.cache(metadata.version)


def install(programs: Iterable[Program], notify: Callable[[str], None]) -> None:
    """Fetch whatever these programs need and this machine lacks."""
    if any(program.engine == "stan" for program in programs):
        toolchain.ensure(notify)


def is_compiled(program: Program) -> bool:
    return program.engine != "stan" or build.is_built(program.source)


def compile_seconds(program: Program) -> float:
    """Compile a program unless that has been done, and return the CPU seconds that it took."""
    if program.engine != "stan":
        return 0.0
    return build.build(program.source, program.filename, lambda _: None).seconds


def versions() -> dict[str, str]:
    """The engines that are installed, by label."""
    chain = toolchain.installed()
    pyjags = version("pyjags")
    jags = cache.once(cache.folder() / "jags" / pyjags, lambda: {"JAGS": workers.isolated(_jags_version)})
    return {**jags, "pyjags": pyjags, **(chain.description if chain else {}), "cmdstanpy": version("cmdstanpy")}


def _jags_version() -> str:
    from workbench.engines.jags.console import Console

    return Console.version()
