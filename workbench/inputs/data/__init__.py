"""Reads data in the forms that BUGS, R, Stan and spreadsheets leave it in. Nothing in a file is ever executed."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.errors import InputError
from workbench.inputs.data.dataset import ArrayOrder, DataSet, Source
from workbench.inputs.data.formats import lists_in_text, parts_of_file
from workbench.inputs.data.parts import Part, split_data_from_inits
from workbench.inputs.data.python import from_python
from workbench.inputs.data.stan_json import to_json
from workbench.inputs.names import listed

__all__ = ["ArrayOrder", "DataSet", "from_python", "read_data", "read_lists", "to_json"]


def read_data(paths: Iterable[Path | str], array_order: ArrayOrder | None = None) -> DataSet:
    """Read the files that together make up one data set. `array_order` settles arrays that could be in either."""
    merged = _Merger()
    for path in map(Path, paths):
        source, parts = parts_of_file(path, array_order)
        # A file that was given as data, and holds one thing, is data whatever its comments say.
        data, inits = (parts, []) if len(parts) == 1 and not parts[0].name else split_data_from_inits(parts)
        if not data and inits:
            raise InputError(f"{path.name} holds only initial values, by their names or headings. Use --inits for it.")
        if not data or (source.left_out and not any(part.content.values for part in data)):
            raise InputError(f"{path.name} holds no numeric data.")
        merged.add(source, data, inits)
    return merged.result()


def read_lists(text: str, filename: str, array_order: ArrayOrder | None = None) -> list[DataSet]:
    """One data set for each list or table in a text, in order. Loose R assignments together make one."""
    source, parts = lists_in_text(text, filename, array_order)
    sets = [part.content for part in parts]
    return [replace(first, notes=(*source.notes, *first.notes)) for first in sets[:1]] + sets[1:]


class _Merger:
    def __init__(self) -> None:
        self.data = DataSet()
        self.inits: list[Part] = []
        self.notes: list[str] = []

    def add(self, source: Source, data: list[Part], inits: list[Part]) -> None:
        self.notes += source.notes
        here: set[str] = set()
        for part in data:
            # In R, `dat <- list(y = y)` gathers variables that the same file also holds loose.
            may_repeat = here if part.name or part.kind == "variables" else set()
            for name, values in part.content.values.items():
                origin = part.content.origins[name]
                if name not in self.data.values:
                    self.data.values[name], self.data.origins[name] = values, origin
                elif not (name in may_repeat and np.array_equal(values, self.data.values[name], equal_nan=True)):
                    filename, line = self.data.origins[name]
                    where = f"{filename}, line {line}" if line else filename
                    raise source.error(origin[1], f"'{name}' is already defined in {where}. Keep one of the two.")
            here |= part.content.values.keys()
        self.notes += [note for part in data + inits for note in part.content.notes]
        if inits:
            which = listed(dict.fromkeys(part.name or f"line {part.line}" for part in inits))
            self.notes.append(f"{source.filename}: lists taken for initial values and not for data: {which}.")
        self.inits += inits

    def result(self) -> DataSet:
        inits = tuple(part.content.values for part in self.inits)
        return replace(self.data, inits=inits, notes=tuple(dict.fromkeys(self.notes)))
