"""The R constructors that data files use, built from their arguments. No other function is known."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.inputs.data.dataset import ArrayOrder
from workbench.inputs.data.r_values import (
    BY_COLUMN,
    BadValue,
    Item,
    Items,
    Numbers,
    Text,
    Value,
    counts_in,
    fill,
    numbers_in,
    shape_in,
    with_attributes,
)
from workbench.model import Array

_OLD_ATTRIBUTES = {".Dim": "dim", ".Dimnames": "dimnames", ".Names": "names", ".Label": "levels"}


@dataclass(frozen=True)
class Call:
    function: str
    arguments: list[Item]
    assigned: bool
    """Inside `name <- ...`, where WinBUGS never has it."""
    array_order: ArrayOrder | None
    reserve: Callable[[float], None]

    def bind(self, *parameters: str) -> dict[str, Value]:
        """Match arguments to parameters as R does: by name or the start of one, then by position."""
        bound: dict[str, Value] = {}
        for argument in (argument for argument in self.arguments if argument.name):
            matches = [name for name in parameters if name.startswith(argument.name) and name not in bound]
            if len(matches) != 1 and argument.name not in matches:
                raise BadValue(f"{self.function}() cannot be read with the argument '{argument.name}' here.")
            bound[min(matches, key=len)] = argument.value
        free = [name for name in parameters if name not in bound]
        unnamed = [argument.value for argument in self.arguments if not argument.name]
        if len(unnamed) > len(free):
            raise BadValue(f"{self.function}() has too many arguments.")
        return bound | dict(zip(free, unnamed, strict=False))

    def apart_from(self, *options: str) -> list[Item]:
        """The arguments that are values, without the function's options, which change nothing that is read here."""
        return [argument for argument in self.arguments if argument.name not in options]

    def only_argument(self) -> Array:
        return numbers_in(self.bind("x").get("x"), f"the argument of {self.function}()")


def one_number(value: Value, what: str) -> float:
    values = numbers_in(value, what)
    if values.size != 1 or not np.isfinite(values).all():
        raise BadValue(f"{what} must be one finite number.")
    return float(values.item())


def _count(value: Value, what: str) -> int:
    one_number(value, what)
    return counts_in(value, what)[0]


def sequence(start: float, stop: float, step: float | None, reserve: Callable[[float], None]) -> Array:
    """`start:stop` or `seq(start, stop, step)`, with R's tolerance for the last step."""
    if step is None:
        step = 1.0 if stop >= start else -1.0
    if step == 0 or (steps := (stop - start) / step) < 0:
        raise BadValue("the step of seq() does not lead from its start to its end.")
    reserve(steps + 1)
    return np.clip(start + np.arange(int(steps + 1e-10) + 1) * step, min(start, stop), max(start, stop))


def _structure(call: Call) -> Value:
    content = [argument for argument in call.arguments if argument.name in ("", ".Data")]
    if len(content) != 1:
        raise BadValue("structure() needs its values once, as in structure(.Data=c(...), .Dim=c(...)).")
    others = [argument for argument in call.arguments if argument is not content[0]]
    attributes = {_OLD_ATTRIBUTES.get(argument.name, argument.name): argument.value for argument in others}
    if len(attributes) < len(others):
        raise BadValue("structure() has the same attribute twice.")
    value = with_attributes(content[0].value, attributes)
    if not isinstance(value, Numbers):
        return value
    if "dim" not in attributes:
        if any(name.lower().strip(".") in ("dim", "dims") for name in attributes) or (
            content[0].name and not call.assigned and attributes.keys().isdisjoint(("class", "names"))
        ):
            raise BadValue("structure() needs its dimensions as .Dim=c(...), spelt just so.")
        return value
    shape = shape_in(attributes["dim"])
    order, remark = _array_order(call, value.values, shape)
    return Numbers(fill(value.values, shape, order), value.remarks + ((remark,) if len(shape) > 1 else ()))


