"""Reads tables as R and spreadsheets save them: CSV, with semicolons, tabs, bars or spaces too."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import median_high
from typing import Any

from workbench.inputs.data.cells import is_value
from workbench.inputs.data.dataset import Block, DataSet, Source, lines_from
from workbench.inputs.data.table import INDEXED, Table
from workbench.inputs.names import listed

_ONE_COLUMN = "\0"  # no text holds it
_SEPARATORS = ("\t", ";", "|", ",", " ", _ONE_COLUMN)
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 200_000
_IDENTIFIER = re.compile(rf"{INDEXED}|[^\W\d][\w.]*|")
_NAMES_ANYWHERE = ("na",)  # the number of arms, by custom
_NAMES_AT_THE_TOP = (*_NAMES_ANYWHERE, "Na", "inf", "Inf", "INF")  # sodium, and the infected
_SUMMARY = re.compile(r"(?:grand )?totals?:?|sum:?", re.I)


@dataclass(frozen=True)
class _Row:
    line: int
    last_line: int
    cells: list[str]
    """Without the empty ones at the end."""
    fields: int
    quoted: bool
    has_value: bool


@dataclass(frozen=True)
class _Header:
    separator: str
    line: int
    last_line: int
    names: list[str]


def read_delimited(source: Source) -> DataSet:
    header = next(filter(None, (_find_header(source, separator) for separator in _SEPARATORS)), None)
    if not header:
        raise source.error(
            source.line_at(len(source.text) - len(source.text.lstrip())),
            "this is not data in a known format. Expected JSON, R assignments, list(...), a WinBUGS table, "
            "or CSV with a header that names every column (not with numbers) above rows of numbers.",
        )
    block = Block(source)
    table = Table(block, header.names, header.line)
    top = list(islice(lines_from(source.text), header.last_line))
    if any(text.strip() for text in top[: header.line - 1]):
        block.note(f"the header is on line {header.line}; the text above it was passed over.")
    header_end = sum(map(len, top))
    if not table.store_plain(source.text[header_end:], header.separator):
        _read_rows(header, header_end, table)
        # Where semicolons separate the columns, 1.234 is as likely to be a whole number as not.
        table.store(usual_mark=None if header.separator == ";" else ".", labels_allowed=True)
    return block.finish()


def _records(lines: Iterator[str], separator: str, strict: bool) -> Any:
    if separator == " ":
        lines = (text.replace("\t", " ") for text in lines)
    lines = (text.strip(" \n") + "\n" for text in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _read_rows(header: _Header, header_end: int, table: Table) -> None:
    source, width = table.block.source, len(header.names)
    named = len(_trimmed(header.names))
    records = _records(lines_from(source.text, header_end), header.separator, strict=True)
    blank: list[int] = []
    last: list[str] = []
    line = header.last_line + 1
    try:
        for cells in records:
            content = "".join(cells).strip()
            if content in ("", "END") and (width > 1 or cells != [""]):  # pandas writes a lone missing value as ""
                blank.append(line)
            elif len(cells) == width:
                table.add_row(last := cells, line)
            elif len(cells) >= named and not "".join(cells[width:]).strip():
                table.add_row(last := (cells + [""] * width)[:width], line)
            elif not cells[0].startswith("#"):
                raise source.error(
                    line,
                    f"this row has {len(cells)} cells, but the header on line {header.line} has {width}. "
                    "Each row needs a cell for each column, and notes below the table must go.",
                )
            line = header.last_line + records.line_num + 1
    except csv.Error as error:
        raise source.error(line, f"the quotes in this row do not pair up, or a cell is too long ({error}).") from None
    # A label that recurs is a category, such as the total of each year, and not a spreadsheet's bottom line.
    if any(_SUMMARY.fullmatch(cell.strip()) and source.text.count(cell, header_end) == 1 for cell in last[:2]):
        raise source.error(table.lines[-1], "the last row looks like a total, not an observation. Remove it.")
    if named == 1 and blank and table.lines and blank[0] < table.lines[-1]:
        raise source.error(
            blank[0], "in a table of one column, a blank line could be a missing value. Write NA there, or remove it."
        )
    if blank:
        table.block.note(f"dropped the blank row on line {listed(blank)}.")


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _sample(text: str, separator: str) -> list[_Row]:
    """The first rows that are not blank."""
    lines: list[str] = []
    size = 0
    for line in islice(lines_from(text), _SAMPLE_ROWS):
        if size > _SAMPLE_CHARACTERS and len(lines) > 8:
            break
        lines.append(line)
        size += len(line)
    rows: list[_Row] = []
    records = _records(iter(lines), separator, strict=False)
    start = 0
    try:
        for cells in records:
            if filled := _trimmed(cells):
                quoted = lines[start].startswith('"')
                names = _NAMES_ANYWHERE if any(len(row.cells) >= len(filled) for row in rows) else _NAMES_AT_THE_TOP
                has_value = any(is_value(cell) for cell in filled if cell not in names)
                rows.append(_Row(start + 1, records.line_num, filled, len(cells), quoted, has_value))
            start = records.line_num
    except csv.Error:
        pass  # judge by the rows so far: reading the table reports the fault with its line
    return rows


def _find_header(source: Source, separator: str) -> _Header | None:
    """The row of names that is as wide as the rows of numbers below it, if this separator gives one."""
    rows = _sample(source.text, separator)
    body = [row for row in rows if row.has_value]
    if not body or ((fields := median_high(row.fields for row in body)) < 2 and separator != _ONE_COLUMN):
        return None
    width = median_high(len(row.cells) for row in body)
    candidates: list[_Row] = []
    for row in rows:
        if _could_be_header(row, separator, width, body):
            candidates.append(row)
        elif row.has_value and candidates:
            break
        elif len(row.cells) >= width and is_value(next(filter(None, row.cells))):
            return None  # numbers with no names above them
    else:
        return None
    # A title is the same width only by chance, and is then told by its spaces or by the gap below it.
    taken = {row.line for row in rows}
    header = max(
        candidates,
        key=lambda row: (
            not row.cells[0].startswith("#") and all(map(_IDENTIFIER.fullmatch, row.cells)),
            len(row.cells) >= width,
            len(row.cells) == fields,
            row.last_line + 1 in taken,
            -row.line if all(map(_IDENTIFIER.fullmatch, row.cells)) else row.line,
        ),
    )
    row_names = [""] * (len(header.cells) < width and header.fields < width)
    names = [*row_names, header.cells[0].lstrip("# "), *header.cells[1:]] + [""] * (header.fields - len(header.cells))
    return _Header(separator, header.line, header.last_line, names)


def _hides_values(cell: str) -> bool:
    """Whether this is part of a row of data that was split at the wrong separator."""
    return "[" not in cell and bool(re.search("[,;]", cell)) and any(map(is_value, re.split("[,;]", cell)))


def _could_be_header(row: _Row, separator: str, width: int, body: list[_Row]) -> bool:
    if row.has_value or any(map(_hides_values, row.cells)):
        return False
    if separator == _ONE_COLUMN:  # other tables look like one column too, when their header is at fault
        return bool(_IDENTIFIER.fullmatch(row.cells[0])) or not any(
            re.search("[\t;,]", other.cells[0]) for other in (row, *body)
        )
    if len(row.cells) >= width:
        return True
    # R's write.table() gives the column of row names no cell in the header.
    return row.fields == width - 1 and (
        all(other.quoted or not is_value(other.cells[0]) for other in body)
        or (separator != "," and [other.cells[0] for other in body] == [str(n + 1) for n in range(len(body))])
    )
