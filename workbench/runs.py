"""What is asked of the engines and what they give back. Frozen values with no I/O."""

from dataclasses import dataclass, field

from workbench.density import DensityCheck
from workbench.model import Array, Data, Model, Program


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How one model is raced."""

    seed: int = 1
    replicates: int = 5
    chains: int = 4
    target_ess: float = 1000.0
    """The smallest ESS that the pilot aims for in each replicate."""
    time_limit: float | None = 60.0
    """CPU seconds for one chain: what the pilot may plan or, with fixed lengths, when the chain is stopped."""
    warmup: int | None = None
    draws: int | None = None


@dataclass(frozen=True, kw_only=True)
class Lengths:
    """Iterations per chain: `warmup`, then `draws * thin`, of which `draws` are kept."""

    warmup: int
    draws: int
    thin: int = 1


@dataclass(frozen=True, kw_only=True)
class Job:
    """One chain to run. It carries contents, never paths, so that any machine can run it."""

    program: Program
    replicate: int
    """Counted from 1, as `chain` is; the pilot is replicate 0."""
    chain: int
    seed: int
    """Of this chain's random numbers."""
    data_seed: int
    """Of whatever the program draws while preparing its data, which every chain must share."""
    lengths: Lengths
    monitor: tuple[str, ...]
    """The model's names for the variables to record."""
    start: Data = field(default_factory=dict)
    """Starting values of the program's parameters, under its own names."""
    cpu_limit: float | None = None
    """The CPU seconds after which the chain is stopped. It is no part of the job's identity."""


@dataclass(frozen=True, kw_only=True)
class StartHint:
    """What is known of one chain's starting point before a program completes it, under the model's names."""

    seed: int
    inits: Data = field(default_factory=dict)
    """The user's own values, which bind."""
    ranges: dict[str, tuple[Array, Array]] = field(default_factory=dict)
    """The manifest's ranges, which bind where `inits` is silent."""
    shared: Data = field(default_factory=dict)
    """Where the model's other programs start this chain, to be followed where possible."""


@dataclass(frozen=True, kw_only=True)
class Prepared:
    """A program that has been shown to start."""

    forms: tuple[Program, ...]
    """The programs that race for its text, with every option settled: itself and perhaps a `+glm` twin."""
    starts: tuple[Data, ...]
    """One `Job.start` for each hint."""
    shared: tuple[Data, ...]
    """The same points with whatever follows from them, under the model's names."""
    sizes: dict[str, int]
    """How many elements each variable has, under the model's names."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Timing:
    """CPU seconds by phase. Set-up is building JAGS's graph or starting Stan; JAGS's adaptation is warm-up."""

    setup: float
    warmup: float
    sampling: float


@dataclass(frozen=True, kw_only=True)
class Run:
    """One finished chain."""

    replicate: int
    chain: int
    seed: int
    timing: Timing
    draws: Data = field(default_factory=dict)
    """By the model's names, each of shape (draw, *shape). An element that the program leaves undefined is all NaN."""
    stats: Data = field(default_factory=dict)
    """Per draw, under ArviZ's names. NUTS gives `diverging`, `tree_depth`, `reached_max_treedepth`, `energy`,
    `n_steps`, `step_size`, `acceptance_rate` and `lp`; JAGS gives none."""
    samplers: dict[str, str] = field(default_factory=dict)
    """JAGS: node -> the sampler that updated it, or `DIRECT` for a node drawn straight from its distribution."""
    warnings: tuple[str, ...] = ()
    """What the engine noticed, each a sentence that says what to do about it."""
    peak_memory: int = 0
    """Bytes."""
    machine: str = ""
    """The key in `Results.machines` of the machine that ran it."""
    load: float = 0.0
    """That machine's one-minute load average per core as the chain ended."""
    key: str = ""
    """A hash of the job."""


DIRECT = "direct"

HARDWARE = ("Processor", "Cores", "Memory", "System")
"""The labels of a machine's description that must match for two timings to be comparable."""


@dataclass(frozen=True, kw_only=True)
class Failure:
    """Why a chain, or with no `replicate` a whole program, gave nothing."""

    phase: str
    """`compile`, `start`, `pilot`, `sample` or `store`."""
    message: str
    replicate: int | None = None
    chain: int | None = None


@dataclass(frozen=True, kw_only=True)
class ProgramRuns:
    """Everything that one program gave. All its runs have the same lengths; a failed chain is simply absent."""

    lengths: Lengths | None = None
    runs: tuple[Run, ...] = ()
    failures: tuple[Failure, ...] = ()
    compile_seconds: float = 0.0
    """CPU seconds that compiling took when it was done, which may have been in an earlier run."""
    pilot_seconds: float = 0.0
    notes: tuple[str, ...] = ()
    """What a reader should know about the plan: that the time limit cut it short, that it was thinned, and so on."""

    @property
    def samplers(self) -> dict[str, str]:
        """The sampler of each node, which is the same in every chain."""
        return self.runs[0].samplers if self.runs else {}


@dataclass(frozen=True, kw_only=True)
class Results:
    """One model's race, as it is stored and analysed."""

    model: Model
    """Its `programs` are the ones that raced, `+glm` twins included."""
    settings: Settings
    density: DensityCheck
    """Its pairs name programs by `Program.written_as`."""
    programs: dict[str, ProgramRuns]
    machines: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each machine that ran a chain, label -> value: processor, system, engines, compiler, flags, libraries."""