def _array_order(call: Call, values: Array, shape: tuple[int, ...]) -> tuple[ArrayOrder, str]:
    """Whether WinBUGS or R wrote this array. The user's option settles only what the text leaves open."""
    tagged = any(argument.name == ".Data" for argument in call.arguments)
    marks_of_r = call.assigned or any(
        argument.has_integer
        or argument.name in ("dim", "dimnames", ".Dimnames")
        or (argument.name == ".Dim" and argument.has_range)
        for argument in call.arguments
    )
    overruled = "; --array-order applies only to arrays that could be either"
    if tagged and not call.assigned:
        remark = "arrays filled by row, as WinBUGS does, since they have .Data= in a bare list(...)"
        return "row", remark + (overruled if call.array_order == "column" else "")
    if marks_of_r and not tagged:
        return "column", f"{BY_COLUMN}, since they are in R's notation" + (
            overruled if call.array_order == "row" else ""
        )
    if call.array_order:
        return call.array_order, f"arrays filled by {call.array_order}, as --array-order says"
    if np.array_equal(fill(values, shape, "row"), fill(values, shape, "column"), equal_nan=True):
        return "row", "arrays that are the same filled by row or by column"
    why = "has WinBUGS's .Data= inside an R assignment" if tagged else "has neither WinBUGS's .Data= nor any mark of R"
    raise BadValue(
        f"the array {why}, so its order is ambiguous, and a wrong guess would scramble it. "
        "Give --array-order row if it was laid out for WinBUGS, or --array-order column if for R."
    )


def _combine(call: Call) -> Value:
    parts = [argument.value for argument in call.apart_from("use.names", "recursive") if argument.value is not None]
    if any(isinstance(part, Items) for part in parts):
        raise BadValue("c() cannot be read with a list inside it.")
    arrays = [part.values.ravel(order="F") for part in parts if isinstance(part, Numbers)]
    if len(arrays) == len(parts):
        return Numbers(np.concatenate([np.empty(0), *arrays]))
    if not all(np.isnan(array).all() for array in arrays):
        raise BadValue("c() mixes numbers with quoted text.")
    return Text([string for part in parts for string in (part.strings if isinstance(part, Text) else [""])])


def _data_frame(call: Call) -> Value:
    columns = call.apart_from("stringsAsFactors", "check.names", "check.rows", "fix.empty.names", "row.names")
    if len({len(np.atleast_1d(item.value.values)) for item in columns if isinstance(item.value, Numbers)}) > 1:
        raise BadValue("the columns of data.frame() differ in length.")
    return Items(columns, is_frame=True)


def _filled(call: Call, values: Array, shape: tuple[int, ...], order: ArrayOrder) -> Array:
    """One value fills a whole array. R would recycle any other shortfall too, which is usually a slip."""
    if values.size != 1:
        return fill(values, shape, order)
    call.reserve(math.prod(shape))
    return np.full(shape, values.item())


def _matrix(call: Call) -> Value:
    given = call.bind("data", "nrow", "ncol", "byrow", "dimnames")
    values = numbers_in(given["data"], "the data of matrix()") if "data" in given else np.array(np.nan)
    rows, columns = (_count(given[name], name) if name in given else None for name in ("nrow", "ncol"))
    if rows is None:
        rows = math.ceil(values.size / (columns or 1))
    if columns is None:
        columns = math.ceil(values.size / (rows or 1))
    if "byrow" in given and one_number(given["byrow"], "byrow"):
        return Numbers(_filled(call, values, (rows, columns), "row"), ("matrices filled by row, as byrow= says",))
    return Numbers(_filled(call, values, (rows, columns), "column"), (BY_COLUMN,))


def _array(call: Call) -> Value:
    given = call.bind("data", "dim", "dimnames")
    values = numbers_in(given["data"], "the data of array()") if "data" in given else np.array(np.nan)
    shape = shape_in(given["dim"]) if "dim" in given else (values.size,)
    return Numbers(_filled(call, values, shape, "column"), (BY_COLUMN,))


def _bind_together(call: Call) -> Value:
    parts = [numbers_in(each.value, f"the arguments of {call.function}()") for each in call.apart_from("deparse.level")]
    rows = [np.atleast_2d(part.T if call.function == "cbind" else part) for part in parts]
    widths = {row.shape[1:] for row in rows if row.size != 1} or {(1,)}
    if not rows or len(widths) > 1 or any(row.ndim > 2 for row in rows):
        raise BadValue(f"{call.function}() needs vectors or matrices of matching size.")
    (width,) = widths.pop()
    stacked = np.vstack([_filled(call, row, (1, width), "row") if row.size == 1 else row for row in rows])
    return Numbers(stacked.T if call.function == "cbind" else stacked)


