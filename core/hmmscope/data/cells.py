"""What one cell of a table or a list holds: a number, a date, text or nothing."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Literal

Kind = Literal["number", "date", "text", "empty"]

MISSING = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>", "NaT")
# Among numbers these are missing too, as are a spreadsheet's errors in any language. Elsewhere they may be words.
_NO_NUMBER = re.compile(r"n\.?/?a\.?|nan|null|none|missing|[.?]|[-–—]+|#[A-ZА-Я¡¿][\w/!?.¡]*", re.IGNORECASE)
_TRIMMINGS = re.compile(r"^[=']|[\"$€£¥%]|(?<=\d)['’ \u00a0\u202f](?=\d{3}(?!\d))")
_NUMBERS = {
    decimal: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}|\d{{1,15}})(?:[{decimal}]\d*)?"
        rf"|\d*[{decimal}]\d+|inf|infinity)(?:e[-+]?\d+)?",
        re.IGNORECASE | re.ASCII,
    )
    for decimal, group in (".,", ",.")
}
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:z|[a-z]{3,4}|[-+]\d\d(?::?\d\d)?))?"
_MONTH = r"(?:ja|f[eé]|m[aä]|a[pvbugo]|ju|se|o[ckut]|no|d[eéi]|en|g[ei]|lu)[^\W\d_]{1,8}\.?"
_DATE = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.]) ?\d\d?\2 ?\d\d(?:\d\d)?|\d{{4}}[-/]\d\d|\d\d?/\d{{4}}"
    rf"|\d{{4}}[- ]?[qmw]\d\d?|q[1-4][- ]\d{{4}}|\d{{4}} {_MONTH}|\d\d?\.?[- ]{_MONTH}[- ]\d\d(?:\d\d)?"
    r"|\d{4}[年년] ?\d\d?[月월](?: ?\d\d?[日일])?"
    rf"|(?:[a-z]{{3,9}},? )?{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}|{_MONTH} \d{{4}})(?:[t ,]+{_CLOCK})?|{_CLOCK}",
    re.IGNORECASE,
)


def is_missing(cell: str) -> bool:
    """Whether the cell, if it stands among numbers, says that there is none."""
    return cell in MISSING or _NO_NUMBER.fullmatch(cell) is not None


def number(cell: str, decimal: str = ".") -> float | None:
    """The cell's value, NaN if it is missing, or None if it is no number. Units of money and % are dropped.

    >>> number("1.234,5", ","), number("-2e3"), number("$1,200"), number("two")
    (1234.5, -2000.0, 1200.0, None)
    """
    if is_missing(cell := cell.strip()):
        return math.nan
    bare = _TRIMMINGS.sub("", cell if cell.isascii() else unicodedata.normalize("NFKC", cell)).strip().replace("−", "-")
    if bare.startswith("(") and bare.endswith(")"):  # As accountants write a loss.
        bare = f"-{bare[1:-1]}"
    if not _NUMBERS[decimal].fullmatch(bare):
        return None
    return float(bare.replace("," if decimal == "." else ".", "").replace(",", "."))


def kind_of_cell(cell: str) -> Kind:
    if is_missing(cell):
        return "empty"
    if number(cell) is not None or number(cell, ",") is not None:
        return "number"
    return "date" if len(cell) < 50 and _DATE.fullmatch(cell) else "text"


def kind_of_column(cells: Iterable[str]) -> Kind:
    """What most of its filled cells are. A tie goes to the last of them, since a heading is text."""
    filled = (kind for kind in map(kind_of_cell, reversed(list(cells))) if kind != "empty")
    kinds = Counter(islice(filled, 40))
    return max(kinds, key=kinds.__getitem__, default="empty")


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark under which more of the cells are numbers. None where each could be 1,234 in either sense."""
    cells = [cell for cell in cells if "," in cell or "." in cell]
    if not any("," in cell for cell in cells):
        return "."
    by_point, by_comma = (sum(number(cell, mark) is not None for cell in cells) for mark in ".,")
    if by_point == by_comma and any("," in cell and number(cell) is not None for cell in cells):
        return None
    return "," if by_comma > by_point else "."


def plain_name(name: str) -> str:
    """A heading without its case and punctuation, so that `Adj Close` is R's `Adj.Close`."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name
