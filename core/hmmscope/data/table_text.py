"""From a table's text, or a workbook, to its columns. pandas does the parsing."""

import csv
import datetime
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from hmmscope.data.cells import MISSING, kind_of_cell
from hmmscope.data.columns import Column
from hmmscope.data.layout import COMMENT, ONE_COLUMN, SPACES, Layout, cells_of
from hmmscope.data.source import Source, opened_workbook
from hmmscope.errors import InputError

_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum|mean|average)\b", re.IGNORECASE)
_LONE_QUOTE = re.compile(r'^"\s', re.MULTILINE)


def workbook_text(source: Source) -> str:
    """The fullest sheet as CSV, so that one set of rules serves for both."""

    def shown(cell: Any) -> Any:
        if isinstance(cell, datetime.datetime):
            return cell.isoformat(" ").removesuffix(" 00:00:00")
        return " ".join(cell.split()) if isinstance(cell, str) else cell

    assert source.workbook is not None
    with opened_workbook(source.workbook, source.name) as content:
        sheets = pd.read_excel(content, sheet_name=None, header=None, dtype=object, na_filter=False)
    title, sheet = max(sheets.items(), key=lambda pair: (pair[1] != "").to_numpy().sum())
    if sum(each.size > 0 for each in sheets.values()) > 1:
        source.reading.remarks.append(f"only the sheet {title} is read")
    text = sheet.map(shown).to_csv(index=False, header=False, sep=";", lineterminator="\n")
    return text.replace('""\n', "\n") if sheet.shape[1] == 1 else text


def _is_footer(cells: list[str], layout: Layout, follows_a_blank: bool) -> bool:
    """Whether a last line that starts with text is a total or a note, and not a row with a bad or missing cell."""
    has_values = bool({"number", "date"} & set(layout.kinds))
    if has_values and _TOTAL.match(cells[0]):
        return True
    if len(layout.kinds) == 1:
        return has_values and follows_a_blank
    if layout.separator == SPACES:
        return has_values and all(kind_of_cell(cell) == "text" for cell in cells)
    return len(cells) == 1 and (follows_a_blank or " " in cells[0] or layout.kinds[0] != "text")


def _body(text: str, layout: Layout) -> str:
    """The lines of data, without the titles above them or the empty rows, totals and notes below."""
    start, end = 0, len(text)
    for _ in range(layout.first_line):
        start = text.index("\n", start) + 1
    while (begin := text.rfind("\n", start, end)) >= 0:
        line = text[begin + 1 : end].strip("\x1a")
        if (cells := [cell for cell in cells_of(line, layout.separator) if cell]) and not COMMENT.match(line):
            is_new_text = kind_of_cell(cells[0]) == "text" and text.rfind(cells[0], start, begin) < 0
            if not (is_new_text and _is_footer(cells, layout, text[begin - 1] == "\n")):
                break
        end = begin
    body = text[start:end]
    return COMMENT.sub("", body) if "#" in body else body


