"""Turns Python objects into data."""

import numbers
import sys
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.inputs.data import limits
from workbench.inputs.data.cells import is_number, is_value
from workbench.inputs.data.dataset import shown
from workbench.model import Array, Data

_NUMBERS = (numbers.Real, Decimal, np.bool_, type(None))
_WORDS = {"na": np.nan, "nan": np.nan} | {
    sign + word: float(sign + word) for sign in ("", "+", "-") for word in ("inf", "infinity")
}


class NotNumbers(ValueError):
    """A value is not an array of numbers. The message continues a sentence that starts with its name."""


class OnlyText(NotNumbers):
    """A value is a label or an array of labels."""


def from_python(data: Any) -> Data:
    """Copy a mapping or a DataFrame of numbers, lists, arrays or pandas objects into arrays of float64."""
    if not (isinstance(data, Mapping) or hasattr(data, "columns")):
        raise InputError(f"Data must be a dict or a DataFrame, not {type(data).__name__}.")
    values: Data = {}
    for name in data if isinstance(data, Mapping) else data.columns:
        if not isinstance(name, str):
            raise InputError(f"The names of data must be strings, and {name!r} is not.")
        if name in values:
            raise InputError(f"The data have two columns named '{name}'.")
        try:
            values[name] = to_array(data[name])
        except NotNumbers as problem:
            raise InputError(f"In the data, '{name}' {problem}") from None
    return values


def to_array(value: Any) -> Array:
    """A new array of float64, with NaN for None, masked elements and the missing values of pandas."""
    if isinstance(value, range) and value[limits.MAX_VALUES :]:
        raise NotNumbers(f"is too long: {limits.TOO_MANY_VALUES}")
    cells = _cells(value)
    if cells.ndim > limits.MAX_AXES:
        raise NotNumbers(f"is nested too deeply: {limits.TOO_MANY_AXES}")
    if cells.dtype.kind in "OU":
        cells = _only_numbers(cells.astype(object, copy=False))
    elif cells.dtype.kind not in "biuf":
        raise NotNumbers(f"holds {cells.dtype.name} values, not real numbers.")
    try:
        return np.array(cells, dtype=np.float64, order="C")
    except OverflowError:
        raise NotNumbers("holds a number too large for double precision.") from None


def _cells(value: Any) -> Array:
    if isinstance(value, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(value), np.nan, to_array(value.data))
    if hasattr(value, "__array__"):
        return np.asarray(value)
    if isinstance(value, list | tuple) and _holds_masks(value):
        value = [to_array(item).tolist() for item in value]
    try:
        return np.array(value, dtype=object)
    except ValueError:
        raise _ragged() from None


def _holds_masks(items: Any, depth: int = 0) -> bool:
    """NumPy drops the masks of arrays that it finds inside a list."""
    if depth > limits.MAX_AXES:
        raise NotNumbers(f"is nested too deeply: {limits.TOO_MANY_AXES}")
    kinds = set(map(type, items))
    if any(issubclass(kind, np.ma.MaskedArray) for kind in kinds):
        return True
    return bool(kinds & {list, tuple}) and any(
        _holds_masks(item, depth + 1) for item in items if isinstance(item, list | tuple)
    )


def _only_numbers(cells: Array) -> Array:
    flat = cells.ravel().tolist()
    others = {kind for kind in set(map(type, flat)) if not issubclass(kind, _NUMBERS)}
    if not others:
        return cells
    if (
        others == {str}
        and not any(cell is not None and _is_numeric(cell) for cell in flat)
        and any(isinstance(cell, str) and not is_value(cell) for cell in flat)
    ):
        raise OnlyText("holds text, not numbers. Code categories as 1, 2, ...")
    return np.array([_number(cell) if type(cell) in others else cell for cell in flat], object).reshape(cells.shape)


def _is_numeric(cell: Any) -> bool:
    """A number that is not NaN, which pandas puts among labels, or text that spells one."""
    return is_number(cell) if isinstance(cell, str) else cell == cell


def _number(cell: Any) -> Any:
    if isinstance(cell, str):
        if cell.lower() not in _WORDS:
            raise NotNumbers(f"holds the text {shown(cell)} where a number should be.")
        return _WORDS[cell.lower()]
    if "pandas" in sys.modules and cell is sys.modules["pandas"].NA:
        return np.nan
    if isinstance(cell, np.ndarray) and cell.ndim == 0:
        return to_array(cell).item()
    if isinstance(cell, list | tuple | range) or (hasattr(cell, "__array__") and np.ndim(cell)):
        raise _ragged()
    raise NotNumbers(f"holds a {type(cell).__name__} where a number should be.")


def _ragged() -> NotNumbers:
    return NotNumbers("is ragged: its rows differ in length. Pad the short ones with missing values.")
