"""Where a table lies in a file, told from its first lines: the separator, the heading and the decimal mark."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from hmmscope.data.cells import Kind, decimal_mark, is_missing, kind_of_cell, kind_of_column, plain_name
from hmmscope.data.headings import names_ids, names_sequences
from hmmscope.data.spelling import LONGEST_WORD

SPACES, ONE_COLUMN = " ", "\x1f"  # The second is a separator that no text holds.
COMMENT = re.compile(r"^[ \t]*#(?![A-Z/0]+[!?]?(?:[,;\t|]|$)|[,;\t]).*\n?", re.MULTILINE)  # Not #N/A or #DIV/0!.

_SAMPLED_LINES, _SAMPLED_WIDTH = 150, 60_000
_DECIMAL_COMMA = re.compile(r"\s*[-+−]?\d+(?:,\d+(?:[eE][-+]?\d+)?)?\s*")
_UNIT = re.compile(r"[(\[].*[)\]]|.*[/%°].*|")


class Layout(NamedTuple):
    separator: str
    heading: list[str] | None
    first_line: int  # The index of the line where the rows begin.
    rows: list[list[str]]  # The first of them.
    kinds: list[Kind]
    decimal: str | None  # None where it could be either mark.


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
        if is_cut and max(map(_filled, rows)) > 1 and (separator != SPACES or width > 1):
            return separator
    return next((mark for mark in "\t;," if all(line.endswith(mark) for line in body)), ONE_COLUMN)


def _has_decimal_commas(lines: list[str]) -> bool:
    """Whether lines such as 0,25 are one number each: under one heading, or where a pair could not be spelt so."""
    numbers = [line for line in lines[1:] if not is_missing(line.strip())]
    if not all(map(_DECIMAL_COMMA.fullmatch, numbers)) or not any("," in line for line in numbers):
        return False
    if not _DECIMAL_COMMA.fullmatch(lines[0]):
        is_counted = all(line.startswith(f"{row},") for row, line in enumerate(numbers, 1))  # R's row names.
        return len(cells_of(lines[0], ",")) == 1 and not (is_counted and len(numbers) > 2)
    return any("," not in line or re.search(r"^-0,|,0\d", line) for line in numbers)


def _fits(row: list[str], kinds: Sequence[Kind]) -> bool:
    """Whether each column of numbers or dates has one here, or a missing value."""
    typed = [(cell, kind) for cell, kind in zip(row, kinds, strict=False) if kind in ("number", "date")]
    return any(cell for cell, _ in typed) and all(kind_of_cell(cell) in (kind, "empty") for cell, kind in typed)


def _could_head(row: list[str], kinds: Sequence[Kind]) -> bool:
    """Whether each column of numbers or dates has text here. The first needs none, since it may be row names."""
    if len(row) == len(kinds) - 1:
        row = ["", *row]
    used = [at for at, kind in enumerate(kinds) if kind != "empty"]
    typed = [at for at in used[len(used) > 1 :] if kinds[at] != "text"]
    named = [at < len(row) and row[at] != "" and kind_of_cell(row[at]) != kinds[at] for at in typed]
    return all(named) if typed else _filled(row) > 1 or _filled(row) == len(kinds) - kinds.count("empty")


def _is_numbered_heading(row: list[str], below: list[str]) -> bool:
    """Columns called 0, 1, 2, as pandas leaves them, or called by years."""
    corner, names = (row[0], row[1:]) if not row[0].isdecimal() else (None, row)
    if not names or not all(name.isdecimal() and len(name) < 5 for name in names):
        return False
    if any(int(after) - int(before) != 1 for before, after in pairwise(names)):
        return False
    has_decimals = not all(cell.isdecimal() for cell in below[-len(names) :])
    return (names[0] == "0" and (corner == "" or (has_decimals and len(row) > 1))) or (
        len(names) > 2 and 1500 < int(names[0]) < 2500
    )


def _heads_text(row: list[str], below: list[list[str]]) -> bool:
    """Whether some word is unlike those under it: it never recurs though they do, or it is no sequence as they are."""
    cells = [cell for each in below for cell in each]
    if len(row) > 1 and not set(row) & set(cells) and (names_ids(row[0]) or 2 * len(set(cells)) < len(cells)):
        return True
    for at, cell in enumerate(row):
        column = [each[at] for each in below if at < len(each) and not is_missing(each[at])]
        if not column or cell in column or is_missing(cell):
            continue
        counts = Counter(column)
        recurs = sum(count for count in counts.values() if count > 1) >= 0.75 * len(column)
        are_longer = len(cell) < LONGEST_WORD <= min(map(len, column))
        are_capitals = len(column) > 1 and all(map(str.isupper, column)) and not cell.isupper()
        if recurs or are_longer or are_capitals or (len(cell) > 1 and max(map(len, column)) == 1):
            return True
    return False


def _heading_and_start(rows: list[list[str]], kinds: list[Kind], names: Collection[str]) -> tuple[int | None, int]:
    """The indices of the heading, if there is one, and of the first row of data."""
    is_named = [sum(plain_name(cell) in names or names_sequences(cell) for cell in row) for row in rows[:40]]
    is_named += [0] * len(rows)
    if not {"number", "date"} & set(kinds):
        first = next((at for at, row in enumerate(rows) if _could_head(row, kinds)), 0)
        if any(is_named[first : first + 4]):
            first = next(at for at, count in enumerate(is_named) if count and at >= first)
        elif not (_heads_text(rows[first], rows[first + 1 :]) or (rows[first][0] == "" and len(kinds) > 1)):
            return None, first
        return first, first + 1
    start = next((at for at, row in enumerate(rows) if len(row) > len(kinds) // 2 and _fits(row, kinds)), len(rows))
    if start + 1 < len(rows) and _is_numbered_heading(rows[start], rows[start + 1]):
        return start, start + 1
    if start and _is_numbered_heading(rows[start - 1], rows[min(start, len(rows) - 1)]):
        return start - 1, start
    above = [at for at in range(min(start, 40)) if _could_head(rows[at], kinds)]
    heading = max(
        above,
        key=lambda at: (is_named[at], not all(map(_UNIT.fullmatch, rows[at])), len(set(rows[at]) - {""}), at),
        default=None,
    )
    if heading is None and start + 1 < len(rows) and is_named[start] and _filled(rows[start]) > 1:
        return start, start + 1  # Columns that the model or the user calls by a number.
    # A row with a bad cell is not passed over as a title, and a row of bare separators under the heading is a position.
    for at in range(0 if heading is None else heading + 1, start):
        has_value = any(
            kind_of_cell(cell) == kind != "text" for cell, kind in zip(rows[at], kinds, strict=False) if cell
        )
        if (has_value and len(rows[at]) == len(kinds)) or (heading is not None and not _filled(rows[at])):
            return heading, at
    return heading, start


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
    kinds = [kind_of_column(row[at] for row in body[:50] if at < len(row)) for at in range(width)]
    heading, start = _heading_and_start(rows, kinds, names)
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
    sampled = (cell for row in rows[start:] for cell, kind in zip(row[:50], kinds, strict=False) if kind == "number")
    # A file that is cut at its commas has points for decimals, and one cut at semicolons mostly has commas.
    decimal = decimal_mark(sampled) or {",": ".", ";": ","}.get(separator)
    return Layout(separator, titles, first_line, rows[start:], kinds, decimal)
