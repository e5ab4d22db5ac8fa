"""The `workbench` command. Each command imports what it needs when it is called, so that the others start at once."""

import sys
from typing import Annotated

import typer

from workbench.cli import check, doctor, files, replay, run, scale, teach
from workbench.errors import WorkbenchError

app = typer.Typer(
    help="Run one Bayesian model in JAGS and in Stan: check that the programs are the same model, then race them.",
    epilog="\b\nFor example:\n"  # \b keeps the lines of a paragraph apart
    "  workbench run seeds\n"
    "  workbench check my.bug my.stan --data data.txt\n"
    "  workbench run --help\n\n"
    "Exit status: 0 nothing differs; 1 programs differ or posteriors disagree; 2 bad input; "
    "3 an engine failed, or check could not decide.",
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(run.run)
app.command()(check.check)
app.command()(run.report)
app.command()(replay.reproduce)
app.command()(replay.diff)
app.command()(scale.scale)
app.command()(teach.teach)
app.command("list")(files.list_models)
app.command()(files.data)
app.command()(files.new)
app.command()(doctor.doctor)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"workbench {version('bugs-stan-workbench')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    from workbench.workers import memory

    memory.keep_only_small_blocks()


def main() -> None:
    try:
        app(prog_name="workbench")
    except WorkbenchError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
