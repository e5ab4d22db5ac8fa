"""`workbench reproduce` and `workbench diff`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from workbench.cli import options as shared
from workbench.cli.run import conclude


def reproduce(
    folder: shared.RunFolder,
    out: Annotated[Path, Option(metavar="DIR2", help="The replay's folder.")],
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
) -> None:
    """Replay a stored run and say whether the draws are the same. Its programs are code: trust it as such."""
    from workbench.harness import replay
    from workbench.harness.live import LiveProgress
    from workbench.harness.request import Request

    with LiveProgress() as progress:
        outcome, found = replay.reproduce(folder, out, Request(jobs=jobs, scheduler=scheduler), progress)
    if found.identical:
        finding = "The replay's draws are identical to the original's, bit for bit."
        software = dict.fromkeys(change for model in found.models.values() for change in model.toolchain)
        conclude(outcome, "\n".join([finding, *(f"  {change}" for change in software)]))
    conclude(outcome, f"The replay's draws differ from the original's.\n{found}", differs=found.disagree)


def diff(first: shared.RunFolder, second: shared.LaterFolder, as_json: shared.Json = False) -> None:
    """Show what changed between two runs. It covers the set-up, the posteriors and ESS per second."""
    from workbench.harness import replay

    found = replay.diff(first, second)
    print(json.dumps(asdict(found), indent=2) if as_json else found)
    raise Exit(int(found.disagree))
