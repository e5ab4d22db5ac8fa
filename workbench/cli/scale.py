"""`workbench scale`."""

from typing import Annotated

from typer import Argument, Option

from workbench.cli import options as shared
from workbench.cli.run import conclude


def scale(
    target: Annotated[
        str, Argument(metavar="NAME", help="One of `workbench list --tag scalable`, or a manifest with [scale].")
    ],
    sizes: Annotated[
        list[int] | None, Option("--size", metavar="N", help="A size to run. Repeatable.  [default: the manifest's]")
    ] = None,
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
) -> None:
    """Plot speed and memory against the size of a model's data."""
    request = shared.request(locals())

    from workbench.harness.live import LiveProgress
    from workbench.harness.scale import sweep

    with LiveProgress() as progress:
        outcome, found = sweep(target, sizes or (), request, out, progress)
    conclude(outcome, "\n".join(found.findings))
