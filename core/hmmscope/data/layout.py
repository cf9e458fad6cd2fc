"""Where a table lies in a file, told from its first lines: the separator, the heading and the decimal mark."""

import csv
import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from hmmscope.data.cells import Kind, decimal_mark, is_missing, kind_of_column
from hmmscope.data.heading_row import heading_and_start

SPACES, ONE_COLUMN = " ", "\x1f"  # The second is a separator that no text holds.
# A line that starts with #, but not with a cell such as #N/A or #DIV/0!.
COMMENT = re.compile(r"^[ \t]*(?:#(?![A-Z/0]+[!?]?(?:[,;\t|]|$)|[,;\t])|```).*\n?", re.MULTILINE)

_SAMPLED_LINES, _SAMPLED_WIDTH = 150, 60_000
_DECIMAL_COMMA = re.compile(r"\s*[-+−]?\d+(?:,\d+(?:[eE][-+]?\d+)?)?\s*")
_THOUSANDS_POINT = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


class Layout(NamedTuple):
    separator: str
    heading: list[str] | None
    first_line: int  # The index of the line where the rows begin.
    rows: list[list[str]]  # The first of them.
    kinds: list[Kind]
    decimal: str | None  # None where it could be either mark.
    keeps_blanks: bool  # Whether a blank line is a missing value.


def cells_of(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        line = " ".join(line.split())
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:
        return [line]


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _separator(lines: list[str]) -> str:
    """The first of tab, semicolon, comma, bar and spaces that cuts most lines into the same number of cells."""
    body = lines[len(lines) // 3 :] if len(lines) > 5 else lines  # Titles may outnumber the rows of a short table.
    if _has_decimal_commas(lines):
        return ONE_COLUMN
    for separator in ("\t", ";", ",", "|", SPACES):
        rows = [cells_of(line, separator) for line in body[:60]]
        width, count = Counter(map(len, rows)).most_common(1)[0]
        # A spreadsheet may drop the empty cells at the end of a row, and R the one at the start of the heading.
        if separator != SPACES:
            count = sum(len(row) > 1 for row in rows)
        elif len(rows[0]) == width - 1:
            count += 1
        is_cut = count >= max(0.6 * len(rows) if separator != SPACES else 0.8 * len(rows) - 1, min(len(rows), 2))
        if (
            is_cut
            and any(_filled(cells_of(line, separator)) > 1 for line in lines)
            and (separator != SPACES or width > 1)
        ):
            return separator
    return next((mark for mark in "\t;," if all(line.endswith(mark) for line in body)), ONE_COLUMN)


def _has_decimal_commas(lines: list[str]) -> bool:
    """Whether lines such as 0,25 are one number each: under one heading, or where a pair could not be spelt so."""
    numbers = [line for line in lines[1:] if not is_missing(line.strip(' "'))]
    if not all(map(_DECIMAL_COMMA.fullmatch, numbers)) or not any("," in line for line in numbers):
        return False
    if not _DECIMAL_COMMA.fullmatch(lines[0]):
        is_counted = all(line.startswith(f"{row},") for row, line in enumerate(numbers, 1))  # R's row names.
        return len(cells_of(lines[0], ",")) == 1 and not (is_counted and len(numbers) > 2)
    return any("," not in line or re.search(r"^-0,|,0\d", line) for line in numbers)


def _decimal(rows: list[list[str]], kinds: list[Kind], separator: str) -> str | None:
    cells = [cell for row in rows for cell, kind in zip(row[:50], kinds, strict=False) if kind == "number"]
    marked = [cell for cell in cells if "." in cell or "," in cell]
    if separator == ";" and marked and all(map(_THOUSANDS_POINT.fullmatch, marked)) and any(map(str.isdecimal, cells)):
        return None
    # A file that is cut at its commas has points for decimals, and one cut at semicolons mostly has commas.
    return decimal_mark(marked) or {",": ".", ";": ","}.get(separator)


def layout_of(head: str, names: Collection[str] = ()) -> Layout | None:
    """The text as a table, which it may not be meant as. A row that holds one of the plain `names` is the heading."""
    all_lines = [line[:_SAMPLED_WIDTH] for line in head.split("\n", _SAMPLED_LINES)[:_SAMPLED_LINES]]
    numbers = [at for at, line in enumerate(all_lines) if line.strip() and not COMMENT.match(line)]
    if not numbers:
        return None
    separator = _separator([all_lines[at] for at in numbers])
    rows = [cells_of(all_lines[at], separator) for at in numbers]
    body = [row for row in rows if _filled(row)] or rows
    body = body[len(body) // 3 :] if len(body) > 5 else body
    width = max(Counter(map(len, reversed(body))).items(), key=lambda pair: (pair[1], pair[0]))[0]
    kinds = [kind_of_column(row[at] for row in body if at < len(row)) for at in range(width)]
    heading, start = heading_and_start(rows, kinds, names)
    if start >= len(rows):
        return None
    titles = None if heading is None else rows[heading]
    first_line = numbers[start]
    if titles is None and first_line and COMMENT.match(comment := all_lines[first_line - 1]):  # As NumPy writes one.
        commented = cells_of(comment.strip().lstrip("# "), separator)
        is_heading = len(commented) == width and (width > 1 or " " not in commented[0])
        titles = commented if is_heading and "number" in kinds else None
    if titles and len(titles) == width - 1 and kinds[-1] != "empty":
        titles = ["", *titles]
    # A spreadsheet saves a lone column's empty cell as a blank line.
    is_gappy = width == 1 and any(all_lines[first_line + 1 :: 2])
    if is_gappy and heading == start - 1:
        first_line = numbers[start - 1] + 1
    return Layout(
        separator, titles, first_line, rows[start:], kinds, _decimal(rows[start:], kinds, separator), is_gappy
    )
