"""Race one model on simulated data of growing size. Each size is a model of its own in one run's folder."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from workbench import catalogue, engines, workers
from workbench.analysis.scaling import Scaling, scaling
from workbench.errors import InputError
from workbench.harness import session
from workbench.harness.preparation import seed_for
from workbench.harness.progress import Progress
from workbench.harness.request import Request
from workbench.inputs.binding import build_model
from workbench.inputs.resolve import LooseOptions, locate, resolve
from workbench.inputs.text import read_text
from workbench.model import Data, Model, Program
from workbench.report.scaling import PAGE, scaling_files
from workbench.store.folder import writing
from workbench.store.results import load_setup

MAX_SWEEP_SIZE = 1_000_000


def sweep(
    target: str | Path, sizes: Sequence[int], request: Request, out: Path | None, progress: Progress
) -> tuple[session.Outcome, Scaling]:
    (recipe,) = resolve([target], LooseOptions())
    table = recipe.manifest.scale
    if table is None:
        able = ", ".join(catalogue.listing(["scalable"]))
        raise InputError(f"{recipe.name} has no [scale] table in its manifest. In the catalogue, these do: {able}.")
    sizes = sorted(set(sizes or table.sizes))
    if len(sizes) < 2 or not 1 <= sizes[0] <= sizes[-1] <= MAX_SWEEP_SIZE:
        raise InputError(f"A sweep needs at least two sizes, each from 1 to {MAX_SWEEP_SIZE:,}.")
    original = request.narrow(build_model(recipe, progress.note), strict=True)
    if table.size not in original.data:
        raise InputError(f"[scale] sweeps '{table.size}', which is not in the data of {recipe.name}.")
    path = locate(target).parent / table.simulator
    text = read_text(path)

    def at_size(size: int) -> Model:
        given = original.data | {table.size: np.array(float(size))}
        simulator = Program(
            name="jags/simulator", engine="jags", filename=path.name, source=text, original=text, data=given
        )
        seed = seed_for(request.settings_for(original).seed, recipe.name, "simulation", size)
        drawn = workers.isolated(_simulate, simulator, seed, **engines.call_options("jags"))
        data = {name: drawn.get(name, values) for name, values in given.items()}
        (resized,) = resolve([target], LooseOptions(data=data, monitor=table.quantities))
        return replace(
            build_model(resized, lambda _: None),
            name=f"{recipe.name}-{size}",
            title=f"{original.title}, {table.size} = {size:,}",
            description="",
            credit=f"Simulated by {path.name} with seed {seed}.",
            plots=(),
            outputs=(),
            settings=original.settings | table.settings.model_dump(exclude_none=True),
        )

    names = {f"{recipe.name}-{size}": size for size in sizes}
    sources = {name: partial(at_size, size) for name, size in names.items()}
    out = out or request.default_folder(f"{recipe.name}-scale")
    outcome = session.run(sources, request, out, progress)
    found = scaling(table.size, {names[name]: each.section.summary for name, each in outcome.published.items()})
    with writing(out) as folder:
        setups = [load_setup(folder, name) for name in outcome.published]
        programs = {program.name: program for setup in setups if setup for program in setup.model.programs}
        for name, contents in scaling_files(original.title, programs.values(), found).items():
            folder.write(name, contents)
    return replace(outcome, page=PAGE), found


def _simulate(simulator: Program, seed: int) -> Data:
    from workbench.engines.jags.forward import simulate

    return simulate(simulator, seed)
