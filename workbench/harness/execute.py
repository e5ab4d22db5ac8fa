"""Run chains on the machine that this code finds itself on: the user's own, or a cluster's worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from workbench import engines, workers
from workbench.engines import setup
from workbench.errors import EngineError
from workbench.harness import provenance
from workbench.runs import Job, Run

_WALL_CLOCK_SLACK = 10  # CPU time is what is limited; the clock only catches a chain that has stopped computing


@dataclass(frozen=True)
class Batch:
    outcomes: tuple[Run | EngineError, ...]
    machine: dict[str, str]


def run_batch(jobs: Sequence[Job], call: Callable[..., Any] | None = None) -> Batch:
    """Run jobs one after another, each in a process of its own."""
    call = call or workers.isolated
    setup.install([job.program for job in jobs], lambda _: None)
    key, machine = provenance.machine()
    outcomes: list[Run | EngineError] = []
    for job in jobs:
        try:
            if not setup.is_compiled(job.program):
                call(setup.compile_seconds, job.program)
            timeout = job.cpu_limit and _WALL_CLOCK_SLACK * job.cpu_limit + 60
            run = call(engines.sample, job, timeout=timeout, **engines.call_options(job.program.engine))
            outcomes.append(replace(run, machine=key, load=provenance.load()))
        except EngineError as error:
            outcomes.append(error)
    return Batch(tuple(outcomes), machine)
