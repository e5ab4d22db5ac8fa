"""A program's chains as one NetCDF file in ArviZ's layout, with elements and chains counted from 1."""

import io
from collections.abc import Sequence
from pathlib import Path

import h5netcdf
import h5py
import numpy as np

from workbench.model import Data
from workbench.runs import Run

_AXES = ("chain", "draw")
_BYTES_AT_ONCE = 2**20  # each write has a fixed cost, and stacking every chain would double their memory


def _stored_as(name: str) -> str:
    return f"{name}_" if name in _AXES else name


def to_netcdf(runs: Sequence[Run]) -> bytes:
    """Built in memory, because HDF5 does not survive a full disk."""
    buffer = io.BytesIO()
    with h5netcdf.File(buffer, "w") as file:
        _write_group(file, "posterior", [run.draws for run in runs])
        _write_group(file, "sample_stats", [run.stats for run in runs])
        chains = file.create_group("chains")
        _write_axis(chains, "chain", len(runs))
        chains.create_variable("replicate", ("chain",), data=np.array([run.replicate for run in runs]))
        chains.create_variable("seed", ("chain",), data=np.array([run.seed for run in runs]))
    return buffer.getvalue()


def _write_axis(group: h5netcdf.Group, name: str, length: int) -> None:
    group.dimensions[name] = length
    group.create_variable(name, (name,), data=np.arange(1, length + 1))


def _write_group(file: h5netcdf.File, title: str, chains: Sequence[Data]) -> None:
    if not chains[0]:
        return
    group = file.create_group(title)
    _write_axis(group, "chain", len(chains))
    _write_axis(group, "draw", len(next(iter(chains[0].values()))))
    for name, first in chains[0].items():
        axes = [f"{name}_dim_{axis}" for axis in range(first.ndim - 1)]
        for axis, length in zip(axes, first.shape[1:], strict=True):
            _write_axis(group, axis, length)
        boolean = first.dtype == bool
        variable = group.create_variable(_stored_as(name), (*_AXES, *axes), dtype="i1" if boolean else first.dtype)
        step = max(1, _BYTES_AT_ONCE // max(first.nbytes, 1))
        for start in range(0, len(chains), step):
            variable[start : start + step] = np.stack([chain[name] for chain in chains[start : start + step]])
        if boolean:
            variable.attrs["dtype"] = "bool"  # xarray's convention


def from_netcdf(path: Path, group: str, names: Sequence[str]) -> Data:
    """Variables of one group, each of shape (chain, draw, *shape)."""
    with h5py.File(path, "r", locking=False) as file:
        variables = {name: file[group][_stored_as(name)] for name in names}
        return {
            name: each[...].astype(bool) if "dtype" in each.attrs else each[...] for name, each in variables.items()
        }
