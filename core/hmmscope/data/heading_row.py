"""Which of a table's first rows is its heading, and where its data begin."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from hmmscope.data.cells import Kind, is_missing, kind_of_cell, plain_name
from hmmscope.data.headings import names_ids, names_sequences
from hmmscope.data.spelling import LONGEST_WORD

Row = list[str]

_MOST_TITLES = 60
_UNIT = re.compile(r"[(\[].*[)\]]|.*[/%°].*|")
_RULE = re.compile(r"[-:=]*")
_HOLDS_A_MEASUREMENT = re.compile(r"(?<![A-Za-z\d])\d+[.,．]\d|^[<>~≈]")


def _is_numbered_heading(row: Row, below: Row) -> bool:
    """Columns called 0, 1, 2, as pandas leaves them, or called by years."""
    corner, names = (None, row) if row[0].isdecimal() else (row[0], row[1:])
    if not names or not all(name.isdecimal() and len(name) < 5 for name in names):
        return False
    if any(int(after) - int(before) != 1 for before, after in pairwise(names)):
        return False
    if names[0] == "0":
        has_decimals = not all(cell.isdecimal() for cell in below[-len(names) :])
        return corner == "" or (has_decimals and len(row) > 1)
    return len(names) > 2 and 1500 < int(names[0]) < 2500


def _heads_words(row: Row, below: list[Row]) -> bool:
    """Whether some word is unlike those under it: it never recurs though they do, or it is no sequence as they are."""
    cells = [cell for each in below for cell in each]
    if any(len(cell) > 2 * LONGEST_WORD and " " not in cell for cell in row):
        return False
    if len(row) > 1 and not set(row) & set(cells) and (names_ids(row[0]) or 2 * len(set(cells)) < len(cells)):
        return True
    for at, cell in enumerate(row):
        column = [each[at] for each in below if at < len(each) and not is_missing(each[at])]
        if not below or cell in column or is_missing(cell):
            continue
        recurs = sum(count for count in Counter(column).values() if count > 1) >= 0.75 * len(column)
        if recurs or len(cell) < LONGEST_WORD <= min(map(len, column)):
            return True
        are_capitals = len(column) > 1 and all(map(str.isupper, column)) and not cell.isupper()
        if are_capitals or max(map(len, column)) == 1 < len(cell):
            return True
    return False


def _among_words(rows: list[Row], kinds: Sequence[Kind], named: list[int]) -> tuple[int | None, int]:
    used = len(kinds) - kinds.count("empty")
    first = next((at for at, row in enumerate(rows) if sum(map(bool, row)) >= min(used, 2)), 0)
    if any(named[first : first + 4]):
        first = next(at for at, count in enumerate(named) if count and at >= first)
    elif not (_heads_words(rows[first], rows[first + 1 :]) or (rows[first][0] == "" and len(kinds) > 1)):
        return None, first
    return first, first + 1


class _Rows:
    """The first rows of a table that has a column of numbers or dates."""

    def __init__(self, rows: list[Row], kinds: Sequence[Kind]) -> None:
        self._rows, self._kinds = rows, kinds

    def _found(self, at: int) -> list[Kind]:
        """What the row has in the columns of numbers and dates."""
        cells = zip(self._rows[at], self._kinds, strict=False)
        return [kind_of_cell(cell) for cell, kind in cells if kind in ("number", "date")]

    def has_a_value(self, at: int) -> bool:
        """Whether it has a number or a date where the rows below do, or a word that comes again in its column."""
        row, below = self._rows[at], self._rows[at + 1 :]
        return 2 * len(row) > len(self._kinds) and any(
            any(each[column : column + 1] == [cell] for each in below) if kind == "text" else kind_of_cell(cell) == kind
            for column, (cell, kind) in enumerate(zip(row, self._kinds, strict=False))
            if cell and kind != "empty"
        )

    def is_data(self, at: int) -> bool:
        return "text" not in self._found(at) and self.has_a_value(at)

    def could_head(self, at: int) -> bool:
        """Whether it has words over half of the columns, and no value. Row names need no heading."""
        row = self._rows[at]
        words = sum(kind_of_cell(cell) == "text" for cell in row)
        is_wide = 2 * words > len(self._kinds) - self._kinds.count("empty") or (words > 0 and not (row[0] and row[1:]))
        is_repeated = row in self._rows[at + 1 :]  # Joined files repeat their heading.
        return is_wide and (is_repeated or not self.has_a_value(at))

    def is_suspect(self, at: int) -> bool:
        return any(map(_HOLDS_A_MEASUREMENT.search, self._rows[at]))

    def continues_a_heading(self, at: int) -> bool:
        """Whether it is units, a rule or a further line of names, and not data with a bad or missing value."""
        row = self._rows[at]
        if len(row) > 1 and any(row) and all(map(_RULE.fullmatch, row)):
            return True
        return "text" in self._found(at) and not self.has_a_value(at) and not self.is_suspect(at)


def heading_and_start(rows: list[Row], kinds: Sequence[Kind], names: Collection[str]) -> tuple[int | None, int]:
    """The indices of the heading, if there is one, and of the first row of data.

    The heading is the fullest row of words above the data, or the one that holds most of the plain `names`.
    """
    named = [sum(plain_name(cell) in names or names_sequences(cell) for cell in row) for row in rows[:_MOST_TITLES]]
    if not {"number", "date"} & set(kinds):
        return _among_words(rows, kinds, named)
    table, top = _Rows(rows, kinds), range(len(named))
    first = next((at for at in top if table.is_data(at)), len(named))
    for at in range(max(first - 1, 0), min(first + 1, len(rows) - 1)):
        if _is_numbered_heading(rows[at], rows[at + 1]):
            return at, at + 1

    def rank(at: int) -> tuple[int, ...]:
        is_units = all(map(_UNIT.fullmatch, rows[at]))
        return named[at], not is_units, len(set(rows[at]) - {""}), not table.is_suspect(at), at

    heading = max(filter(table.could_head, top[:first]), key=rank, default=None)
    if heading is None:
        # A first row with a bad cell is not passed over as a title.
        starts = (at for at in top if table.has_a_value(at) or (any(rows[at]) and all(map(is_missing, rows[at]))))
        return None, next(starts, first)
    return heading, next((at for at in range(heading + 1, first) if not table.continues_a_heading(at)), first)
