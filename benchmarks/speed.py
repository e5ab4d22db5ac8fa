"""Times every feature through the command line and the Python API, beside the plain script where there is one.

    python benchmarks/speed.py [PART ...] [--repeats 3] [--out DIR]

The parts are pair, diagnostics, growth, large, everyday, course and catalogue; all of them by default. Times are by the
wall clock, so run nothing else. The catalogue's run is kept in --out if that is given.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
from measure import Cost, api, cli, measure

from workbench import catalogue
from workbench.engines.stan import build, make, toolchain
from workbench.harness import provenance

HERE = Path(__file__).resolve().parent
SEEDS = catalogue.program_files("seeds")
SEEDS_DATA = catalogue.manifests()["seeds"].with_name("data.json")
WARMUP, DRAWS = 1000, 5000
ACTIVATE = 'for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script" >/dev/null; done; exec "$@"'

GROUPS_BUGS = """model {
  mu ~ dnorm(0, 0.01)
  for (j in 1:J) { effect[j] ~ dnorm(mu, 1) }
  for (i in 1:N) { y[i] ~ dnorm(effect[group[i]], 4) }
}"""
GROUPS_STAN = """data { int N; int J; array[N] int group; vector[N] y; }
parameters { real mu; vector[J] effect; }
model { mu ~ normal(0, 10); effect ~ normal(mu, 1); y ~ normal(effect[group], 0.5); }"""


def row(job: str, ours: object, baseline: object = "", ratio: object = "") -> None:
    print(f"| {job} | {ours} | {baseline} | {f'{ratio:.2f}' if isinstance(ratio, float) else ratio} |", flush=True)


def middle(costs: list[Cost]) -> Cost:
    return sorted(costs)[len(costs) // 2]


def typical(repeats: int, timed: Callable[[], Cost]) -> Cost:
    return middle([timed() for _ in range(repeats)])


def new(name: str = "out") -> Path:
    return Path(f"{name}-{uuid.uuid4().hex[:8]}").absolute()


def engine_seconds(folder: Path) -> float:
    """Pilots, set-up, warm-up and sampling, over every program of every model."""
    total = 0.0
    for model in json.loads((folder / "summary.json").read_text())["models"].values():
        for program in model["programs"].values():
            seconds = program["seconds"]
            replicate = sum(seconds[phase] or 0 for phase in ("setup", "warmup", "sampling"))
            total += seconds["pilot"] + model["settings"]["replicates"] * replicate
    return total


def unseen_seeds() -> tuple[Path, Path]:
    folder = new("pair")
    folder.mkdir()
    (folder / "my.stan").write_text(f"{SEEDS['stan/textbook'].read_text()}// {uuid.uuid4()}\n")
    return Path(shutil.copy(SEEDS["jags/textbook"], folder / "my.bug")), folder / "my.stan"


def pair(options: argparse.Namespace) -> None:
    """From a Stan program that was never compiled. The contestants take turns."""
    stock = make.stock()
    toolchain.set_up(stock)
    environment = os.environ | {
        "CONDA_PREFIX": str(stock.prefix),
        "PATH": f"{stock.prefix}/bin:{os.defpath}",
        "CMDSTAN": str(stock.cmdstan),
    }

    def on_stock(*arguments: object) -> Cost:
        return measure("bash", "-c", ACTIVATE, "stock", *arguments, env=environment)

    lengths = {"replicates": 1, "warmup": WARMUP, "draws": DRAWS}
    flags = [*(f"--{name}={value}" for name, value in lengths.items()), "--only=jags/my", "--only=stan/my"]
    keywords = {"data": str(SEEDS_DATA), "only": ["jags/my", "stan/my"], **lengths}
    contestants = {
        "plain": lambda b, s: on_stock(sys.executable, HERE / "plain.py", b, s, SEEDS_DATA, b.parent, WARMUP, DRAWS),
        "run": lambda b, s: cli("run", b, s, "--data", SEEDS_DATA, *flags, "--out", new()),
        "run()": lambda b, s: api(f"workbench.run('{b}', '{s}', out='{new()}', **{keywords})"),
        "compile": lambda b, s: on_stock("make", "-C", stock.cmdstan, s.with_suffix("")),
        "check": lambda b, s: cli("check", b, s, "--data", SEEDS_DATA),
        "check()": lambda b, s: api(f"workbench.check('{b}', '{s}', data='{SEEDS_DATA}')"),
    }
    rounds = [{name: go(*unseen_seeds()) for name, go in contestants.items()} for _ in range(options.repeats)]
    costs = {name: middle([each[name] for each in rounds]) for name in contestants}
    for ours, baseline in (("run", "plain"), ("run()", "plain"), ("check", "compile"), ("check()", "compile")):
        ratio = costs[baseline].seconds / costs[ours].seconds
        row(f"Never-compiled pair, `{ours}`", costs[ours], f"{baseline}: {costs[baseline]}", ratio)


def diagnostics(options: argparse.Namespace) -> None:
    """Both sides have their libraries imported already."""
    import arviz as az
    from scipy.signal import lfilter

    from workbench.analysis.survey import survey
    from workbench.harness.crew import Crew
    from workbench.harness.publish import PUBLISHING_MODULES

    draws = lfilter([1], [1, -0.5], np.random.default_rng(1).standard_normal((4, 1000, 10_000)), axis=1)
    with Crew() as crew:
        crew.warm_up(PUBLISHING_MODULES, crew.width)
        began = time.perf_counter()
        theirs = az.summary(az.from_dict({"posterior": {"x": draws}}), round_to="none")
        between = time.perf_counter()
        ours = survey({"p": [{"x": chain} for chain in draws]}, {"p": [1] * 4}, ["x"], [], crew.map)[0]["p"].table
        ended = time.perf_counter()
    tail = az.ess(az.from_dict({"posterior": {"x": draws}}), method="tail", prob=(0.05, 0.95))["x"].values
    columns = {"mean": "mean", "sd": "sd", "mcse_mean": "mcse_mean", "ess_bulk": "ess_bulk", "rhat": "r_hat"}
    gap = max(np.abs(getattr(ours, a) / theirs[b].to_numpy(float) - 1).max() for a, b in columns.items())
    gap = max(gap, np.abs(ours.ess_tail / tail - 1).max())
    job = f"Diagnostics for 10,000 quantities (values within {gap:.0e})"
    row(job, f"{ended - between:.2f} s", f"az.summary: {between - began:.2f} s", (between - began) / (ended - between))


def groups(quantities: int, observations: int, name: str = "groups") -> Path:
    """A manifest for a hierarchical model of this size, already compiled."""
    folder, rng = new(name), np.random.default_rng(quantities)
    folder.mkdir()
    group = np.arange(observations) % quantities
    y = rng.normal(rng.normal(1, 1, quantities)[group], 0.5).round(3)
    data = {"N": observations, "J": quantities, "group": (group + 1).tolist(), "y": y.tolist()}
    (folder / "data.json").write_text(json.dumps(data))
    (folder / "m.bug").write_text(GROUPS_BUGS)
    (folder / "m.stan").write_text(GROUPS_STAN)
    programs = '[programs."jags/m"]\nfile = "m.bug"\nglm = false\n[programs."stan/m"]\nfile = "m.stan"\n'
    (folder / "model.toml").write_text(f'data = ["data.json"]\n{programs}')
    build.build(GROUPS_STAN, "m.stan")
    return folder


def short_run(*models: Path, draws: int = 250, pause: float = 0.25) -> tuple[Cost, Path]:
    out = new()
    return cli("run", *models, "--replicates=1", "--warmup=150", f"--draws={draws}", "--out", out, pause=pause), out


def growth(options: argparse.Namespace) -> None:
    """Memory is set against the draws of one model, after what a run of almost no draws needs for its libraries.

    Each job runs twice, because looking at memory often enough to catch its peak slows the job.
    """

    def both(models: int, quantities: int, draws: int) -> tuple[Cost, int]:
        folders = [groups(quantities, 2 * quantities) for _ in range(models)]
        timed, out = short_run(*folders, draws=draws, pause=60)
        size = sum(path.stat().st_size for path in next(out.glob("*/draws")).glob("*.nc"))
        shutil.rmtree(out)
        watched, out = short_run(*folders, draws=draws, pause=0.02)
        shutil.rmtree(out)
        return replace(watched, seconds=timed.seconds), size

    floor, _ = both(1, 10, 250)
    row("A run of 10 quantities, the floor for memory", floor)
    costs = {}
    for job, shape, tenth in (
        ("1,000 quantities, 250 draws a chain", (1, 1000, 250), None),
        ("Ten times the quantities", (1, 10_000, 250), (1, 1000, 250)),
        ("Ten times the draws", (1, 1000, 2500), (1, 1000, 250)),
        ("Ten times the models", (10, 1000, 250), (1, 1000, 250)),
        ("Ten times the models, with ten times the draws", (10, 1000, 2500), (1, 1000, 2500)),
    ):
        costs[shape], size = cost, _ = both(*shape)
        extra = cost.memory - floor.memory
        memory = f"{extra / 1e6:.0f} MB over the floor, {extra / size:.1f} times a model's {size / 1e6:.0f} MB of draws"
        row(job, f"{cost}; {memory}", *((costs[tenth], cost.seconds / costs[tenth].seconds) if tenth else ()))


def large(options: argparse.Namespace) -> None:
    many, long = groups(1000, 5000), groups(20, 100_000)
    row("`check`, 1,000 parameters", cli("check", many))
    row("`check()`, 100,000 observations", api(f"assert workbench.check('{long}').density == 'same'"))
    row("`data`, 100,000 observations", cli("data", long / "data.json"))
    cost, out = short_run(long, draws=100)
    floor = engine_seconds(out) / provenance.cores()
    row("`run`, 100,000 observations", cost, f"engines: {floor:.1f} s", cost.seconds / floor)


def everyday(options: argparse.Namespace) -> None:
    cli("check", "seeds")
    out, replay = new(), new()
    cost = cli("run", "seeds", "--out", out)
    row("`run seeds`, compiled", cost, f"engines: {engine_seconds(out) / provenance.cores():.1f} s")
    for job, timed in {
        "`--help`": lambda: cli("--help"),
        "`list`": lambda: cli("list"),
        "`check seeds`": lambda: cli("check", "seeds"),
        "`run seeds` again": lambda: cli("run", "seeds", "--out", out),
        "`run()` again": lambda: api(f"workbench.run('seeds', out='{out}')"),
        "`report`, Seeds": lambda: cli("report", out),
        "`load()` and one program's draws": lambda: api(f"workbench.load('{out}').draws('jags/textbook')"),
    }.items():
        row(job, typical(options.repeats, timed))
    row("`reproduce`, Seeds", cli("reproduce", out, "--out", replay))
    row("`diff`, Seeds", cli("diff", out, replay))


def course(options: argparse.Namespace) -> None:
    cli("teach", "--out", new())
    row("`teach`, compiled", cli("teach", "--out", new()))


def whole_catalogue(options: argparse.Namespace) -> None:
    for name in catalogue.manifests():
        for path in catalogue.program_files(name).values():
            if path.suffix == ".stan":
                build.build(path.read_text(encoding="utf-8"), path.name)
    out = options.out or new()
    before = psutil.cpu_times()
    cost = cli("run", "--all", "--out", out, pause=3)
    after = psutil.cpu_times()
    engines = engine_seconds(out)
    floor = engines / provenance.cores()
    row("`run --all`, compiled", cost, f"engines: {floor:.0f} s", cost.seconds / floor)
    unused = sum(getattr(after, kind, 0) - getattr(before, kind, 0) for kind in ("idle", "iowait", "steal"))
    other = cost.seconds * provenance.cores() - engines - unused
    row("Its CPU seconds", f"{other:.0f} s of other work; {unused:.0f} s unused", f"engines: {engines:.0f} s")


PARTS = {part.__name__: part for part in (pair, diagnostics, growth, large, everyday, course)} | {
    "catalogue": whole_catalogue
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", choices=list(PARTS), metavar="PART")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--out", type=lambda text: Path(text).absolute())
    options = parser.parse_args()
    print("; ".join(f"{label}: {value}" for label, value in provenance.machine()[1].items()))
    print("\n| Job | Workbench | Baseline | Ratio |\n|---|---|---|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in options.parts or PARTS:
            PARTS[name](options)


if __name__ == "__main__":
    main()
