"""What the analysis of one model found. Frozen values with no I/O.

Every statistic and verdict in a report comes from here. Text fields are plain sentences that can be shown as they
are. A scalar that cannot be estimated is `None`; in an array it is NaN. R-hat alone can be infinite. Times are CPU
seconds, and programs are named by `Program.name`.
"""

from dataclasses import dataclass
from typing import Literal

from workbench.density import DensityVerdict
from workbench.model import Array, BandPlot, EngineName, GraphCovariancePlot
from workbench.runs import Timing

type AgreementVerdict = Literal["agree", "disagree", "inconclusive"]
type Aspect = Literal["location", "spread", "lower tail", "upper tail"]
type WarningKind = Literal[
    "failure", "non_finite", "rhat", "ess", "divergences", "tree_depth", "bfmi", "engine", "output", "undefined"
]

QUANTILES = (0.025, 0.25, 0.5, 0.75, 0.975)
"""The columns of `ElementTable.quantiles`."""
ASPECTS: tuple[Aspect, ...] = ("location", "spread", "lower tail", "upper tail")
"""The columns of the arrays in `Agreement`."""

MAX_RHAT = 1.01
MIN_ESS = 400


@dataclass(frozen=True, kw_only=True)
class Interval:
    """An estimate and its 95% interval over replicates, which one replicate cannot give."""

    estimate: float
    low: float | None = None
    high: float | None = None
    values: tuple[float, ...] = ()
    """For a rate, its value in each of `Efficiency.replicates`."""


@dataclass(frozen=True, kw_only=True)
class ElementTable:
    """The familiar summary over all of a program's chains. Each array has one entry for each label."""

    labels: tuple[str, ...]
    """Such as `b[1]`, in the order of `Model.quantities`. Elements that the program leaves undefined are absent."""
    mean: Array
    mcse_mean: Array
    sd: Array
    quantiles: Array
    """Of shape (element, len(QUANTILES))."""
    ess_bulk: Array
    ess_tail: Array
    rhat: Array
    constant: Array
    """True where every draw has one value; ESS and R-hat are then NaN."""
    finite: Array
    """False where some draw is NaN or infinite; every figure is then NaN."""


@dataclass(frozen=True, kw_only=True)
class ProgramWarning:
    """Something amiss in one program's run."""

    kind: WarningKind
    message: str
    advice: str
    """What to do about it; empty where an engine's own message says so already."""
    serious: bool = False
    """It is a reason why the program has not converged."""


@dataclass(frozen=True, kw_only=True)
class NutsHealth:
    """What NUTS reported over all chains."""

    transitions: int
    divergences: int
    tree_depth_hits: int
    min_bfmi: float | None
    """The lowest E-BFMI of any chain."""


@dataclass(frozen=True, kw_only=True)
class Efficiency:
    """How fast one program yields effective draws. Each rate is worked out within a replicate, then averaged."""

    replicates: tuple[int, ...]
    """The replicates that have a rate."""
    ess_per_second: Interval
    """The headline: the smallest bulk ESS over the seconds of warm-up plus sampling."""
    sampling_only: Interval
    """The smallest bulk ESS over the seconds of sampling."""
    tail: Interval
    """The smallest tail ESS over the seconds of warm-up plus sampling."""
    median: Interval
    """The median bulk ESS over the seconds of warm-up plus sampling."""
    reliable: bool
    """False when the program has not converged."""
    worst: str
    """The element that most often has a replicate's smallest bulk ESS."""
    ess: float
    """The smallest bulk ESS of a typical replicate."""
    fixed_seconds: float
    """What precedes the first draw: compiling, then one replicate's set-up and warm-up."""

    def seconds_to(self, ess: float) -> float:
        """The time to a given smallest bulk ESS, compilation included."""
        return self.fixed_seconds + ess / self.sampling_only.estimate


@dataclass(frozen=True, kw_only=True)
class ReferenceCheck:
    """One program's estimate against a known answer."""

    label: str
    statistic: Literal["mean", "sd", "median"]
    source: str
    known: float
    estimate: float
    error: float
    """The Monte Carlo error of the estimate, combined with the error of the known figure."""
    z: float | None
    """(estimate - known) / error; `None` when there is no error to divide by."""
    consistent: bool
    """The gap is within chance, allowing for the number of known answers."""


