"""`workbench run` and `workbench report`."""

import sys
from typing import TYPE_CHECKING, NoReturn

from typer import Exit

from workbench.cli import options as shared

if TYPE_CHECKING:
    from workbench.harness.session import Outcome


def run(
    targets: shared.Targets = None,
    everything: shared.Everything = False,
    tags: shared.Tags = None,
    out: shared.Out = None,
    seed: shared.Seed = None,
    replicates: shared.Replicates = None,
    chains: shared.Chains = None,
    target_ess: shared.TargetEss = None,
    time_limit: shared.TimeLimit = None,
    warmup: shared.Warmup = None,
    draws: shared.Draws = None,
    only: shared.Only = None,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    data: shared.DataFiles = None,
    maps: shared.Maps = None,
    monitor: shared.Monitors = None,
    inits: shared.Inits = None,
    padding: shared.Padding = None,
    dialect: shared.Dialect = None,
    array_order: shared.ArrayOrder = None,
) -> None:
    """Check the programs, sample them and write the report. Repeat a command to resume it."""
    request, options = shared.request(locals()), shared.loose_options(locals())

    from workbench.harness import session
    from workbench.harness.live import LiveProgress
    from workbench.harness.targets import default_folder, find

    try:
        with LiveProgress() as progress:
            sources = find(targets or (), everything, tags or (), options, progress)
            outcome = session.run(sources, request, out or default_folder(sources, request, options), progress)
    except KeyboardInterrupt:
        print("Interrupted. Finished chains are kept: repeat the command to go on.", file=sys.stderr)
        raise
    conclude(outcome)


def report(folder: shared.RunFolder) -> None:
    """Render a stored run again, with no engine."""
    from workbench.harness import session
    from workbench.harness.live import LiveProgress

    with LiveProgress() as progress:
        outcome = session.report(folder, progress)
    conclude(outcome)


def conclude(outcome: "Outcome", finding: str = "", *, differs: bool = False) -> NoReturn:
    """Print the findings, end with the report's path, and exit with the contract's status."""
    from rich.console import Console

    from workbench.report import terminal

    terminal.show([each.section for each in outcome.published.values()], Console())
    for name, error in outcome.errors.items():
        print(f"Error: {name}: {error}", file=sys.stderr)
    if finding:
        print(f"\n{finding}")
    print(f"\nReport: {outcome.folder / outcome.page}")
    raise Exit(1 if differs else outcome.exit_status)
