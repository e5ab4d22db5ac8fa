"""`workbench teach`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.cli import options as shared


def teach(
    out: Annotated[Path, Option(metavar="DIR", help="The course's folder.")] = Path("reports/course"),
    jobs: shared.Jobs = None,
) -> None:
    """Build a short course on the samplers. Its pages need no server and no network."""
    from workbench.harness.live import LiveProgress
    from workbench.teaching.course import build

    with LiveProgress() as progress:
        first_page = build(out, progress, jobs)
    print(f"Course: {first_page}")