class _Table:
    def __init__(self, text: str, layout: Layout, name: str) -> None:
        self._text, self._layout, self._name = text, layout, name
        self._body, self._heading = _body(text, layout), layout.heading or []
        self._width = max(len(layout.kinds), len(self._heading), len(layout.rows[0]))
        # In a lone column a blank line is a missing value, as spreadsheets save it, unless every other line is blank.
        self._keeps_blanks = self._width == 1 and any(self._body[:5000].split("\n")[1:40:2])

    def _lines(self) -> Iterator[tuple[int, str]]:
        """Each row's line and its number, for messages."""
        lines = islice(enumerate(io.StringIO(self._text), 1), self._layout.first_line, None)
        return (each for each in lines if (self._keeps_blanks or each[1].strip(" \n")) and not COMMENT.match(each[1]))

    def _place(self, row: int) -> str:
        return f"Line {next(islice(self._lines(), row, None), (row + 1,))[0]:,} of {self._name}"

    def _refuse_a_ragged_line(self) -> None:
        """Between spaces, nothing shows which cell a short line lacks."""
        for row, (_, line) in enumerate(self._lines()):
            count = len(cells_of(line.rstrip("\n"), self._layout.separator))
            if count > self._width or (self._layout.separator == SPACES and 0 < count < self._width):
                raise InputError(
                    f"{self._place(row)} has {count} cells, but the table has {self._width} columns. Write NA for a "
                    "missing value. If commas mark decimals, part the columns with semicolons."
                )

    def _parsed(self, types: list[Any]) -> pd.DataFrame:
        separator = self._layout.separator
        # In a column of words, a quotation mark may be a word itself.
        has_lone_quotes = (
            separator in ("\t", ONE_COLUMN, SPACES) and '"' in self._body and _LONE_QUOTE.search(self._body)
        )
        try:
            return pd.read_csv(
                io.BytesIO(self._body.encode()),
                sep=r"\s+" if separator == SPACES else separator,
                names=range(self._width),
                dtype=dict(enumerate(types)),
                decimal=self._layout.decimal,
                keep_default_na=False,
                na_values=MISSING,
                skip_blank_lines=not self._keeps_blanks,
                skipinitialspace=separator not in (SPACES, "\t"),
                quoting=csv.QUOTE_NONE if has_lone_quotes else csv.QUOTE_MINIMAL,
            )
        except pd.errors.ParserError:
            self._refuse_a_ragged_line()
            raise InputError(f"{self._name} cannot be read as a table: a quotation mark is never closed.") from None

    def _frame(self, is_text: Callable[[str], bool]) -> pd.DataFrame:
        titles, kinds = (
            list(islice([*each, *[""] * self._width], self._width)) for each in (self._heading, self._layout.kinds)
        )
        by_kind = {"number": np.float64, "text": "category"}
        types = [
            object if kind == "number" and is_text(title) else by_kind.get(kind, object)
            for title, kind in zip(titles, kinds, strict=True)
        ]
        try:
            frame = self._parsed(types)
        except InputError:
            raise
        except ValueError:  # Some number is not spelt as pandas has them. `Column.numbers` reads or refuses it.
            frame = self._parsed([object] * self._width)
        if self._layout.separator == SPACES and frame[self._width - 1].isna().any():
            self._refuse_a_ragged_line()
        last = max((at for at, title in enumerate(titles) if title), default=None)
        if last is not None and frame[last].dtype.kind != "f" and (self._width > 1 or kinds[0] != "text"):
            is_heading = (frame[last] == titles[last]) & (
                frame[0].isna() | (frame[0] == titles[0])
            )  # Files were joined.
            frame = frame[~is_heading].reset_index(drop=True) if is_heading.any() else frame
        return frame

    def columns(self, is_text: Callable[[str], bool]) -> list[Column]:
        layout, heading = self._layout, self._heading
        if layout.decimal is None:
            cell = next(cell for row in layout.rows for cell in row if "," in cell and kind_of_cell(cell) == "number")
            raise InputError(
                f"{self._name} has numbers such as {cell}, whose comma could mark decimals or thousands. "
                "Save it with decimal points and no thousands marks."
            )
        if heading and set(layout.kinds[len(heading) :]) - {"empty"}:
            self._width = len(heading)
            self._refuse_a_ragged_line()
        columns: list[Column] = []
        for at, cells in self._frame(is_text).items():
            title = heading[at] if at < len(heading) else ""
            if title or cells.iloc[:100].notna().any() or cells.notna().any():
                is_row_names = bool(heading) and not columns
                name = title if title or is_row_names else f"x{len(columns) + 1}"
                columns.append(Column(name, cells, self._place, layout.decimal, is_unnamed=not heading))
        return columns


def columns_of_text(text: str, layout: Layout, name: str, is_text: Callable[[str], bool]) -> list[Column]:
    """A file's table. Columns whose heading `is_text` keep their digits as they are written."""
    return _Table(text, layout, name).columns(is_text)
