"""The page, figures and table of a sweep over data sizes."""

from collections.abc import Iterable
from dataclasses import astuple, fields

from workbench.analysis.scaling import Point, Scaling
from workbench.model import Program
from workbench.report import markup
from workbench.report.blocks import Block, Cell, Figure, Figures, Heading, Table, Text, draw_all
from workbench.report.charts import Growth
from workbench.report.spreadsheet import to_csv
from workbench.report.style import looks
from workbench.report.words import MISSING, between, number

PAGE = "scale.html"

_CAPTION = (
    "Bars are 95% intervals over replicates. A hollow mark is a program that did not converge, whose ESS is "
    "unreliable. Memory is that of one chain: Stan's whole process, which writes its draws to disk, and what JAGS "
    "adds to Python, which includes its draws."
)


def scaling_files(title: str, programs: Iterable[Program], scaling: Scaling) -> dict[str, bytes]:
    styles = looks(programs)
    lines = {look: tuple(point for point in scaling.points if point.program == name) for name, look in styles.items()}
    figures = [
        Figure(
            "scale-speed", "ESS per second against size", Growth(scaling.size_name, lines, False, scaling.crossovers)
        ),
        Figure("scale-memory", "Peak memory against size", Growth(scaling.size_name, lines, True, ())),
    ]
    blocks: list[Block] = [
        Heading(f"{title}: as {scaling.size_name} grows", level=1),
        Text(" ".join(scaling.findings), "answer"),
        Figures(figures, _CAPTION),
        Table(
            [scaling.size_name, "Program", "ESS per second", "Peak memory, MB"], list(map(_row, scaling.points)), "rlrr"
        ),
        Text("The full report for each size is in index.html, beside this page.", "muted"),
    ]
    images = draw_all(blocks)
    return {
        PAGE: "".join(markup.html_page(title, [markup.html(blocks, images)])).encode(),
        "scale.md": markup.markdown(blocks, "").encode(),
        "scale.csv": to_csv([each.name for each in fields(Point)], map(astuple, scaling.points)),
        **{f"{name}.png": image for name, image in images.items()},
    }


def _row(point: Point) -> list[Cell | str]:
    aside = between(point.low, point.high) if point.converged else "unreliable"
    return [
        f"{point.size:,}",
        point.program,
        Cell(number(point.ess_per_second), aside=aside) if point.ess_per_second else MISSING,
        number(point.peak_memory / 1e6) if point.peak_memory else MISSING,
    ]
