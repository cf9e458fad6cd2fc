"""A sortable table that draws only the rows in view, so it may have any number."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import panel as pn
from bokeh.models import ColumnDataSource, DataTable, NumberFormatter, StringFormatter, TableColumn
from markupsafe import escape

_STYLE = """
.slick-header-columns, .slick-header-column, .slick-row, .slick-cell, .grid-canvas, .bk-data-table {
  background: transparent !important; color: inherit !important; font: 14px/24px Roboto, system-ui, sans-serif; }
.slick-header-column { font-weight: bold; border-right: 0 !important; cursor: pointer; }
.slick-cell { border-color: transparent transparent #8882 !important; cursor: pointer; }
.slick-row:hover, .slick-cell.selected { background: #8883 !important; }
"""
_ROW_HEIGHT = 28


def _held(document: Any, change: Callable[[], None]) -> None:
    with pn.io.hold(document):
        change()


class SortableTable:
    """Columns of text or numbers. `on_pick` gets the index of a clicked row."""

    def __init__(self, on_pick: Callable[[int], None] | None = None, most_rows: int = 10) -> None:
        self.source = ColumnDataSource()
        self.columns: Mapping[str, Any] = {}
        self._most_rows = most_rows
        self._titles: list[str] = []
        self._table = DataTable(
            source=self.source,
            index_position=None,
            row_height=_ROW_HEIGHT,
            sizing_mode="stretch_width",
            stylesheets=[_STYLE],
            margin=0,
        )
        self.layout = pn.pane.Bokeh(self._table, sizing_mode="stretch_width", margin=0)
        if on_pick:
            self.source.selected.on_change("indices", lambda _, __, rows: on_pick(rows[0]) if rows else None)

    def show(
        self,
        columns: Mapping[str, Any],
        formats: Mapping[str, str] | None = None,
        tips: Mapping[str, str] | None = None,
    ) -> None:
        """`formats` holds numbro patterns, such as "0.0%", for the columns of numbers, and `tips` their meanings."""

        def column(number: int, title: str) -> TableColumn:
            pattern = (formats or {}).get(title)
            formatter = NumberFormatter(format=pattern, nan_format="–") if pattern else StringFormatter()
            # Titles are markup to the browser, while cells are not.
            heading = f'<span title="{escape((tips or {}).get(title, title))}">{escape(title)}</span>'
            return TableColumn(field=f"column{number}", title=heading, formatter=formatter)

        def fill() -> None:
            if self._titles != list(columns):
                self._titles = list(columns)
                self._table.columns = [column(number, title) for number, title in enumerate(columns)]
            self.source.selected.indices = []
            self.source.data = {
                f"column{number}": values if isinstance(values, np.ndarray) else list(values)
                for number, values in enumerate(columns.values())
            }
            rows = max(map(len, columns.values()), default=0)
            self._table.height = self.layout.height = (min(rows, self._most_rows) + 1) * _ROW_HEIGHT + 10

        self.columns = columns
        document = self._table.document
        if document is None or document.session_context is None:
            fill()
        else:
            # A table lays the page out at once, which would repaint any figure whose new data came in the same message
            # before that has been read.
            document.add_next_tick_callback(lambda: _held(document, fill))

    def frame(self) -> Any:
        import pandas as pd

        return pd.DataFrame(self.columns)
