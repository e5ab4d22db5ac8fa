"""Compile a BUGS program in JAGS, around pyjags's traps.

JAGS keeps its modules per process and can crash it, so call this only inside `workers.isolated`.
"""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyjags
from pyjags.console import Console, FactoryType, JagsError

from workbench.errors import EngineError, at_line
from workbench.model import Array, Data, Program

_MISSING = Console.na()
_GENERATOR = "base::Mersenne-Twister"


def load_modules(modules: Sequence[str] = (), samplers_off: Sequence[str] = ()) -> None:
    """Load `modules` after the standard ones: loaded before them, `glm` and `dic` would go unused."""
    for module in ("basemod", "bugs", *modules):
        pyjags.load_module(module)
    for factory in samplers_off:
        Console.setFactoryActive(factory, FactoryType.SAMPLER_FACTORY, False)


def to_jags(data: Data) -> dict[str, Any]:
    """JAGS takes NaN for a number, so missing values get its own marker. It has no empty arrays."""
    arrays = {name: np.atleast_1d(np.asarray(values, dtype=float)) for name, values in data.items()}
    return {name: np.where(np.isnan(values), _MISSING, values) for name, values in arrays.items() if values.size}


def from_jags(arrays: dict[str, Any]) -> Data:
    """Arrays from JAGS with NaN for missing values, and without the generator's state. Scalars have shape (1,)."""
    return {name: _with_nan(values) for name, values in arrays.items() if not name.startswith(".RNG")}


def _with_nan(values: Array) -> Array:
    missing = values == _MISSING
    return np.where(missing, np.nan, values) if missing.any() else values


@contextmanager
def explained(program: Program) -> Iterator[None]:
    """Turn JAGS's errors, which cannot be pickled, into ones that quote the user's line."""
    try:
        yield
    except JagsError as error:
        text = " ".join(str(error).replace("RUNTIME ERROR:", "").split())
        found = re.search(r"on line (\d+)", text)
        if found:
            raise EngineError(at_line(program.filename, program.original, int(found[1]), f"JAGS: {text}")) from None
        raise EngineError(f"{program.filename}: JAGS: {text}") from None


def compiled(program: Program, data: Data | None = None, chains: int = 1) -> Console:
    """A console holding the program's graph for `data` (by default its own), not yet initialised."""
    console = Console()
    with tempfile.NamedTemporaryFile(suffix=".bug") as file, explained(program):
        file.write(program.source.encode() + b"\n")
        file.flush()
        console.checkModel(file.name)
        console.compile(to_jags(program.data if data is None else data), chains, True)
    return console


def set_start(console: Console, start: Data, seed: int, chain: int = 1) -> None:
    """Give a chain its starting values, under the program's own names, and its seed."""
    console.setRNGname(_GENERATOR, chain)
    console.setParameters({**to_jags(start), ".RNG.seed": np.array([float(seed)])}, chain)