@dataclass(frozen=True, kw_only=True)
class ProgramSummary:
    """Everything about one program on its own. One that gave no draws has an empty table and a `failure` warning."""

    name: str
    engine: EngineName
    changes_model: str | None
    chains: int
    """Finished chains, over all replicates."""
    draws: int
    """Kept draws, over all chains."""
    table: ElementTable
    converged: bool
    why_not: str
    """Why it has not converged, as a clause such as "R-hat is 1.32 for sigma"; empty when it has."""
    max_rhat: float | None
    min_ess_bulk: float | None
    min_ess_tail: float | None
    worst: tuple[str, ...]
    """Up to 20 elements that vary, the worst mixed first: the ones to plot."""
    warnings: tuple[ProgramWarning, ...]
    nuts: NutsHealth | None
    timing: Timing | None
    """By phase, summed over a replicate's chains and averaged over replicates."""
    compile_seconds: float
    efficiency: Efficiency | None
    """`None` with no draws, or when no element has an ESS."""
    references: tuple[ReferenceCheck, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Race:
    """A JAGS program against a Stan program, on the headline ESS per second."""

    kind: Literal["textbook", "given", "best"]
    """`given` is the first program of each engine, where they are not both named `textbook`."""
    jags: str
    stan: str
    ratio: Interval | None
    """Stan's rate over JAGS's; `None` when either has none."""
    winner: str | None
    margin: Interval | None
    """The winner's rate over the loser's; `None` with no winner."""
    reason: str
    """Who wins, by how much and how surely, or why nobody does."""
    break_even_ess: float | None = None
    """With compilation included, the ESS at which both take equally long; `None` when one is always ahead."""
    short_job_winner: str | None = None
    """The program that is ahead below `break_even_ess`, or throughout when there is none. `None` where the race
    allows no such claim."""


@dataclass(frozen=True, kw_only=True)
class Difference:
    """One aspect of one element: the second set of draws minus the first, in the units of `Agreement.difference`."""

    label: str
    aspect: Aspect
    difference: float
    error: float
    tolerance: float
    description: str
    """A sentence that gives both programs' figures."""


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """Whether two sets of draws show the same posterior."""

    first: str
    second: str
    verdict: AgreementVerdict
    reason: str
    labels: tuple[str, ...]
    """The shared elements that vary."""
    difference: Array
    """Second minus first, of shape (element, len(ASPECTS)). Location and tails are in posterior SDs of a normal
    quantity, and spread is the log of the ratio of scales."""
    error: Array
    """The Monte Carlo standard error of each difference."""
    tolerance: tuple[float, ...]
    """For each of `ASPECTS`, in the same units."""
    worst: tuple[str, ...] = ()
    """Up to 20 elements, the one that differs most first: the ones to plot."""
    beyond: tuple[Difference, ...] = ()
    """Differences beyond the tolerance and beyond chance, the largest first, at most one for each element."""
    real: tuple[Difference, ...] = ()
    """Differences beyond chance whose estimate is inside the tolerance, likewise."""
    constants: int = 0
    """How many shared elements are constant on both sides, and so were compared by value."""
    mismatches: tuple[str, ...] = ()
    """Sentences on constants that differ, which is a disagreement, and on shapes that do, which is inconclusive."""
    left_out: tuple[str, ...] = ()
    """Elements that only one side defines, or that have non-finite draws."""
    more_draws: float | None = None
    """When inconclusive: about how many times as many draws would decide it, where more draws can."""


@dataclass(frozen=True, kw_only=True)
class ModelChange:
    """What a variant that changes the model on purpose does to the posterior."""

    program: str
    baseline: str
    change: str
    """`Program.changes_model`."""
    summary: str
    effect: Agreement
    """The baseline is `first`. Its verdict says only whether the change shows."""


@dataclass(frozen=True, kw_only=True)
class Band:
    """One program's posterior of a vector. Each array has one entry for each position."""

    mean: Array
    low: Array
    high: Array
    """With `low`, the central 95% interval."""
    draws: Array
    """Of shape (BandPlot.draws, position), spaced evenly through the run."""


@dataclass(frozen=True, kw_only=True)
class BandFigures:
    """The numbers behind a `BandPlot`."""

    plot: BandPlot
    x: Array
    bands: dict[str, Band]
    observed_x: Array | None = None
    observed: Array | None = None
    truth: Array | None = None


@dataclass(frozen=True, kw_only=True)
class GraphCovarianceFigures:
    """The numbers behind a `GraphCovariancePlot`. Each array has one entry for each of `distances`."""

    plot: GraphCovariancePlot
    distances: Array
    """0, 1, 2, ... steps along the graph; 0 gives the variances."""
    exact: Array
    """The mean, over pairs of nodes so far apart, of the pseudo-inverse of D - W."""
    estimates: dict[str, Array]
    """Each program's mean covariance over the same pairs."""
    errors: dict[str, Array]
    """Their Monte Carlo standard errors."""


type PlotFigures = BandFigures | GraphCovarianceFigures


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The answers for one model: are the programs the same, do they agree, and which is faster?"""

    model: str
    """`Model.name`."""
    answer: str
    """The whole finding in two or three plain sentences, with which a report opens."""
    density: DensityVerdict | None
    programs: dict[str, ProgramSummary]
    """In the order of `Model.programs`."""
    convergence: str
    """A sentence on which programs converged, which says so plainly when only one engine did."""
    agreement: AgreementVerdict | None
    """Over the converged programs; `None` when the model has programs for only one engine."""
    agreement_reason: str
    more_draws: float | None = None
    """When inconclusive: about how many times as many draws would decide it, where more draws can."""
    pairs: tuple[Agreement, ...] = ()
    """Every pair of programs with draws that keep the model, pairs across engines first (JAGS as `first`). A pair with
    an unconverged program is `inconclusive` and does not count towards `agreement`."""
    races: tuple[Race, ...] = ()
    """Textbook (or given) first; then best, unless each engine has only one program."""
    changes: tuple[ModelChange, ...] = ()
    plots: tuple[PlotFigures, ...] = ()
    notes: tuple[str, ...] = ()
    """Whatever else a reader should know, such as why a plot could not be drawn."""
