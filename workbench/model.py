"""What is compared: a model, its programs and its data. Frozen values with no I/O."""

import hashlib
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from workbench.errors import at_line

type Array = NDArray[Any]
type Data = dict[str, Array]
"""Named arrays. A scalar has no axes, and NaN marks a missing value."""

type EngineName = Literal["jags", "stan"]

GLM_SUFFIX = "+glm"


@dataclass(frozen=True, kw_only=True)
class SamplerOptions:
    """How an engine is configured for one program. `None` leaves the engine's own default."""

    warmup: int | None = None
    """Warm-up iterations per chain, where the pilot's choice will not do."""
    glm: bool | None = None
    """JAGS: load its `glm` module. `None` runs without it, and again with it if it takes over a sampler."""
    modules: tuple[str, ...] = ()
    """JAGS: further modules, such as `mix`."""
    samplers_off: tuple[str, ...] = ()
    """JAGS: sampler factories to switch off, such as `bugs::Conjugate`."""
    metric: Literal["unit_e", "diag_e", "dense_e"] | None = None
    adapt_delta: float | None = None
    max_treedepth: int | None = None


@dataclass(frozen=True, kw_only=True)
class Rewrite:
    """One change that was needed before an engine could run the user's text."""

    line: int | None
    what: str


@dataclass(frozen=True, kw_only=True)
class Origin:
    """A line as the user wrote it."""

    filename: str
    line: int
    text: str

    def point_at(self, message: str) -> str:
        return at_line(self.filename, "\n" * (self.line - 1) + self.text, self.line, message)


@dataclass(frozen=True, kw_only=True)
class Program:
    """One way of writing a model for one engine, with the data as that engine must receive it."""

    name: str
    """Engine and variant: `jags/textbook`, `jags/textbook+glm`, `stan/noncentred`."""
    engine: EngineName
    filename: str
    """The file's own name, without its folder."""
    source: str
    """What the engine runs. For BUGS, line n here is line n of `original`."""
    original: str
    """What the user wrote; equal to `source` when there are no rewrites."""
    rewrites: tuple[Rewrite, ...] = ()
    origins: tuple[Origin, ...] = ()
    """Where each line of `source` came from, if an `#include` or an upgrade of old Stan has moved lines."""
    description: str = ""
    options: SamplerOptions = SamplerOptions()
    data: Data = field(default_factory=dict)
    """Just the names that the program reads, as it spells them. For Stan they have the declared type and axes."""
    variables: dict[str, str] = field(default_factory=dict)
    """Every variable that the program defines and can report: the model's name for it -> the program's own name."""
    flat: dict[str, tuple[float, float]] = field(default_factory=dict)
    """By the program's own names, the ends of the wide uniform priors that stand in for improper ones."""
    changes_model: str | None = None
    """How this variant departs from the model on purpose; it is then left out of verdicts and races."""

    @property
    def variant(self) -> str:
        return self.name.partition("/")[2]

    @property
    def written_as(self) -> str:
        """The name of the program whose text this one runs: `jags/textbook` for `jags/textbook+glm`."""
        return self.name.removesuffix(GLM_SUFFIX)

    def origin(self, line: int) -> Origin:
        """The user's own file and line behind a line of `source`, counted from 1."""
        if 0 < line <= len(self.origins):
            return self.origins[line - 1]
        return Origin(filename=self.filename, line=line, text="".join(self.original.split("\n")[line - 1 : line]))


@dataclass(frozen=True, kw_only=True)
class Reference:
    """A known posterior summary of one scalar quantity."""

    source: str
    mean: float | None = None
    sd: float | None = None
    median: float | None = None
    error: float = 0.0
    """The standard error of the figures themselves (Monte Carlo error and rounding); 0 when they are exact."""


@dataclass(frozen=True, kw_only=True)
class BandPlot:
    """A vector quantity's posterior mean and band along an axis. The other fields name entries of the data."""

    kind: Literal["band"] = "band"
    title: str
    quantity: str
    x: str | None = None
    """Positions of the quantity's elements; 1, 2, ... by default."""
    observed: str | None = None
    observed_x: str | None = None
    """Positions of the observations; `x` by default."""
    truth: str | None = None
    """The true curve at `x`, for simulated data."""
    draws: int = 0
    """How many posterior draws to show as lines."""
    level: float | None = None
    """A horizontal line, such as R = 1."""
    x_label: str = ""
    y_label: str = ""


@dataclass(frozen=True, kw_only=True)
class GraphCovariancePlot:
    """Covariances between a vector's elements by their distance on a graph, against the exact intrinsic CAR values."""

    kind: Literal["graph_covariance"] = "graph_covariance"
    title: str
    quantity: str
    adj: str = "adj"
    num: str = "num"


type Plot = BandPlot | GraphCovariancePlot


@dataclass(frozen=True, kw_only=True)
class Model:
    """One posterior and the programs that claim to define it."""

    name: str
    title: str
    description: str = ""
    credit: str = ""
    tags: tuple[str, ...] = ()
    data: Data = field(default_factory=dict)
    """The one source of every program's data, under the model's names (the BUGS names)."""
    programs: tuple[Program, ...]
    quantities: tuple[str, ...]
    """The variables that are compared, element by element. Every program has them in its `variables`."""
    outputs: tuple[str, ...] = ()
    """Variables recorded for plots only. Every program has them too."""
    starts: dict[str, tuple[Array, Array]] = field(default_factory=dict)
    """Ranges (low, high) from which chains start, as scalars or element by element."""
    inits: tuple[Data, ...] = ()
    """The user's own starting points, one for each of the first chains of a replicate."""
    references: dict[str, Reference] = field(default_factory=dict)
    """Known answers by element label, such as `b[1]`."""
    plots: tuple[Plot, ...] = ()
    notes: tuple[str, ...] = ()
    """What a reader should know about how the inputs were read: array order, unused names and so on."""
    settings: dict[str, float] = field(default_factory=dict)
    """The manifest's own defaults for fields of `Settings`."""

    def program(self, name: str) -> Program:
        return next(program for program in self.programs if program.name == name)


_HASHED_AT_ONCE = 2**14


def data_hash(data: Data) -> str:
    """A SHA-256 of names, shapes and values that does not depend on order, number type or memory layout."""
    digest = hashlib.sha256()
    for name in sorted(data):
        values = np.asarray(data[name], dtype="<f8")
        digest.update(f"{name}{values.shape}".encode())
        for part in np.split(values.ravel(), range(_HASHED_AT_ONCE, values.size, _HASHED_AT_ONCE)):
            digest.update(np.where(np.isnan(part), np.nan, part + 0.0).data)  # one NaN, one zero
    return digest.hexdigest()


def essential(shape: tuple[int, ...]) -> tuple[int, ...]:
    """A shape without its axes of length 1, which JAGS adds and drops freely."""
    return tuple(length for length in shape if length != 1)


def element_labels(name: str, shape: tuple[int, ...]) -> list[str]:
    """Labels such as `b[1,2]` for an array's elements in NumPy's (row-major) order, counting from 1."""
    if not shape:
        return [name]
    return [f"{name}[{','.join(str(i + 1) for i in index)}]" for index in np.ndindex(shape)]
