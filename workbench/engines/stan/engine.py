"""Stan's side of the engine protocol."""

import contextlib
import functools
import logging
import re
import resource
import signal
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
from cmdstanpy import CmdStanModel

from workbench.engines.stan import io
from workbench.engines.stan.build import build
from workbench.engines.stan.starts import prepare
from workbench.runs import Job, Run, Timing
from workbench.workers import Overran

__all__ = ["prepare", "sample"]

_STATS = {
    "lp__": "lp",
    "accept_stat__": "acceptance_rate",
    "stepsize__": "step_size",
    "treedepth__": "tree_depth",
    "n_leapfrog__": "n_steps",
    "divergent__": "diverging",
    "energy__": "energy",
}
_MAX_TREEDEPTH = 10
_SIGNIFICANT_FIGURES = 10  # Stan's own 8 would coarsen a posterior that is narrow for its location


class _Model(CmdStanModel):
    exe_info = functools.cache(CmdStanModel.exe_info)  # or each chain starts Stan to ask


_model = functools.cache(_Model)


def sample(job: Job) -> Run:
    program, lengths, options = job.program, job.lengths, job.program.options
    logging.getLogger("cmdstanpy").disabled = True
    executable = build(program.source, program.filename).executable
    model = _model(exe_file=executable)
    max_treedepth = options.max_treedepth or _MAX_TREEDEPTH
    # cmdstanpy names a chain's files by the second alone, so each chain has a folder to itself.
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch), _watching(job.cpu_limit) as memory:
        folder = Path(scratch)
        data, start = io.write_json(folder / "data.json", program.data), io.write_json(folder / "start.json", job.start)
        setup = _setup_seconds(job, executable, folder)
        before = _children_cpu()
        try:
            fit = model.sample(
                data=data,
                inits=str(start),
                chains=1,
                seed=job.data_seed,  # `transformed data` draws from the seed alone, a chain from seed and id
                chain_ids=[job.seed],
                iter_warmup=lengths.warmup,
                iter_sampling=lengths.draws * lengths.thin,
                thin=lengths.thin,
                adapt_engaged=lengths.warmup > 0,
                adapt_delta=options.adapt_delta if lengths.warmup else None,
                max_treedepth=max_treedepth,
                metric=options.metric,
                sig_figs=_SIGNIFICANT_FIGURES,
                output_dir=folder,
                refresh=lengths.warmup + lengths.draws * lengths.thin,
                show_progress=False,
            )
        except (RuntimeError, ValueError) as error:
            console = "".join(path.read_text(errors="replace") for path in folder.glob("*stdout*"))
            found = re.search(r"retcodes=\[(-?\d+)", str(error))
            status = int(found[1]) if found else None
            raise Overran() if status == -signal.SIGXCPU else io.failure(program, console, status) from None
        output = Path(fit.csv_files[0])
        timing = _timing(output, setup, _children_cpu() - before)
        columns = io.read_csv(output, [*_STATS, *(program.variables[name] for name in job.monitor)])
    stats = {label: columns[column] for column, label in _STATS.items() if column in columns}
    if "tree_depth" in stats:  # a program without parameters runs no NUTS
        stats["diverging"] = stats["diverging"] > 0
        stats["reached_max_treedepth"] = stats["tree_depth"] >= max_treedepth
    empty = np.empty((lengths.draws, 0))
    return Run(
        replicate=job.replicate,
        chain=job.chain,
        seed=job.seed,
        timing=timing,
        draws={name: columns.get(program.variables[name], empty) for name in job.monitor},
        stats=stats,
        peak_memory=max(memory),
    )


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _setup_seconds(job: Job, executable: Path, folder: Path) -> float:
    """What it costs to start Stan and read the data, timed by a run of no iterations."""
    method = "sample num_warmup=0 num_samples=0 algorithm=fixed_param data file=data.json init=start.json"
    before = _children_cpu()
    io.execute(job.program, executable, f"{method} random seed={job.data_seed} output file=setup.csv".split(), folder)
    return _children_cpu() - before


def _timing(output: Path, setup: float, cpu: float) -> Timing:
    """Stan times its phases by the wall clock. Where they add up to more than their CPU time, that is shared out."""
    with output.open("rb") as file:
        file.seek(max(0, output.stat().st_size - 1000))
        footer = file.read().decode(errors="replace")
    seconds = {phase: float(value) for value, phase in re.findall(r"(\S+) seconds \((\S+)\)", footer)}
    warmup, sampling = (seconds[phase] + 0.0005 for phase in ("Warm-up", "Sampling"))  # Stan rounds down to 1 ms
    share = min(1.0, max(cpu - setup, cpu / 10) / (warmup + sampling))  # a costly set-up is also a noisy one
    return Timing(setup=setup, warmup=share * warmup, sampling=share * sampling)


@contextlib.contextmanager
def _watching(cpu_limit: float | None) -> Iterator[list[int]]:
    """Stop Stan at its limit, and sample its memory: the system's figure for a child includes the parent's."""
    seen, done, me = [0], threading.Event(), psutil.Process()

    def watch() -> None:
        pause, stan = 0.01, None
        while not done.wait(pause):
            with contextlib.suppress(psutil.Error):
                if not (stan and stan.is_running()):
                    stan = next((child for child in me.children() if "data" in child.cmdline()), None)
                if stan:
                    seen[0] = max(seen[0], stan.memory_info().rss)
                    if cpu_limit is not None and sum(stan.cpu_times()[:2]) >= cpu_limit:
                        stan.send_signal(signal.SIGXCPU)
            pause = min(2 * pause, 0.5)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield seen
    finally:
        done.set()
        watcher.join()
