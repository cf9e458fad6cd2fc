"""Tables that a spreadsheet will open."""

import csv
import io
from collections.abc import Iterable

from hmmscope import late_pandas as pd
from hmmscope.numeric import is_number


def as_text(cell: object) -> object:
    """Keep text from being run as a formula, with the apostrophe that spreadsheets take to mean "text"."""
    is_risky = isinstance(cell, str) and len(cell) > 1 and cell.lstrip()[:1] in ("=", "+", "-", "@")
    is_risky = is_risky and not is_number(str(cell))
    return f"'{cell}" if is_risky else cell


def tab_separated(cells: Iterable[str]) -> str:
    """One line without its end, quoted where it has to be."""
    line = io.StringIO()
    csv.writer(line, delimiter="\t").writerow(map(as_text, cells))
    return line.getvalue().removesuffix("\r\n")


def to_csv(table: "pd.DataFrame") -> str:
    """CSV, with the index as a first column where it has a name."""
    table = table.reset_index() if table.index.name else table
    safe = table.apply(lambda column: column if column.dtype.kind in "biuf" else column.map(as_text))
    return safe.rename(columns=as_text).to_csv(index=False, lineterminator="\n")
