"""One program's chains in a run's folder.

Each chain is saved by itself the moment that it ends. When the last has ended they become one NetCDF file. A record
beside it holds the plan, the timings and the file's checksum.
"""

import hashlib
import itertools
import json
import zipfile
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.errors import InputError
from workbench.model import data_hash
from workbench.runs import Failure, ProgramRuns, Run
from workbench.store import codec
from workbench.store.folder import PRIVATE, Folder, WritableFolder

DAMAGED = "store"
"""The phase of a `Failure` whose chain ran, but whose draws are gone or altered."""


@dataclass(frozen=True, kw_only=True)
class Slot:
    """A chain that the plan calls for."""

    replicate: int
    chain: int
    key: str


@dataclass(frozen=True, kw_only=True)
class DrawsFile:
    """What a NetCDF file holds."""

    sha256: str
    runs: tuple[Run, ...]
    """Its chains in order, without their arrays."""
    hashes: tuple[str, ...]
    """Of each chain's draws, so that a replay can be checked where the file was not kept."""
    variables: tuple[str, ...]
    stats: tuple[str, ...]
    samplers: dict[str, str]
    """`Run.samplers`, which is the same for every chain."""


@dataclass(frozen=True, kw_only=True)
class Record:
    plan_key: str
    """A hash of everything that the plan depends on."""
    outline: ProgramRuns
    """Everything but the runs."""
    slots: tuple[Slot, ...] = ()
    machines: dict[str, dict[str, str]] = field(default_factory=dict)
    file: DrawsFile | None = None


def _bare(run: Run) -> Run:
    return replace(run, draws={}, stats={}, samplers={})


class Chains:
    def __init__(self, folder: Folder, model: str, program: str) -> None:
        self.folder = folder
        stem = program.replace("/", "-")
        self.netcdf = f"{model}/draws/{stem}.nc"
        self._record = f"{model}/draws/{stem}.json"
        self._singles = f"{PRIVATE}/chains/{model}/{stem}"

    def record(self) -> Record | None:
        try:
            return codec.decode(Record, self.folder.read_json(self._record))
        except (InputError, ValueError, KeyError, TypeError):
            return None

    def is_intact(self, record: Record) -> bool:
        """Whether every planned chain lies in a NetCDF file that has not been touched."""
        file = record.file
        if not file or [run.key for run in file.runs] != [slot.key for slot in record.slots]:
            return False
        return self._is_untouched(file)

    def load(self, record: Record) -> ProgramRuns:
        """The planned chains, with a failure for each that is not there."""
        found = self.finished(record, [slot.key for slot in record.slots])
        failures = list(record.outline.failures)
        explained = {(failure.replicate, failure.chain) for failure in failures}
        merged = {run.key for run in record.file.runs} if record.file else set()
        for slot in record.slots:
            if slot.key not in found and (slot.replicate, slot.chain) not in explained:
                phase, message = "sample", self.folder.why_unfinished()
                if slot.key in merged:
                    state = "was cut short or edited" if self.folder.at(self.netcdf).exists() else "is missing"
                    phase, message = DAMAGED, f"The draws file {self.netcdf} {state}."
                failures.append(Failure(phase=phase, message=message, replicate=slot.replicate, chain=slot.chain))
        runs = tuple(found[slot.key] for slot in record.slots if slot.key in found)
        return replace(record.outline, runs=runs, failures=tuple(failures))

    def finished(self, record: Record | None, keys: Sequence[str]) -> dict[str, Run]:
        """Those of the chains with these keys that are stored and undamaged."""
        singles = {run.key: run for run in map(self._single, keys) if run}  # newer than any that were merged
        rest = [key for key in keys if key not in singles]
        return singles | (self._merged(record.file, rest) if record and record.file else {})

    def survivors(self, record: Record | None, keys: Sequence[str]) -> dict[str, str]:
        """The chains that `finished` would give, with the machine that ran each, and without holding their draws."""
        merged = record.file.runs if record and record.file and self._is_untouched(record.file) else ()
        runs = itertools.chain(merged, map(self._single, keys))
        return {run.key: run.machine for run in runs if run and run.key in keys}

    def _is_untouched(self, file: DrawsFile) -> bool:
        try:
            with self.folder.at(self.netcdf).open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest() == file.sha256
        except OSError:
            return False

    def _merged(self, file: DrawsFile, keys: Sequence[str]) -> dict[str, Run]:
        if not {run.key for run in file.runs} & set(keys) or not self._is_untouched(file):
            return {}
        from workbench.store.netcdf import from_netcdf

        draws = from_netcdf(self.folder.at(self.netcdf), "posterior", file.variables)
        stats = from_netcdf(self.folder.at(self.netcdf), "sample_stats", file.stats)
        return {
            run.key: replace(
                run,
                draws={name: values[chain] for name, values in draws.items()},
                stats={name: values[chain] for name, values in stats.items()},
                samplers=file.samplers,
            )
            for chain, run in enumerate(file.runs)
            if run.key in keys
        }

    def _single(self, key: str) -> Run | None:
        try:
            with np.load(self.folder.at(f"{self._singles}/{key}.npz"), allow_pickle=False) as arrays:
                run = codec.decode(Run, json.loads(arrays["run"].tobytes()))
                groups: dict[str, dict[str, np.ndarray]] = {"draws": {}, "stats": {}, "run": {}}
                for entry in arrays.files:
                    group, _, name = entry.partition("/")
                    groups[group][name] = arrays[entry]
                return replace(run, draws=groups["draws"], stats=groups["stats"])
        except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile):  # zip checks each member
            return None


