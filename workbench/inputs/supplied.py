"""Gathers a model's data and initial values from data files, from memory and from around the BUGS programs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from workbench.errors import InputError
from workbench.inputs.data import DataSet, from_python, read_data, read_lists
from workbench.inputs.drafts import BugsDraft, Draft, StanDraft
from workbench.inputs.names import listed, match
from workbench.inputs.recipe import Recipe
from workbench.inputs.text import read_text
from workbench.model import Array, Data


@dataclass
class Supplied:
    """Values under the names that their files give them."""

    data: Data = field(default_factory=dict)
    inits: list[Data] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def gather(recipe: Recipe, drafts: Sequence[Draft]) -> Supplied:
    order = recipe.manifest.array_order
    programs = {file.resolve() for file in recipe.programs.values() if not isinstance(file, str)}
    data_files = [file for file in recipe.data_files if file.resolve() not in programs]  # their lists are read below
    inits_files = [file for file in recipe.inits_files if file.resolve() not in programs]

    from_files = read_data(data_files, order)
    supplied = Supplied(dict(from_files.values), list(from_files.inits), list(from_files.notes))
    if recipe.data is not None:
        supplied.data |= from_python(recipe.data)
    given = set(supplied.data)
    stan_data = {name for draft in drafts if isinstance(draft, StanDraft) for name in draft.interface.data}
    for draft in drafts:
        if isinstance(draft, BugsDraft) and draft.lists:
            _add_lists(supplied, draft, read_lists(draft.lists, draft.filename, order), stan_data, given)

    if inits_files or recipe.inits:
        if supplied.inits:
            supplied.notes.append("The initial values that were asked for replace those found beside the data.")
        blocks = [block for file in inits_files for block in read_lists(read_text(file), file.name, order)]
        supplied.inits = [block.values for block in blocks] + [from_python(values) for values in recipe.inits]
        supplied.notes += [note for block in blocks for note in block.notes]
    return supplied


def _add_lists(
    supplied: Supplied, draft: BugsDraft, blocks: list[DataSet], stan_data: set[str], given: set[str]
) -> None:
    """Sort the lists in a program's file into data and initial values. `given` came from data files, which win."""
    inits_lines = []
    for block in blocks:
        if not block.values:
            continue
        supplied.notes += block.notes
        line = min(line for _, line in block.origins.values())
        place = f"{draft.filename}, line {line}"
        if _are_inits(block.values, draft, stan_data, supplied.data):
            supplied.inits.append(block.values)
            inits_lines.append(line)
            continue
        new = {name: values for name, values in block.values.items() if name not in supplied.data}
        differing = [n for n, v in block.values.items() if n not in new and not _equal(v, supplied.data[n])]
        if twice := [name for name in differing if name not in given]:
            raise InputError(
                f"{place}: '{twice[0]}' is given a second time, with other values. Keep one data set in the file."
            )
        supplied.data |= new
        if new:
            supplied.notes.append(f"{place}: {listed(new)} read as data.")
        if differing:
            supplied.notes.append(f"{place}: {listed(differing)} replaced by the data that were given separately.")
    if inits_lines:
        supplied.notes.append(f"{draft.filename}: lists read as initial values, on line {listed(inits_lines)}.")


def _equal(first: Array, second: Array) -> bool:
    return np.array_equal(first.squeeze(), second.squeeze(), equal_nan=True)


def _are_inits(values: Data, draft: BugsDraft, stan_data: set[str], data: Data) -> bool:
    names = match(values, draft.own_names, {}, "_")
    if any(name in draft.tree.required for name in names.values()):
        return False
    nodes = {given: name for given, name in names.items() if name in draft.tree.stochastic}
    if any(name in draft.priors and name not in stan_data for name in nodes.values()):
        return True

    def is_unobserved(given: str, name: str) -> bool:
        if given in data and data[given].shape == values[given].shape:  # starts for just the missing elements
            return bool((np.isnan(values[given]) != np.isnan(data[given])).all())
        return draft.has_children(name) and name not in stan_data

    return bool(nodes) and all(is_unobserved(*pair) for pair in nodes.items())
