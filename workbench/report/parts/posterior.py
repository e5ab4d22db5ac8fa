"""The posterior itself: the model's own plots and the familiar table."""

from workbench.analysis.comparison import MAX_RHAT, MIN_ESS, QUANTILES, BandFigures, ElementTable, PlotFigures
from workbench.report.blocks import Block, Cell, Figure, Figures, Fold, Heading, Row, Table, Text
from workbench.report.charts import Bands, GraphCovariance
from workbench.report.parts.subject import Subject
from workbench.report.words import beside, number, rhat, whole
from workbench.wording import count, listing

_MOST_ROWS = 30
_HEADER = ("Quantity", "Mean", "MCSE", "SD", *(f"{100 * q:g}%" for q in QUANTILES), "Bulk ESS", "Tail ESS", "R-hat")


def blocks(subject: Subject) -> list[Block]:
    if not subject.varying:
        return []
    plots, leaders = subject.comparison.plots, _leaders(subject)
    caption = ""
    if any(isinstance(plot, BandFigures) for plot in plots):
        caption = "Posterior means and central 95% intervals, from each engine's best-mixed program."
        if unconverged := [name for name in leaders if not subject.comparison.programs[name].converged]:
            caption += f" Not converged, so not to be trusted: {listing(unconverged)}."
    if not all(isinstance(plot, BandFigures) for plot in plots):
        caption += " Covariances have two Monte Carlo errors either side."
    result: list[Block] = [
        Heading("The posterior"),
        Figures([_own_plot(subject, f"plot-{i}", plot, leaders) for i, plot in enumerate(plots, 1)], caption.strip()),
    ]
    first = max(subject.varying, key=lambda name: subject.comparison.programs[name].converged)
    return result + [Fold(name, _table(subject, name), open=name == first) for name in subject.varying]


def _leaders(subject: Subject) -> list[str]:
    """One program for each engine, since more bands than that hide one another."""
    programs = [subject.comparison.programs[name] for name in subject.varying]
    ranked = sorted(programs, key=lambda p: (not p.changes_model, p.converged, p.min_ess_bulk or 0))
    return sorted({program.engine: program.name for program in ranked}.values())


def _own_plot(subject: Subject, name: str, plot: PlotFigures, leaders: list[str]) -> Figure:
    if isinstance(plot, BandFigures):
        looks = tuple(subject.looks[program] for program in leaders if program in plot.bands)
        return Figure(name, plot.plot.title, Bands(plot, looks))
    looks = tuple(subject.looks[program] for program in plot.estimates)
    return Figure(name, plot.plot.title, GraphCovariance(plot, looks))


def _table(subject: Subject, name: str) -> list[Block]:
    program, varying = subject.comparison.programs[name], subject.varying[name]
    table = program.table
    broken = [label for label, row in varying.items() if not table.finite[row]]
    scalars = [label for label in varying if "[" not in label]
    chosen = list(dict.fromkeys([*broken[:5], *program.worst[:10], *scalars, *program.worst, *varying]))[:_MOST_ROWS]
    rows = [_row(table, row) for row in sorted(varying[label] for label in chosen)]
    caption = f"{count(program.draws, 'draw')} in {count(program.chains, 'chain')}."
    if len(chosen) < len(varying):
        caption += f" These are {len(chosen)} of {len(varying):,} quantities: the worst mixed and the scalars."
    if constants := len(table.labels) - len(varying):
        caption += f" Left out: {count(constants, 'constant')}."
    if len(chosen) < len(table.labels):
        caption += " quantities.csv has them all."
    return [Table(_HEADER, rows, "l" + "r" * (len(_HEADER) - 1)), Text(caption, "muted")]


def _row(table: ElementTable, row: int) -> Row:
    quantiles = table.quantiles[row]
    spread = (quantiles[3] - quantiles[1]) or table.sd[row]
    return [
        table.labels[row] if table.finite[row] else Cell(table.labels[row], "bad", "not finite"),
        beside(table.mean[row], table.sd[row]),
        number(table.mcse_mean[row], 2),
        number(table.sd[row]),
        *(beside(value, spread) for value in quantiles),
        *(Cell(whole(ess), "bad" if ess < MIN_ESS else "") for ess in (table.ess_bulk[row], table.ess_tail[row])),
        Cell(rhat(table.rhat[row]), "bad" if table.rhat[row] >= MAX_RHAT else ""),
    ]
