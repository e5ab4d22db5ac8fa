"""`workbench check`."""

import json
import sys

from typer import Exit

from workbench.cli import options as shared
from workbench.errors import WorkbenchError


def check(
    targets: shared.Targets = None,
    everything: shared.Everything = False,
    tags: shared.Tags = None,
    as_json: shared.Json = False,
    seed: shared.Seed = None,
    jobs: shared.Jobs = None,
    data: shared.DataFiles = None,
    maps: shared.Maps = None,
    monitor: shared.Monitors = None,
    inits: shared.Inits = None,
    padding: shared.Padding = None,
    dialect: shared.Dialect = None,
    array_order: shared.ArrayOrder = None,
) -> None:
    """Say whether the programs are the same model. It compares their densities, without a full run."""
    from rich.console import Console

    from workbench.harness import session
    from workbench.harness.live import LiveProgress
    from workbench.harness.targets import find
    from workbench.report import terminal
    from workbench.store.codec import encode

    request, options = shared.request(locals()), shared.loose_options(locals())
    with LiveProgress() as progress:
        sources = find(targets or (), everything, tags or (), options, progress)
        checks = session.check(sources, request, progress)

    printed: dict[str, dict[str, object]] = {}
    statuses = set()
    for name, found in checks.items():
        if isinstance(found, WorkbenchError):
            print(f"Error: {name}: {found}", file=sys.stderr)
            printed[name] = {"density": "undecided", "reason": str(found), "pairs": []}
            statuses.add(found.exit_status)
            continue
        printed[name] = {"density": found.verdict, "reason": found.reason, "pairs": encode(found.pairs)["value"]}
        statuses.add({"different": 1, "undecided": 3}.get(found.verdict or "", 0))
        if not as_json:
            terminal.show_check(name, found, Console())
    if as_json:
        print(json.dumps(printed, indent=2))
    raise Exit(min(statuses - {0}, default=0))
