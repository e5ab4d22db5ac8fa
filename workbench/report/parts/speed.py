"""Which is faster, by how much and how surely?"""

from workbench.analysis.comparison import Efficiency, Race
from workbench.report.blocks import Block, Figure, Figures, Heading, Row, Table, Text
from workbench.report.cells import rate_cell
from workbench.report.charts import Phases, Rates, Ratios, TimeToEss
from workbench.report.parts.subject import Subject
from workbench.report.ratios import ratio_row, reach_of
from workbench.report.words import number
from workbench.wording import RACES

_TARGETS = (1_000, 10_000, 100_000)


def blocks(subject: Subject) -> list[Block]:
    comparison = subject.comparison
    result: list[Block] = [Heading("Which is faster?", anchor=subject.anchor("speed"))]
    outcomes: dict[str, list[str]] = {}
    for race in comparison.races:
        outcomes.setdefault(f"{race.reason} {_short_jobs(race)}".strip(), []).append(RACES[race.kind])
    result += [Text(outcome, lead=f"{', and '.join(titles).capitalize()}.") for outcome, titles in outcomes.items()]
    timed = _timed(subject)
    if not timed:
        return [*result, Text("No program gave draws whose ESS could be estimated.")]
    if not comparison.races:
        result.append(Text("A race needs a program for each engine, so these figures stand alone."))
    return [*result, *_rates(subject, timed), *_costs(subject, timed)]


def _short_jobs(race: Race) -> str:
    if race.short_job_winner is None:
        return ""
    extent = "at any ESS" if race.break_even_ess is None else f"up to an ESS of about {number(race.break_even_ess, 2)}"
    return f"With compilation included, {race.short_job_winner} is estimated to finish first {extent}."


def headline(subject: Subject) -> list[Block]:
    """The figures for the top of the report. Programs that differ get none, since it would suggest a winner."""
    timed = _timed(subject)
    if not timed or subject.comparison.density == "different":
        return []
    chart = Rates({subject.looks[name]: efficiency for name, efficiency in timed.items()})
    figures = [Figure("speed", "ESS per second of each program", chart)]
    races = tuple(ratio_row(race["kind"], subject.entry, race) for race in subject.entry["races"])
    if any(row.ratio for row in races):
        figures.append(Figure("races", "The speed ratio in each race", Ratios("Speed ratio", races, reach_of(races))))
    caption = "The smallest bulk ESS of any quantity, over the CPU seconds of a replicate's warm-up and sampling. "
    if any(efficiency.ess_per_second.low for efficiency in timed.values()):
        caption += "Bars and brackets are 95% intervals over replicates, and grey ticks are the replicates."
    else:
        caption += "One replicate gives no interval."
    if not all(efficiency.reliable for efficiency in timed.values()):
        caption += " A program with a hollow marker has not converged, so its rate is unreliable."
    return [Figures(figures, caption)]


def _timed(subject: Subject) -> dict[str, Efficiency]:
    return {name: program.efficiency for name, program in subject.comparison.programs.items() if program.efficiency}


def _rates(subject: Subject, timed: dict[str, Efficiency]) -> list[Block]:
    rows: list[Row] = [
        [
            subject.name_cell(name),
            *(rate_cell(rate, e.reliable) for rate in (e.ess_per_second, e.sampling_only, e.tail, e.median)),
            e.worst,
        ]
        for name, e in timed.items()
    ]
    header = ["ESS per second", "Headline", "Sampling only", "Tail ESS", "Median quantity", "Slowest"]
    caption = (
        "The headline is the smallest bulk ESS over the CPU seconds of warm-up and sampling. The next columns leave "
        "out warm-up, take the smallest tail ESS, and take the median bulk ESS."
    )
    return [Table(header, rows, "llllll"), Text(caption, "muted")]


def _costs(subject: Subject, timed: dict[str, Efficiency]) -> list[Block]:
    programs = subject.comparison.programs
    phases = {
        name: (program.compile_seconds, timing.setup, timing.warmup, timing.sampling)
        for name, program in programs.items()
        if (timing := program.timing)
    }
    chart = Phases({subject.looks[name]: seconds for name, seconds in phases.items()})
    figures = [Figure("phases", "Time by phase", chart)]
    if fair := {subject.looks[name]: e for name, e in timed.items() if e.reliable and not programs[name].changes_model}:
        figures.append(Figure("time-to-ess", "Time to a given ESS", TimeToEss(fair)))
    caption = (
        "JAGS's adaptation counts as warm-up. The time to an ESS is that of compiling, one replicate's set-up and "
        "warm-up, and then sampling at the measured rate."
    )
    rows: list[Row] = [
        [
            subject.name_cell(name),
            *(number(seconds, 2) for seconds in phases[name]),
            *(number(efficiency.seconds_to(ess), 2) if efficiency.reliable else "unreliable" for ess in _TARGETS),
        ]
        for name, efficiency in timed.items()
    ]
    header = ["CPU seconds", "Compile", "Set-up", "Warm-up", "Sampling", *(f"To ESS {ess:,}" for ess in _TARGETS)]
    return [Heading("Time to an answer", 3), Figures(figures, caption), Table(header, rows, "lrrrrrrr")]
