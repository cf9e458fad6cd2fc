"""A table as coloured cells."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from bokeh.models import BasicTicker, ColorBar, HoverTool, LinearColorMapper, Range1d

from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.base import (
    CENTRED,
    NamedAxis,
    empty_source,
    lighten,
    new_figure,
    on_rescale,
    on_top,
    set_rows,
)

_MOST_CELLS = 30_000
_MOST_WRITTEN = 400

# A cell holds the fullest of its texts that fits in every cell: a number with its remark, the number, or its mark.
_FIT_TEXT = """
const size = Math.min(13, 1.4 * across, 1.4 * down)
const fits = (field) => {
  const texts = layers.flatMap((layer) => layer.data_source.data[field]).map((text) => text.split("\\n"))
  return texts.some(([line]) => line) && texts.every((lines) =>
    (1.25 * lines.length - 0.25) * size < down && lines.every((line) => 0.54 * size * line.length < across))
}
const field = ["stacked", "beside", "text"].find(fits) ?? "mark"
for (const layer of layers) {
  quietly(layer, {visible: across > 4 && down > 4})
  quietly(layer.glyph, {text: {field}, text_font_size: {value: `${size.toFixed()}px`}})
}
"""

CellText = Callable[[int, int], str]  # From a row and a column.


class Heatmap:
    """Cells with named rows and columns, built once and filled by `show`. The first row is at the top.

    Args:
        tooltips: Bokeh tooltips, which may use `@row{name}`, `@column{name}`, `@value` and the extras given to `show`.
    """

    def __init__(self, name: str, tooltips: list[tuple[str, str]], **options: Any) -> None:
        self.figure = plot = new_figure(name, x_range=Range1d(-0.5, 0.5), y_range=Range1d(0.5, -0.5), **options)
        plot.grid.grid_line_color = None
        self._columns, self._rows = NamedAxis(plot.xaxis[0]), NamedAxis(plot.yaxis[0])
        self._mapper = LinearColorMapper(palette=palette.DIVERGING, low=-1, high=1)
        self.cells = empty_source("column", "row", "shade", "value")
        # Bokeh fails on text with a column of colours if the column grows while the page is being laid out.
        self._written = {
            ink: empty_source("x", "y", "text", "beside", "stacked", "mark") for ink in (palette.BLACK, palette.WHITE)
        }
        self._dividers = empty_source("x0", "y0", "x1", "y1")
        self._bands = empty_source("left", "right", "top", "bottom", "colour")
        self.outline = empty_source("left", "right", "top", "bottom", name=f"{name} selection")
        shade = {"field": "shade", "transform": self._mapper}
        cells = plot.rect("column", "row", 1, 1, source=self.cells, fill_color=shade, line_color=None, dilate=True)
        layers = [
            plot.text("x", "y", "text", source=each, text_color=ink, **CENTRED) for ink, each in self._written.items()
        ]
        fit = on_rescale(plot, _FIT_TEXT, layers=layers)
        for source in self._written.values():
            source.js_on_change("data", fit)
        plot.segment("x0", "y0", "x1", "y1", source=self._dividers, color=palette.NEUTRAL, line_width=1)
        plot.quad(source=self._bands, fill_color="colour", line_color=None)
        on_top(plot.quad(source=self.outline, fill_color=None, line_color=palette.HIGHLIGHT, line_width=2.5))
        self.hover = HoverTool(
            renderers=[cells], tooltips=tooltips, formatters={"@row": self._rows.hover, "@column": self._columns.hover}
        )
        plot.add_tools(self.hover)
        self._bar = ColorBar(
            color_mapper=self._mapper,
            width=10,
            padding=4,
            ticker=BasicTicker(desired_num_ticks=5),
            title_text_font_style="normal",
            title_standoff=6,
        )
        plot.add_layout(self._bar, "right")
        self._shape = (0, 0)
        lighten(plot)

    def scale(self, colours: Sequence[str], low: float, high: float, title: str) -> None:
        self._mapper.update(palette=colours, low=low, high=high)
        self._bar.title = title

    def show(
        self,
        rows: Sequence[str],
        columns: Sequence[str],
        values: np.ndarray,
        *,
        drawn: np.ndarray | None = None,
        written: np.ndarray | None = None,
        pattern: str = "{:.2f}",
        text: CellText | None = None,
        remark: CellText | None = None,
        row_groups: Sequence[object] = (),
        column_groups: Sequence[object] = (),
        column_colours: Sequence[str] = (),
        **extras: np.ndarray,
    ) -> None:
        """Draw the cells that `drawn` marks, or all. A small table also has `written`, or its values, in its cells.

        `text` writes a cell in place of the `pattern`, and a `remark` follows where there is room.
        A line is drawn wherever a group changes, and `column_colours` makes a band under the columns.
        """
        height, width = self._shape = values.shape
        row, column = np.nonzero(~np.isnan(values) if drawn is None else drawn)
        shades = np.clip(values[row, column], self._mapper.low, self._mapper.high)
        if len(row) > _MOST_CELLS:
            strongest = np.argpartition(-np.abs(shades), _MOST_CELLS)[:_MOST_CELLS]
            row, column, shades = row[strongest], column[strongest], shades[strongest]
        numbers = {"shade": shades, "value": values[row, column]} | {
            key: table[row, column] for key, table in extras.items()
        }
        self.cells.data = {"column": column.astype(np.int32), "row": row.astype(np.int32)} | {
            key: part.astype(np.float32) for key, part in numbers.items()
        }
        table = values if written is None else written
        self._write(
            row, column, shades, text or (lambda *cell: pattern.format(table[cell]).replace("inf", "∞")), remark
        )
        self._rows.show(rows)
        self._columns.show(columns)
        longest = max(map(len, columns), default=0)
        self.figure.xaxis.major_label_orientation = (
            "vertical" if longest > 1 and width * min(longest, 14) > 50 else "horizontal"
        )
        band = 0.025 * height if column_colours else 0.0
        self.figure.x_range.update(start=-0.5, end=width - 0.5)
        self.figure.y_range.update(start=height - 0.5 + band, end=-0.5)
        lines = [(at, -0.5, at, height - 0.5) for at in _changes(column_groups)]
        set_rows(self._dividers, lines + [(-0.5, at, width - 0.5, at) for at in _changes(row_groups)])
        edges = [-0.5, *_changes(column_colours, every=True), width - 0.5] if column_colours else []
        set_rows(
            self._bands,
            [
                (left, right, height - 0.5 + band / 4, height - 0.5 + band, column_colours[int(left + 0.5)])
                for left, right in pairwise(edges)
            ],
        )

    def _write(
        self, row: np.ndarray, column: np.ndarray, shades: np.ndarray, text: CellText, remark: CellText | None
    ) -> None:
        colours, low, high = self._mapper.palette, self._mapper.low, self._mapper.high
        is_marked, is_small = palette.is_marked(shades, low, high), self._shape[0] * self._shape[1] <= _MOST_WRITTEN
        kept = is_marked | is_small
        cells = zip(*(each[kept].tolist() for each in (row, column, shades, is_marked)), strict=True)
        texts: dict[str, list[Any]] = {ink: [] for ink in self._written}
        for y, x, shade, marked in cells:
            parts = [part for write in (text, remark) if is_small and write and (part := write(y, x))]
            fill = colours[int((shade - low) / (high - low) * (len(colours) - 1))]
            texts[palette.ink_on(fill)].append(
                (x, y, "".join(parts[:1]), " ".join(parts), "\n".join(parts), "+" if marked else "")
            )
        for ink, source in self._written.items():
            set_rows(source, texts[ink])

    def highlight(self, row: int | None = None, column: int | None = None) -> None:
        height, width = self._shape
        boxes = [] if row is None else [(-0.5, width - 0.5, row - 0.5, row + 0.5)]
        set_rows(self.outline, boxes + ([] if column is None else [(column - 0.5, column + 0.5, -0.5, height - 0.5)]))


def _changes(groups: Sequence[object], every: bool = False) -> list[float]:
    """Where one group gives way to the next. Unless `every`, nothing if no group has two members."""
    found = [at + 0.5 for at, (first, second) in enumerate(pairwise(groups)) if first != second]
    return found if every or len(found) < len(groups) - 1 else []