class WritableChains(Chains):
    folder: WritableFolder

    def save_record(self, record: Record) -> None:
        self.folder.write_json(self._record, codec.encode(record))

    def save(self, run: Run) -> None:
        outline = json.dumps(codec.encode(replace(run, draws={}, stats={}))).encode()
        arrays = {f"draws/{name}": values for name, values in run.draws.items()}
        arrays |= {f"stats/{name}": values for name, values in run.stats.items()}
        with self.folder.opened(f"{self._singles}/{run.key}.npz") as file:
            np.savez(file, run=np.frombuffer(outline, dtype=np.uint8), allow_pickle=False, **arrays)

    def merge(self, record: Record, runs: Sequence[Run]) -> None:
        """Store these as the program's chains. At every moment each of them is stored in one form or the other."""
        if not (record.file and tuple(map(_bare, runs)) == record.file.runs and self.is_intact(record)):
            self.keep_only(runs)
            record = replace(record, file=self._write_netcdf(runs))
        self.save_record(record)
        self.folder.remove(self._single_names())

    def keep_only(self, runs: Collection[Run]) -> None:
        """Have just these chains saved singly, so that they no longer depend on the NetCDF file."""
        names = {f"{self._singles}/{run.key}.npz": run for run in runs}
        for name, run in names.items():
            if not self.folder.at(name).exists():
                self.save(run)
        self.folder.remove(name for name in self._single_names() if name not in names)

    def _write_netcdf(self, runs: Sequence[Run]) -> DrawsFile | None:
        from workbench.store.netcdf import to_netcdf

        if not runs:
            self.folder.remove([self.netcdf])
            return None
        contents = to_netcdf(runs)
        self.folder.write(self.netcdf, contents)
        return DrawsFile(
            sha256=hashlib.sha256(contents).hexdigest(),
            runs=tuple(map(_bare, runs)),
            hashes=tuple(data_hash(run.draws) for run in runs),
            variables=tuple(runs[0].draws),
            stats=tuple(runs[0].stats),
            samplers=runs[0].samplers,
        )

    def _single_names(self) -> Iterable[str]:
        return (f"{self._singles}/{path.name}" for path in self.folder.at(self._singles).glob("*.npz"))
