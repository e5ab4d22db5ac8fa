"""Ask a Stan executable about many points at once. One bad point ends a run, so these carry on past it."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from workbench.engines.stan import io
from workbench.engines.stan.build import build
from workbench.engines.stan.density.source import can_exclude
from workbench.errors import EngineError
from workbench.model import Array, Data, Program

_FILES_AT_ONCE = 100
"""Each point keeps a file open, and macOS allows a process 256."""
_BREAKDOWN = re.compile(r"\b(nan|inf)\b|\bis -?0,|positive definite|not symmetric", re.IGNORECASE)


class Executable:
    """Points are given as each parameter's values, with a first axis that runs over the points."""

    def __init__(self, program: Program, seed: int) -> None:
        self._program, self._seed = program, seed
        self._can_exclude = can_exclude(program.source)
        self._path = build(program.source, program.filename).executable
        self._scratch = tempfile.TemporaryDirectory()
        self._folder = Path(self._scratch.name)
        io.write_json(self._folder / "data.json", program.data)

    def close(self) -> None:
        self._scratch.cleanup()

    def explore(self, start: Data) -> Data:
        """The path of a chain that is just long enough to get near the posterior, with every variable."""
        io.write_json(self._folder / "start.json", start)
        self._run("sample num_warmup=60 num_samples=16 thin=4 algorithm=hmc engine=nuts max_depth=5 init=start.json")
        return io.read_csv(self._folder / "out.csv")

    def log_density(self, points: Data, jacobian: bool) -> tuple[Array, Array, Array]:
        """Each point's log density, whether a declared bound excludes it, and whether a chain could start there."""
        header = [
            ".".join([name, *(str(i + 1) for i in reversed(index))])
            for name, values in points.items()
            for index in np.ndindex(values.shape[:0:-1])
        ]
        table = np.hstack([values.reshape(len(values), -1, order="F") for values in points.values()])
        lines = [",".join(map(repr, row.tolist())) for row in table]
        value = np.full(len(lines), np.nan)
        barred, sound = np.zeros((2, len(lines)), dtype=bool)
        batches = [range(len(lines))]
        while batches:
            if not (batch := batches.pop()):
                continue
            (self._folder / "points.csv").write_text(
                "\n".join([",".join(header), *lines[batch.start : batch.stop], ""])
            )
            refusal = ""
            try:
                self._run(f"log_prob constrained_params=points.csv jacobian={int(jacobian)}")
            except EngineError as error:
                refusal = str(error).partition("\n")[0].partition("Stan")[2] or str(error)
            written = _taken(self._folder / "out.csv")
            (self._folder / "points.csv").unlink()
            done = batch[: len(written[1:])]
            value[done] = [float(row.partition(",")[0]) for row in written[1:]]
            if not self._can_exclude:
                value[done] = np.where(np.isinf(value[done]), np.nan, value[done])
            sound[done] = ["n" not in row for row in written[1:]]  # neither nan nor inf in the gradient
            if len(done) == len(batch):
                continue
            if written:  # the model block refused the next point
                value[batch[len(done)]] = np.nan if _BREAKDOWN.search(refusal) else -np.inf
                batches.append(batch[len(done) + 1 :])
            elif len(batch) > 1:  # some point broke a declared constraint, and none was evaluated
                batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
            elif "ounded variable" in refusal and not _BREAKDOWN.search(refusal):
                value[batch.start], barred[batch.start] = -np.inf, True
        return value, barred, sound

    def outputs(self, points: Data, names: Sequence[str]) -> Data:
        """Transformed parameters and generated quantities, at points where a chain can start.

        Only a chain's output holds the former, so each point gets a chain that stays where it starts.
        """
        count, parts = len(next(iter(points.values()))), []
        for first in range(0, count, _FILES_AT_ONCE):
            chains = range(1, min(_FILES_AT_ONCE, count - first) + 1)
            suffixes = [f"_{chain}" for chain in chains] if len(chains) > 1 else [""]
            for row, suffix in enumerate(suffixes, first):
                io.write_json(self._folder / f"at{suffix}.json", {name: values[row] for name, values in points.items()})
            try:
                self._run(
                    f"sample num_warmup=0 num_samples=1 algorithm=fixed_param num_chains={len(chains)} init=at.json"
                )
            finally:
                written = [_taken(self._folder / f"out{suffix}.csv") for suffix in suffixes]
                for suffix in suffixes:
                    (self._folder / f"at{suffix}.json").unlink()
            table = self._folder / "all.csv"
            table.write_text("\n".join([written[0][0], *(rows[1] for rows in written)]))
            parts.append(io.read_csv(table, names))
            table.unlink()
        return {name: np.concatenate([part[name] for part in parts]) for name in names}

    def _run(self, method: str) -> None:
        (self._folder / "out.csv").unlink(missing_ok=True)
        settings = f"data file=data.json random seed={self._seed} output file=out.csv sig_figs=17 refresh=0"
        io.execute(self._program, self._path, f"{method} {settings}".split(), self._folder)


def _taken(path: Path) -> list[str]:
    """An output file's rows, if Stan got as far as writing it.

    Files are removed and never overwritten, which would make some file systems write them to disk.
    """
    text = path.read_text() if path.exists() else ""
    path.unlink(missing_ok=True)
    return [line for line in text.split("\n") if line and not line.startswith("#")]