def _transpose(call: Call) -> Value:
    values = call.only_argument()
    if values.ndim > 2:
        raise BadValue("t() needs a vector or a matrix.")
    return Numbers(values.T if values.ndim == 2 else values.reshape(1, values.size))


def _diagonal(call: Call) -> Value:
    given = call.bind("x", "nrow")
    values = numbers_in(given.get("x"), "the argument of diag()")
    if values.ndim > 1:
        raise BadValue("diag() can be read only with a size or a vector.")
    if "nrow" in given:
        size = _count(given["nrow"], "nrow")
    elif values.size == 1:
        size, values = _count(given["x"], "the size of diag()"), np.array(1.0)
    else:
        size = values.size
    call.reserve(size * size)
    return Numbers(np.diag(_filled(call, values, (size,), "row")))


def _repeat(call: Call) -> Value:
    given = call.bind("x", "times", "length.out", "each")
    each = _count(given["each"], "each") if "each" in given else 1
    if isinstance(given.get("x"), Text):
        return Text([])  # labels are left out, so their number does not matter
    values = numbers_in(given.get("x"), "the first argument of rep()").ravel(order="F")
    call.reserve(values.size * (each - 1) if each else 0)
    values = values.repeat(each)
    if "length.out" in given:
        length = _count(given["length.out"], "length.out")
        call.reserve(length)
        return Numbers(np.resize(values if values.size else np.nan, length))
    times = counts_in(given["times"], "times") if "times" in given else [1]
    if len(times) not in (1, values.size):
        raise BadValue("rep() needs one count, or one for each value.")
    call.reserve(values.size * times[0] if len(times) == 1 else sum(times))
    return Numbers(np.tile(values, times[0]) if len(times) == 1 else values.repeat(times))


def _seq(call: Call) -> Value:
    given = {name: one_number(value, name) for name, value in call.bind("from", "to", "by", "length.out").items()}
    if "length.out" not in given:
        start, stop = (1.0, given["from"]) if set(given) == {"from"} else (given.get("from", 1), given.get("to", 1))
        return Numbers(sequence(start, stop, given.get("by"), call.reserve))
    length = _count(Numbers(np.array(given["length.out"])), "length.out")
    call.reserve(length)
    if "to" not in given:
        return Numbers(given.get("from", 1) + np.arange(length) * given.get("by", 1.0))
    if "from" not in given or "by" in given:
        raise BadValue("seq() with length.out can be read with 'from' and either 'to' or 'by'.")
    return Numbers(np.linspace(given["from"], given["to"], length))


def _seq_len(call: Call) -> Value:
    length = _count(call.bind("length.out").get("length.out"), "the length")
    call.reserve(length)
    return Numbers(np.arange(1.0, length + 1))


def _zeros(call: Call) -> Value:
    given = call.bind("length")
    length = _count(given["length"], "the length") if given else 0
    call.reserve(length)
    return Numbers(np.zeros(length))


def _convert(call: Call) -> Value:
    values = call.only_argument()
    if call.function == "as.integer" and (values != np.trunc(values))[~np.isnan(values)].any():
        raise BadValue("as.integer() would cut the fractions off these values.")
    return Numbers(values.ravel(order="F") if values.ndim else values)


def _extent(call: Call) -> Value:
    values = call.only_argument()
    if call.function == "length":
        return Numbers(np.array(float(values.size)))
    if values.ndim < 2:
        raise BadValue(f"{call.function}() needs a matrix.")
    return Numbers(np.array(float(values.shape[call.function == "ncol"])))


FUNCTIONS: dict[str, Callable[[Call], Value]] = {
    "c": _combine,
    "list": lambda call: Items(call.arguments),
    "structure": _structure,
    "data.frame": _data_frame,
    "matrix": _matrix,
    "array": _array,
    "t": _transpose,
    "diag": _diagonal,
    "rep": _repeat,
    "seq": _seq,
    "seq_len": _seq_len,
    "character": lambda call: Text([]),
    **dict.fromkeys(("cbind", "rbind"), _bind_together),
    **dict.fromkeys(("integer", "numeric", "double", "logical"), _zeros),
    **dict.fromkeys(("as.integer", "as.numeric", "as.double"), _convert),
    **dict.fromkeys(("length", "nrow", "ncol"), _extent),
}
