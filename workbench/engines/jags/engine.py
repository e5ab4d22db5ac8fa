"""JAGS's side of the engine protocol."""

import math
import resource
import time
from collections.abc import Iterator

import numpy as np
import psutil
from pyjags.console import Console, DumpType

from workbench import bugs
from workbench.engines.jags import console as jags
from workbench.engines.jags.forward import with_data_drawn
from workbench.engines.jags.starts import prepare
from workbench.model import Array, Data, Program, element_labels
from workbench.runs import DIRECT, Job, Run, Timing

__all__ = ["prepare", "sample"]

_NEAR_END = 0.01
_UNADAPTED = "JAGS had not finished tuning its samplers when warm-up ended. A longer --warmup may make it faster."

_USUAL_SYNTAX = "data { n <- 2 }\nmodel { for (i in 1:n) { y[i, ] ~ d(-a * f(b[i]), (1 + c)) T(0, )\n g(x[i]) <- 0 } }"

# Done once in the worker, and not in each of its forks. The parser builds its lexers as it first needs them.
bugs.parse(_USUAL_SYNTAX, "")
jags.load_modules()


def sample(job: Job) -> Run:
    program, lengths, options = job.program, job.lengths, job.program.options
    if job.cpu_limit is not None:
        resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(job.cpu_limit), resource.getrlimit(resource.RLIMIT_CPU)[1]))
    jags.load_modules((*["glm"] * bool(options.glm), *options.modules), options.samplers_off)
    tree = bugs.parse(program.source, program.filename)
    runnable = with_data_drawn(program, tree, job.data_seed)
    with jags.explained(program):
        began = time.thread_time()  # under a CPU limit, the whole process's clock moves only in ticks
        console = jags.compiled(runnable)
        jags.set_start(console, job.start, job.seed)
        console.initialize()
        built = time.thread_time()
        console.update(lengths.warmup)
        adapted = not console.isAdapting() or console.checkAdaptation()
        console.adaptOff()
        warmed = time.thread_time()
        for name in job.monitor:
            console.setMonitor(program.variables[name], lengths.thin, "trace")
        console.update(lengths.draws * lengths.thin)
        sampled = time.thread_time()
        memory = _own_memory()
        traces = jags.from_jags(console.dumpMonitors("trace", False))
        state = jags.from_jags(console.dumpState(DumpType.DUMP_PARAMETERS, 1))
    return Run(
        replicate=job.replicate,
        chain=job.chain,
        seed=job.seed,
        timing=Timing(setup=built - began, warmup=warmed - built, sampling=sampled - warmed),
        draws={name: _by_draw(traces[program.variables[name]], tree, program.variables[name]) for name in job.monitor},
        samplers=_samplers(console, state, tree),
        warnings=(*[_UNADAPTED] * (not adapted), *_runaways(program, state | traces)),
        peak_memory=memory,
    )


def _runaways(program: Program, seen: Data) -> Iterator[str]:
    """A wide uniform prior stands in for an improper one only while the draws stay far from its ends."""
    for name, (low, high) in program.flat.items():
        if name in seen and ((seen[name] < _NEAR_END * low) | (seen[name] > _NEAR_END * high)).any():
            yield (
                f"{name} came near an end of the uniform prior that stands in for dflat(), so the posterior may be "
                "improper. Give it a proper prior."
            )


def _own_memory() -> int:
    """What this fork has written to, which leaves out the Python that it shares with its parent."""
    return psutil.Process().memory_full_info().uss


def _is_scalar(tree: bugs.Tree, name: str, shape: tuple[int, ...]) -> bool:
    """JAGS gives a scalar the shape of a vector of length 1."""
    return shape == (1,) and not any(relation.indices for relation in tree.defining(name))


def _by_draw(trace: Array, tree: bugs.Tree, name: str) -> Array:
    draws = np.moveaxis(trace[..., 0], -1, 0)  # from (*shape, draw, chain)
    return np.ascontiguousarray(draws[:, 0] if _is_scalar(tree, name, draws.shape[1:]) else draws)


def _samplers(console: Console, state: Data, tree: bugs.Tree) -> dict[str, str]:
    """Each node's sampler. A node with no data below it has none: JAGS draws it straight from its distribution."""
    samplers = {node: sampler for sampler, *nodes in console.dumpSamplers() for node in nodes}
    blocks = {node.partition("[")[0] for node in samplers if ":" in node or "[" not in node}
    for name, values in state.items():
        if name not in blocks:
            labels = element_labels(name, () if _is_scalar(tree, name, values.shape) else values.shape)
            for label, value in zip(labels, values.ravel(), strict=True):
                if not np.isnan(value):
                    samplers.setdefault(label, DIRECT)
    return samplers
