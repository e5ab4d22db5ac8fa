"""Gives a Stan program the data that it declares, in the type and shape that it declares, or says why not."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from workbench.engines.stan.declarations import evaluate
from workbench.errors import InputError
from workbench.inputs.drafts import StanDraft
from workbench.inputs.missing import LARGEST_INT, Part, find_parts, loudest_filler
from workbench.inputs.names import listed, near_miss
from workbench.model import Array, Data

type Bounds = tuple[float | None, float | None]


@dataclass
class StanData:
    values: Data = field(default_factory=dict)
    """Under the program's names."""
    reads: set[str] = field(default_factory=set)
    """The model's names for the data behind them."""
    notes: list[str] = field(default_factory=list)


def bind(draft: StanDraft, data: Data, mapped: Mapping[str, Part], padding: Mapping[str, float | None]) -> StanData:
    bound = _collect(draft, data, mapped)
    incomplete = {draft.names[name]: name for name, values in bound.values.items() if np.isnan(values).any()}
    if refused := {ours: theirs for ours, theirs in incomplete.items() if ours not in padding}:
        raise _refuse_missing(draft, bound.values, refused)
    padded: dict[str, list[str]] = {}
    for name, variable in draft.interface.data.items():  # in order, since sizes and bounds refer to earlier names
        if variable.type not in ("int", "real"):
            raise draft.error(name, f"'{name}' is a tuple or a complex number, and data can only be arrays of reals.")
        values = _shaped(draft, name, bound.values)
        lower, upper = _bounds(draft, name, bound.values)
        if (ours := draft.names[name]) in incomplete:
            filler, why = _filler(draft, name, padding[ours], (lower, upper))
            padded.setdefault(f"{filler:.15g}, {why}", []).append(ours)
            values = np.where(np.isnan(values), filler, values)
        if variable.type == "int":
            _require(draft, name, values, values != np.floor(values), "is declared int")
            _require(draft, name, values, np.abs(values) > LARGEST_INT, f"is an int, which ends at ±{LARGEST_INT}")
            values = values.astype(np.int64)
        if lower is not None:
            _require(draft, name, values, values < lower, f"must be at least {lower:g}")
        if upper is not None:
            _require(draft, name, values, values > upper, f"must be at most {upper:g}")
        bound.values[name] = values
    bound.notes += [f"The NA in {listed(names)} are padding. Stan gets {what}." for what, names in padded.items()]
    return bound


def _collect(draft: StanDraft, data: Data, mapped: Mapping[str, Part]) -> StanData:
    declared = draft.interface.data
    absent = {name: declared[name].ndim for name in declared if name in mapped or draft.names[name] not in data}
    parts, guide = find_parts(absent, data, mapped)
    if unknown := [name for name in absent if name not in parts]:
        raise _refuse_absent(draft, unknown, data)
    bound = StanData()
    for name in declared:
        bound.values[name] = parts[name].take(data, guide) if name in parts else data[draft.names[name]]
        bound.reads.add(parts[name].of if name in parts else draft.names[name])
    if parts:
        made = listed(f"{name} = {part}" for name, part in parts.items())
        bound.notes.append(f"Stan is given the observed (obs) and missing (mis) parts of the data: {made}.")
    return bound


def _refuse_absent(draft: StanDraft, absent: list[str], data: Data) -> InputError:
    name, ours = absent[0], draft.names[absent[0]]
    message = f"'{name}' is not in the data" + (f" (under the model's name for it, '{ours}')" if ours != name else "")
    message += f", nor {'are' if absent[2:] else 'is'} {listed(absent[1:])}." if absent[1:] else "."
    spare = [other for other in data if other not in draft.in_model_names(draft.interface.data)]
    if not data:
        message += " No data were found: name each file with --data."
    elif close := near_miss(name, spare, cutoff=0.6 if spare[1:] else 0):
        message += f" If the data call it '{close}', add --map {close}={name}."
    elif spare:
        message += f" If it is one of {listed(spare)}, say which with --map NAME={name}."
    if data and not draft.interface.data[name].ndim:
        message += f" A number can go in a further data file: list({name} = ...)."
    if incomplete := [other for other in spare if np.isnan(data[other]).any()]:
        message += f" For a part of '{incomplete[0]}', which has NA, use a map such as {incomplete[0]}:obs={name}."
    return draft.error(name, message)


