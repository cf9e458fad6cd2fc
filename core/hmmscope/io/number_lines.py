"""A record's lines where they hold numbers: a row or a column of them, or a table with a heading."""

import re
from collections.abc import Sequence
from typing import Any

from hmmscope.data.records import UNKNOWN, split_labels
from hmmscope.errors import InputError, listing
from hmmscope.numeric import is_numbers

_CELL_BREAK = re.compile(r"\s*[,;]\s*|\s+")
_WIDEST_TABLE = 5  # Longer lines of one length are a wrapped row.
_LONGEST_COUNT = 6  # Longer runs of digits are symbols, such as dice rolls.


def _cells(line: str) -> list[str]:
    return [cell.strip("\"'") for cell in _CELL_BREAK.split(line.strip(",; "))]


def look_like_numbers(lines: Sequence[str]) -> bool:
    """With no model to ask: whether the first line, or the one under a heading, begins numbers rather than symbols."""
    body = lines[1:200] if len(lines) > 3 and not is_numbers(lines[0]) else lines[:200]
    if not body or not is_numbers(body[0][:200].rpartition(" ")[0] or body[0]):
        return False
    longest = max(map(len, body))
    return "." in body[0] or (
        len(body) > 2
        and all(map(is_numbers, body))
        and longest > 1
        and (longest <= _LONGEST_COUNT or any("." in line for line in body))
    )


def _are_labels(line: str, lines: Sequence[str], classes: set[str]) -> bool:
    if not is_numbers(line):
        return not classes or line in classes or set(split_labels(line)) <= classes | {UNKNOWN} or len(lines) == 1
    # Labels may be digits too. They then stand under one whole row, and are not spelt as it is.
    words, labels = lines[0].split(), split_labels(line)
    fits = len(lines) == 1 and len(labels) == len(words) > 1 and set(labels) <= (classes or set("0123456789"))
    return fits and (" " not in line or not set(words) <= classes)


def _from_table(rows: list[list[str]], heading: list[str], features: Sequence[str]) -> list[list[str]]:
    names = [name.casefold() for name in heading]
    if odd := next((row for row in rows if len(row) != len(heading)), None):
        raise InputError(f"has {len(heading)} headings, but {len(odd)} values in the row {' '.join(odd)[:40]!r}.")
    if features and all(feature.casefold() in names for feature in features):
        columns = [names.index(feature.casefold()) for feature in features]
        return [[row[column] for column in columns] for row in rows]
    if features and len(heading) != len(features):
        raise InputError(
            f"has the columns {listing(heading)}, and the model reads {listing(features)}. "
            "Give its columns those names, or remove the others."
        )
    return rows


def numbers_and_labels(lines: list[str], model: Any) -> tuple[str, str | None]:
    """The numbers as `hmmscope.numeric` spells them, and the last line if that is labels."""
    features, labels = model.emissions.display().columns if model else (), None
    has_heading = len(lines) > 1 and not any(map(is_numbers, _cells(lines[0])))
    if len(lines) > 1 and not has_heading and _are_labels(lines[-1], lines[:-1], set(model.classes if model else ())):
        lines, labels = lines[:-1], lines[-1]
    if len(lines) < 2:
        return "".join(lines), labels
    rows = list(map(_cells, lines))
    widths = set(map(len, rows))
    if has_heading:
        rows = _from_table(rows[1:], rows[0], features)
    elif widths != {len(features) or min(len(rows[0]), _WIDEST_TABLE)}:
        if len(rows) > 2 and len(widths) == 1 and len(rows[0]) <= _WIDEST_TABLE:
            raise InputError(
                f"has {len(rows[0])} numbers on each line, and the model reads {listing(features)}. Head the columns "
                "with their names, or if this is one wrapped row, join its lines. Write decimals with a point."
            )
        return " ".join(lines), labels
    return " ".join(map(",".join, rows)), labels
