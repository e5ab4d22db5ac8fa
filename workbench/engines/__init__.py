"""The two engines behind one protocol. Call these functions through `workers`, with `call_options`."""

import importlib
from collections.abc import Sequence
from typing import Any, Protocol, cast

from workbench.model import EngineName, Program
from workbench.runs import Job, Prepared, Run, StartHint


class Engine(Protocol):
    def prepare(self, program: Program, hints: Sequence[StartHint], data_seed: int) -> Prepared:
        """Complete each hint to a dispersed point from which the program can start."""

    def sample(self, job: Job) -> Run:
        """Run one chain, within its CPU limit."""


def module(engine: EngineName) -> str:
    """The module that implements an engine."""
    return f"{__name__}.{engine}.engine"


def call_options(engine: EngineName) -> dict[str, Any]:
    """JAGS runs inside its caller and leaves state there. Stan is a process of its own, and so needs no fork."""
    return {"preload": [module(engine)], "isolate": engine == "jags"}


def _engine(program: Program) -> Engine:
    return cast(Engine, importlib.import_module(module(program.engine)))


def prepare(program: Program, hints: Sequence[StartHint], data_seed: int) -> Prepared:
    return _engine(program).prepare(program, hints, data_seed)


def sample(job: Job) -> Run:
    return _engine(job.program).sample(job)