def _refuse_missing(draft: StanDraft, values: Data, refused: dict[str, str]) -> InputError:
    ours, theirs = next(iter(refused.items()))
    missing = np.isnan(values[theirs])
    more = f" (as are {missing.sum() - 1:,} more of its elements)" if missing.sum() > 1 else ""
    return draft.error(
        theirs,
        f"{_first_element(ours, missing)} is NA{more}, and Stan has no NA. If these are padding that the program never "
        f"reads, add {' '.join(f'--padding {name}' for name in refused)}. If they are missing observations, "
        f"declare {theirs}_obs, N_obs and ii_obs in place of {theirs}, and they will be supplied.",
    )


def _shaped(draft: StanDraft, name: str, known: Data) -> Array:
    """Add or drop axes of length 1, which R and BUGS do not keep. The order of the values never changes."""
    values, ndim = known[name], draft.interface.data[name].ndim
    written = draft.declarations[name].sizes if name in draft.declarations else ()
    sizes = [evaluate(size, known) for size in written] if len(written) == ndim else [None] * ndim
    if None not in sizes:
        shape = tuple(int(size or 0) for size in sizes)
        if [size for size in shape if size != 1] == list(values.squeeze().shape) or 0 == values.size == math.prod(
            shape
        ):
            return values.reshape([max(size, 0) for size in shape])
        declared = _describe(shape) + (f" ({', '.join(written)})" if any(not s.isdigit() for s in written) else "")
    elif values.ndim == ndim:
        return values
    elif values.size <= 1:
        return values.reshape((values.size,) * ndim)
    elif values.squeeze().ndim == ndim:
        return values.squeeze()
    else:
        shape, declared = (), f"an array with {ndim} {'axis' if ndim == 1 else 'axes'}"
    ours = draft.names[name]
    message = (
        f"'{name}' is declared as {declared}, but {'it' if ours == name else repr(ours)} is {_describe(values.shape)}"
    )
    if values.ndim > 1 and values.shape == shape[::-1]:
        raise draft.error(name, f"{message} in the data. Both programs must index it the same way round.")
    raise draft.error(name, f"{message} in the data. If the name means something else there, use --map.")


def _describe(shape: tuple[int, ...]) -> str:
    if len(shape) > 1:
        return f"a {' × '.join(map(str, shape))} array"
    return f"a vector of length {shape[0]}" if shape else "a single number"


def _bounds(draft: StanDraft, name: str, known: Data) -> Bounds:
    """The declared bounds: None where there is none, and NaN where only Stan can work it out."""
    declaration = draft.declarations.get(name)

    def value(expression: str | None) -> float | None:
        if expression is None:
            return None
        return math.nan if (found := evaluate(expression, known)) is None else found

    return (value(declaration.lower), value(declaration.upper)) if declaration else (math.nan, math.nan)


def _filler(draft: StanDraft, name: str, chosen: float | None, bounds: Bounds) -> tuple[float, str]:
    """What stands in for an array's padding, and why."""
    if chosen is not None:
        return chosen, "as asked"
    filler, absurd = loudest_filler(draft.interface.data[name].type == "int", *bounds)
    if math.isnan(filler) and bounds != (None, None):
        raise draft.error(name, f"choose a filler within the bounds of '{name}': --padding {draft.names[name]}=VALUE.")
    return filler, "so that reading it would not go unnoticed" if absurd else "the lower bound"


def _require(draft: StanDraft, name: str, values: Array, wrong: Array, rule: str) -> None:
    if wrong.any():
        element = _first_element(draft.names[name], wrong)
        raise draft.error(name, f"'{name}' {rule}, but {element} is {values[wrong].flat[0].item()!r}.")


def _first_element(name: str, chosen: Array) -> str:
    index = np.unravel_index(chosen.argmax(), chosen.shape)
    return f"{name}[{','.join(str(i + 1) for i in index)}]" if index else name
