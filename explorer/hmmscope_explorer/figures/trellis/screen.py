"""A trellis: a column for each position, a row for each state, and the arrows that feed a cell."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from bokeh.models import FixedTicker, HoverTool, Range1d

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.base import (
    FONT,
    NamedAxis,
    empty_source,
    inked,
    lighten,
    new_figure,
    on_rescale,
    on_tap,
    set_rows,
)
from hmmscope_explorer.figures.trellis.arithmetic import number

_MOST_ROWS = 40
_MOST_WRITTEN_ROWS = 12
_WRITTEN_COLUMNS, _PLAIN_COLUMNS = 8, 24
_FEWEST_COLUMNS = 3  # A cell and both its neighbours.
_COLUMN_PIXELS = 85  # For a number to be read, and with room for the row names.
_HALF_WIDTH = 0.36


def columns_in_view(trellis: hs.Trellis, room: int = 0) -> int:
    """`room` is for so many columns of numbers; 0 is for as many as a wide screen shows."""
    written = room or _WRITTEN_COLUMNS
    return written if len(trellis.nodes) <= _MOST_WRITTEN_ROWS else written * _PLAIN_COLUMNS // _WRITTEN_COLUMNS


class Progress(NamedTuple):
    """How far an algorithm has got: the `filled` positions, and the first one that the traceback has reached."""

    filled: range
    traced_from: int
    current: int

    @staticmethod
    def steps(algorithm: str, length: int) -> int:
        return 2 * length if algorithm == "viterbi" else length

    @classmethod
    def after(cls, step: int, algorithm: str, length: int) -> "Progress":
        if algorithm == "backward":
            return cls(range(length - step, length), length, length - step)
        if step <= length:
            return cls(range(step), length, step - 1)
        return cls(range(length), 2 * length - step, 2 * length - step)


class TrellisFigure:
    def __init__(self) -> None:
        self.figure = plot = new_figure(
            "trellis", x_range=Range1d(0.5, 1.5), y_range=Range1d(0.5, -0.5), x_axis_label="position"
        )
        plot.grid.grid_line_color = None
        self._names, self._heads = NamedAxis(plot.yaxis[0]), empty_source("x", "y", "text")
        plot.xaxis.update(ticker=FixedTicker(ticks=[]), major_tick_line_color=None, axis_line_color=None)
        self.cells = empty_source("x", "y", "height", "alpha", "text", "value", "state", name="trellis cells")
        self._pointers, self._traceback = (
            empty_source("x0", "y0", "x1", "y1"),
            empty_source("x0", "y0", "x1", "y1", name="traceback"),
        )
        self._feeds, self._boxes = (
            empty_source("x0", "y0", "x1", "y1", "width"),
            empty_source("x", "y", "height", "width", "colour"),
        )
        plot.segment(source=self._pointers, color=palette.NEUTRAL, line_width=1.3)
        plot.scatter("x0", "y0", source=self._pointers, color=palette.NEUTRAL, size=4)
        cells = plot.rect(
            "x",
            "y",
            2 * _HALF_WIDTH,
            "height",
            source=self.cells,
            fill_color=palette.POSTERIOR,
            fill_alpha="alpha",
            line_color=palette.NEUTRAL,
            line_alpha=0.35,
        )
        plot.segment(source=self._traceback, color=palette.ORANGE, line_width=5, line_cap="round")
        plot.segment(source=self._feeds, color=palette.HIGHLIGHT, line_width="width", line_cap="round")
        plot.rect(
            "x",
            "y",
            2 * _HALF_WIDTH,
            "height",
            source=self._boxes,
            fill_color=None,
            line_color="colour",
            line_width="width",
        )
        text = plot.text(
            "x",
            "y",
            "text",
            source=self.cells,
            text_font={"value": FONT},
            text_align="center",
            text_baseline="middle",
        )
        inked(
            plot.text(
                "x",
                "y",
                "text",
                source=self._heads,
                text_font={"value": FONT},
                text_font_size="18px",
                text_font_style="bold",
                text_align="center",
                text_baseline="middle",
            )
        )
        plot.add_tools(
            HoverTool(renderers=[cells], tooltips=[("state", "@state"), ("position", "@x"), ("value", "@value")])
        )
        on_rescale(
            plot,
            """quietly(text, {text_font_size: {value: `${Math.min(across / 6.6, 24).toFixed(1)}px`}})
            const most = Math.min(down / 3, view.bbox.height / 28, view.bbox.width / 30)
            const names = `${Math.round(Math.max(most, 12))}px`
            if (axis.major_label_text_font_size != names) quietly(axis, {major_label_text_font_size: names})""",
            text=inked(text).glyph,
            axis=plot.yaxis[0],
        )
        self._rows: list[int] = []
        lighten(plot)

    def on_pick(self, pick: Callable[[int, int], None]) -> None:
        """Call `pick` with a clicked cell's position, counted from 0, and node."""
        on_tap(
            self.figure,
            lambda x, y: pick(round(x) - 1, self._rows[round(y)]) if 0 <= round(y) < len(self._rows) else None,
        )

    def on_resize(self, resized: Callable[[int], None]) -> None:
        """Call `resized` with the number of columns of numbers that there is room for."""

        def changed(attr: str, old: int, new: int) -> None:
            if new:
                resized(min(max(new // _COLUMN_PIXELS, _FEWEST_COLUMNS), _WRITTEN_COLUMNS))

        self.figure.on_change("outer_width", changed)

    def show(
        self,
        trellis: hs.Trellis,
        algorithm: str,
        progress: Progress,
        cell: tuple[int, int] | None,
        as_logs: bool,
        room: int = 0,
    ) -> None:
        table = trellis.tables[algorithm]
        is_written = len(trellis.nodes) <= _MOST_WRITTEN_ROWS
        width = min(columns_in_view(trellis, room), len(trellis))
        focus = progress.current if cell is None else cell[0]
        # The view turns a page at a time, and always keeps both neighbours of the focus.
        first = min(max(focus - 1, 0) // max(width - 2, 1) * max(width - 2, 1), len(trellis) - width)
        columns = range(first, first + width)
        with np.errstate(invalid="ignore"):
            shares = np.nan_to_num(np.exp(table[columns] - table[columns].max(axis=1, keepdims=True)))
        feeding = [] if cell is None or algorithm == "posterior" else trellis.working(algorithm, *cell).terms
        path = [(at, trellis.path[at]) for at in columns if at >= progress.traced_from] if trellis.path else []
        needed = [node for _, node in path] + [each.node for each in feeding] + ([cell[1]] if cell else [])
        weight = shares.sum(axis=0) + 1e6 * np.isin(np.arange(len(trellis.nodes)), needed)
        self._rows = sorted(np.argsort(-weight, kind="stable")[:_MOST_ROWS].tolist())
        row_of = {node: row for row, node in enumerate(self._rows)}
        height = 0.85 if not is_written else min(0.16 * (len(self._rows) + 0.5), 0.66)

        def box(at: int, node: int) -> tuple[Any, ...]:
            is_filled = at in progress.filled
            value = number(table[at, node], as_logs, 3) if is_filled else "not yet worked out"
            text = value if is_written and is_filled else ""
            alpha = 0.08 + 0.62 * shares[at - first, node] if is_filled else 0.0
            return at + 1, row_of[node], height, alpha, text, value, trellis.titles[node]

        def link(at: int, before: int, node: int) -> tuple[float, ...]:
            return at + _HALF_WIDTH, row_of[before], at + 1 - _HALF_WIDTH, row_of[node]

        set_rows(self.cells, [box(at, node) for at in columns for node in self._rows])
        pointed = [at for at in columns[1:] if at in progress.filled] if algorithm == "viterbi" else []
        pointers = [
            (at, before, node)
            for at in pointed
            for node, before in enumerate(trellis.pointers(at).tolist())
            if is_written or shares[at - first, node] > 0.05
        ]
        set_rows(
            self._pointers,
            [link(at, before, node) for at, before, node in pointers if before in row_of and node in row_of],
        )
        set_rows(self._traceback, [link(at, before, node) for (_, before), (at, node) in pairwise(path)])
        boxes = [(at + 1, row_of[node], height, 3.5, palette.ORANGE) for at, node in path]
        feeds = []
        if cell is not None:
            boxes.append((cell[0] + 1, row_of[cell[1]], height, 4, palette.HIGHLIGHT))
            largest = max((each.total for each in feeding), default=0.0)
            for each in (each for each in feeding if each.total > -np.inf):
                ends = (cell[0] + 1, cell[1], each.node) if algorithm == "backward" else (cell[0], each.node, cell[1])
                feeds.append((*link(*ends), 1 + 4 * np.exp(each.total - largest)))
        set_rows(self._feeds, feeds)
        set_rows(self._boxes, boxes)
        self._names.show([trellis.titles[node] for node in self._rows])
        top = -0.5 - 0.075 * len(self._rows)
        set_rows(self._heads, [(at + 1, top / 2 - 0.25, trellis.symbols[at][:10]) for at in columns])
        self.figure.xaxis[0].ticker.ticks = [at + 1 for at in columns]
        self.figure.xaxis[0].major_label_overrides = {at + 1: trellis.numbers[at] for at in columns}
        self.figure.x_range.update(start=first + 0.5, end=first + width + 0.5)
        self.figure.y_range.update(start=len(self._rows) - 0.5, end=top)


def trellis_figure(trellis: hs.Trellis, algorithm: str = "forward", as_logs: bool = False) -> Any:
    view = TrellisFigure()
    done = Progress.after(Progress.steps(algorithm, len(trellis)), algorithm, len(trellis))
    view.show(trellis, algorithm, done._replace(current=0), None, as_logs)
    return view.figure
