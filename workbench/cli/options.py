"""The arguments and options that several commands share."""

import os
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from workbench.errors import InputError

if TYPE_CHECKING:
    from workbench.harness.request import Request
    from workbench.inputs.resolve import LooseOptions


def _run_folder(path: Path) -> Path:
    """Points from what is easily typed in place of a run's folder, its model's name or its page, to the folder."""
    meant = path.parent if os.path.isfile(path) else Path("reports", path)  # noqa: PTH113 (Path's tests can raise)
    if not os.path.isdir(path) and os.path.isfile(meant / "index.html"):  # noqa: PTH112, PTH113
        raise InputError(f"{path} is not a run's folder. Did you mean '{meant}'?")
    return path


RunFolder = Annotated[Path, Argument(metavar="DIR", callback=_run_folder, help="A run's folder, as in reports/seeds.")]
LaterFolder = Annotated[Path, Argument(metavar="DIR2", callback=_run_folder, help="A later run's folder.")]
Targets = Annotated[
    list[str] | None,
    Argument(metavar="TARGET", help="Catalogue names, model.toml files, or loose programs (my.bug my.stan)."),
]
Everything = Annotated[bool, Option("--all", help="Every model in the catalogue.")]
Tags = Annotated[
    list[str] | None, Option("--tag", metavar="TAG", help="The catalogue's models with this tag. Repeat to narrow.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="The run's folder.  [default: under reports/]")]
Replicates = Annotated[int | None, Option(metavar="N", help="Independent repeats of the race.  [default: 5]")]
Chains = Annotated[int | None, Option(metavar="N", help="Chains in each replicate.  [default: 4]")]
TargetEss = Annotated[float | None, Option(metavar="ESS", help="The smallest ESS to aim for.  [default: 1000]")]
TimeLimit = Annotated[float | None, Option(metavar="SECONDS", help="CPU time to plan for one chain.  [default: 60]")]
Warmup = Annotated[int | None, Option(metavar="N", help="Fix each chain's warm-up iterations.")]
Draws = Annotated[int | None, Option(metavar="N", help="Fix each chain's draws, with no pilot.")]
Only = Annotated[list[str] | None, Option(metavar="PROGRAM", help="Run just this, such as jags/textbook. Repeatable.")]
Seed = Annotated[int | None, Option(metavar="N", help="The master seed.  [default: 1]")]
Jobs = Annotated[int | None, Option(metavar="N", help="Processes at once.  [default: the physical cores]")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run the chains on this Dask scheduler's workers.")]

DataFiles = Annotated[list[Path] | None, Option("--data", metavar="FILE", help="A data file. Repeat for several.")]
Maps = Annotated[
    list[str] | None, Option("--map", metavar="BUGS=STAN", help="Two names for one datum or quantity. Repeatable.")
]
Monitors = Annotated[
    list[str] | None,
    Option("--monitor", metavar="NAME", help="A quantity to compare. Repeatable.  [default: all that are shared]"),
]
Inits = Annotated[list[Path] | None, Option("--inits", metavar="FILE", help="Initial values. Repeatable.")]
Padding = Annotated[
    list[str] | None, Option("--padding", metavar="NAME[=FILLER]", help="Data whose NA Stan never reads. Repeatable.")
]
Dialect = Annotated[
    Literal["jags", "winbugs"] | None,
    Option(case_sensitive=False, help="How to read BUGS text that means different things in the two."),
]
ArrayOrder = Annotated[Literal["row", "column"] | None, Option(help="How to fill arrays whose file leaves it open.")]


def request(arguments: dict[str, Any]) -> "Request":
    """From those of a command's arguments that are named as its fields."""
    from workbench.harness.request import Request

    given = {each.name: arguments[each.name] for each in fields(Request) if each.name in arguments}
    given["only"] = tuple(given.get("only") or ())
    return Request(**given)


def loose_options(arguments: dict[str, Any]) -> "LooseOptions":
    """From a command's arguments."""
    from workbench.inputs.resolve import LooseOptions

    names: dict[str, str] = {}
    for pair in arguments["maps"] or ():
        bugs, _, stan = (part.strip() for part in pair.partition("="))
        if not bugs or not stan:
            raise InputError(f"--map takes BUGS_NAME=STAN_NAME, not '{pair}'.")
        if names.setdefault(bugs, stan) != stan:
            raise InputError(f"--map gives '{bugs}' two Stan names: '{names[bugs]}' and '{stan}'.")
    return LooseOptions(
        map=names,
        dialect=arguments["dialect"],
        array_order=arguments["array_order"],
        **{name: tuple(arguments[name] or ()) for name in ("data", "monitor", "inits", "padding")},
    )
