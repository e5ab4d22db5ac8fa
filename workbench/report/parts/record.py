"""What was run, on what data and on what machine. It describes the data and shows none of it."""

import numpy as np

from workbench.model import Array, data_hash
from workbench.report.blocks import Block, Bullets, Fold, Heading, Row, Table, Text
from workbench.report.parts.subject import Subject
from workbench.report.words import number
from workbench.wording import count, listing


def blocks(subject: Subject) -> list[Block]:
    results = subject.results
    model, settings = results.model, results.settings
    result: list[Block] = [Heading("Data and set-up")]
    if model.credit:
        result.append(Text(model.credit, lead="Credit."))
    if model.data:
        shapes = listing([_shape(name, values) for name, values in model.data.items()], 60)
        result.append(Text(f"{shapes}. SHA-256: {data_hash(model.data)}", lead="Shapes of the data."))
    result.append(Bullets([Text(note) for note in model.notes]))
    plan = f"{count(settings.replicates, 'replicate')} of {count(settings.chains, 'chain')}, from seed {settings.seed}."
    if settings.warmup is None or settings.draws is None:
        plan += f" A pilot sized each program's run for an ESS of {number(settings.target_ess)} in each replicate"
        plan += f", within {settings.time_limit:g} CPU seconds a chain." if settings.time_limit else "."
    plan += " chains.csv has each chain's own seed and times."
    lengths: list[Row] = [
        [
            subject.name_cell(name),
            f"{len(runs.runs):,} of {settings.replicates * settings.chains:,}",
            f"{runs.lengths.warmup:,}",
            f"{runs.lengths.draws:,}",
            f"{runs.lengths.thin:,}",
            number(runs.pilot_seconds, 2),
            number(max((run.peak_memory for run in runs.runs), default=np.nan) / 1e6),
        ]
        for name, runs in results.programs.items()
        if runs.lengths
    ]
    result += [
        Text(plan, lead="Plan."),
        Table(["Program", "Chains", "Warm-up", "Draws a chain", "Thinning", "Pilot, s", "Peak MB"], lengths, "lrrrrrr"),
        Bullets([Text(note, lead=f"{name}.") for name, runs in results.programs.items() for note in runs.notes]),
    ]
    chains = [run for runs in results.programs.values() for run in runs.runs]
    for i, (key, machine) in enumerate(results.machines.items(), 1):
        rows = [[label, value] for label, value in machine.items()]
        if loads := [run.load for run in chains if run.machine == key]:
            rows.append(["Load per core", f"at most {max(loads):.2f} over {count(len(loads), 'chain')}"])
        title = f"Machine {i} and its versions" if len(results.machines) > 1 else "Machine and versions"
        result.append(Fold(title, [Table([], rows, "lw")], open=len(results.machines) == 1))
    return result


def _shape(name: str, values: Array) -> str:
    size = " × ".join(f"{length:,}" for length in values.shape) or "scalar"
    missing = np.count_nonzero(np.isnan(values))
    return f"{name} ({size}, {missing:,} missing)" if missing else f"{name} ({size})"
