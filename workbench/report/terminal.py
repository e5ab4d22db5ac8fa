"""The answer in a terminal. Everything is printed as rich's `Text`, so that nothing is read as markup."""

import re
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from workbench.analysis.comparison import Interval
from workbench.density import DensityCheck
from workbench.report import overview
from workbench.report.blocks import Cell
from workbench.report.cells import TONES, converged_cell, name_cell, rate_cell
from workbench.report.parts import convergence, density
from workbench.report.section import Entry, Section
from workbench.report.style import ENGINE_COLOURS
from workbench.report.words import MISSING, rhat, whole

_STYLES = {"good": "green", "bad": "bold red", "unsure": "yellow", "muted": "dim", **ENGINE_COLOURS}
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(sections: Sequence[Section], console: Console) -> None:
    """One model in full, or several as one row each with whatever went wrong."""
    if len(sections) == 1:
        _show_model(sections[0], console)
    elif sections:
        header = ("Model", "Same?", "Converged", "Agree?", "Textbook", "Best")
        rows = [[Cell(cell.text, cell.tone) for cell in overview.row(section)] for section in sections]
        console.print(_table(header, rows, "llllll"))
        for section in sections:
            if section.findings:
                console.print(_text(section.name, "bold"))
                _paragraphs(section.findings, console)
        console.print(_text(overview.answer(sections)))


def show_check(name: str, check: DensityCheck, console: Console) -> None:
    verdict = _text(check.verdict or "nothing to compare", _STYLES[TONES[check.verdict]])
    console.print(Text.assemble(_text(f"{name}: ", "bold"), verdict))
    lines = [_text(check.reason)]
    for pair in check.pairs if len(check.pairs) > 1 else ():
        lines.append(Text.assemble(_text(f"{pair.first} and {pair.second}: "), _cell(density.verdict_cell(pair))))
        if pair.verdict == "undecided" and pair.reason not in check.reason:
            lines[-1].append(_text(f". {pair.reason}"))
    console.print(Padding.indent(Text("\n").join(lines), 2))
    console.print()
    _paragraphs(density.findings(check, said=check.reason), console)


def _show_model(section: Section, console: Console) -> None:
    programs = section.summary["programs"]
    console.print(_text(section.title, "bold"))
    rows = [_program_row(name, program) for name, program in programs.items()]
    console.print(_table(("Program", "Converged", "R-hat", "Min ESS", "ESS per second"), rows, "llrrl"))
    warnings = [
        "\n".join(f"{name}: {warning['message']}" for name, warning in group) + (advice and f"\nWhat to do: {advice}")
        for advice, group in convergence.by_advice(section.summary).items()
    ]
    _paragraphs([*section.findings, *warnings], console)
    console.print(_text(section.answer, "bold"))


def _program_row(name: str, program: Entry) -> list[Cell]:
    rate = program["ess_per_second"]
    return [
        name_cell(name, program["engine"], program["changes_model"]),
        converged_cell(program["converged"], program["chains"]),
        Cell(rhat(program["max_rhat"])),
        Cell(whole(program["min_ess_bulk"])),
        Cell(MISSING) if rate["estimate"] is None else rate_cell(Interval(**rate), program["converged"]),
    ]


def _table(header: Sequence[str], rows: Sequence[Sequence[Cell]], align: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), pad_edge=False)
    for name, side in zip(header, align, strict=True):
        table.add_column(name, justify="right" if side == "r" else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    return table


def _paragraphs(paragraphs: Sequence[str], console: Console) -> None:
    for paragraph in paragraphs:
        console.print(Padding(_text(paragraph), (0, 0, 1, 2), expand=False))


def _cell(cell: Cell) -> Text:
    return Text.assemble(_text(cell.text, _STYLES.get(cell.tone, "")), _text(cell.aside and f" {cell.aside}", "dim"))


def _text(text: str, style: str = "") -> Text:
    """Without the control characters by which a file could drive the terminal."""
    return Text(_CONTROLS.sub("", text), style)
