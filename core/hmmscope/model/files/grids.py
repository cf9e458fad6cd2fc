"""CSV, TSV and Excel files as grids of text."""

import csv
import datetime
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from hmmscope.data.source import Source, opened_workbook
from hmmscope.errors import MOST_STATES, InputError
from hmmscope.numeric import number_or_none

_MOST_ROWS, _MOST_COLUMNS = 3 * MOST_STATES, 16_384
_MOST_CELLS = 5_000_000


class Grid(NamedTuple):
    """Rows of equal length. `name` is the file's, with the sheet's."""

    name: str
    rows: list[list[str]]


def _text(cell: object) -> str:
    if isinstance(cell, datetime.date):
        return cell.strftime("%d-%b")  # As a CSV file would have it. The caller explains what went wrong.
    return "" if cell is None else " ".join(str(cell).split())


def _side_by_side(name: str, cells: Iterator[tuple[object, ...] | list[str]]) -> Iterator[Grid]:
    """A sheet's grids, which empty columns keep apart."""
    rows, size = [], 0
    for row in islice(cells, 100 * _MOST_ROWS):
        texts = list(map(_text, row))
        while texts and not texts[-1]:
            texts.pop()
        rows.append(texts)
        size += len(row)
        if size > 4 * _MOST_CELLS or (texts and len(rows) > _MOST_ROWS) or len(texts) > _MOST_COLUMNS:
            raise InputError(f"{name} is too large to be a model's tables. Use a model file.")
    rows = rows[:_MOST_ROWS]
    used = {column for row in rows for column, cell in enumerate(row) if cell}
    if max(used, default=0) * len(rows) > 4 * _MOST_CELLS:
        raise InputError(f"{name} is too large to be a model's tables. Use a model file.")
    table = [row + [""] * (max(used, default=0) + 1 - len(row)) for row in rows]
    parts: list[list[int]] = []
    for column in sorted(used):
        # Probabilities after an empty column carry on the same table. A new one starts with names.
        if not parts or (
            column - 1 not in used and not any(0 < (number_or_none(row[column]) or 0) < 1 for row in table)
        ):
            parts.append([])
        parts[-1].append(column)
    for columns in parts:
        yield Grid(name, [[row[column] for column in columns] for row in table])


def workbook_grids(content: bytes, name: str) -> list[Grid]:
    import openpyxl

    grids: list[Grid] = []
    with opened_workbook(content, name) as stream:
        for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()
            grids += _side_by_side(f"{name}, sheet {sheet.title}", sheet.iter_rows(values_only=True))
    return grids


def text_grids(source: Source) -> list[Grid]:
    lines = [line for line in source.lines() if not line.startswith("#")]
    # Where commas are decimal points they outnumber the true separator, so they are the last resort.
    bare = [re.sub(r"\([^()]*\)", "", line) for line in lines]  # The bar in p(a|b) parts nothing.
    separator = next((mark for mark in "\t;|" if sum(mark in line for line in bare) >= 2), ",")
    try:
        return list(_side_by_side(source.name, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    except csv.Error as error:
        raise InputError(f"{source.name} cannot be read as a table: {error}.") from None
