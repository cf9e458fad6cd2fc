"""A family's rows one above another, each with its posteriors and labels, over their consensus."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bokeh.models import BoxZoomTool, CustomJSTickFormatter, FixedTicker, HoverTool, Range1d, ResetTool

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.base import empty_source, new_figure, set_rows
from hmmscope_explorer.figures.class_labels import ClassLabels

_PIXELS = 62  # For a panel of height 1.
_BAR, _SPACE = 0.21, 0.16
_MOST_POINTS = 2_000


class Panel(NamedTuple):
    """`classes` is -1, and `posteriors` NaN, where the row has a gap. Without posteriors it is only a bar."""

    name: str
    classes: np.ndarray
    posteriors: np.ndarray | None = None
    height: float = 1.0


def row_panel(result: hs.Consensus, row: int) -> Panel:
    likeness = f"{result.identities[row]:.0%} identical" if row else "the query"
    name = f"{result.family.records[row].id[:26]}\nweight {result.weights[row]:.3f}, {likeness}"
    return Panel(name, result.row_classes[row], result.row_posteriors[row])


class FamilyPlot:
    def __init__(self) -> None:
        self.figure = plot = new_figure(
            "family",
            x_range=Range1d(0.5, 1.5),
            y_range=Range1d(1, 0),
            x_axis_label="position in the query",
            sizing_mode="stretch_width",
            height=300,
            toolbar_location="right",
        )
        plot.grid.grid_line_color = plot.yaxis.axis_line_color = plot.yaxis.major_tick_line_color = None
        self._names = empty_source("at", "name")
        code = "return names.data.name[names.data.at.indexOf(tick)] ?? ''"
        plot.yaxis.update(
            ticker=FixedTicker(ticks=[]), formatter=CustomJSTickFormatter(args={"names": self._names}, code=code)
        )
        self._frames = empty_source("left", "right", "top", "bottom")
        self.bars = empty_source(
            "left", "right", "top", "bottom", "colour", "row", "text", "class", name="family labels"
        )
        self.curves = empty_source("xs", "ys", "colour", "class", name="family posteriors")
        plot.quad(source=self._frames, fill_color=palette.NEUTRAL, fill_alpha=0.08, line_color=None)
        bars = plot.quad(source=self.bars, fill_color="colour", line_color=None)
        plot.multi_line("xs", "ys", source=self.curves, color="colour", line_width=1.5)
        self._labels = ClassLabels(plot, self.bars, self.curves)
        zoom = BoxZoomTool(dimensions="width")
        plot.add_tools(
            zoom, ResetTool(), HoverTool(renderers=[bars], tooltips=[("row", "@row"), ("run", "@text")], visible=False)
        )
        plot.toolbar.active_drag = zoom

    def show(self, model: hs.HMM, panels: Sequence[Panel]) -> None:
        colours, length = palette.class_colours(model), len(panels[0].classes)
        step = -(-length // _MOST_POINTS)
        positions = np.arange(1, length + 1, step, dtype=np.float32)
        names, frames, bars, curves, top = [], [], [], [], 0.0
        for name, classes, posteriors, height in panels:
            bottom = top + (height - _SPACE if posteriors is not None else _BAR)
            names.append(((top + bottom) / 2, name))
            for begin, size, own in zip(*hs.find_segments(classes, [0, length])[:3], strict=True):
                if own >= 0:
                    text = f"{model.class_name(model.classes[own])}, {begin + 1} to {begin + size}"
                    if posteriors is not None:
                        text += f", mean posterior {posteriors[begin : begin + size, own].mean():.2f}"
                    bars.append((begin + 0.5, begin + size + 0.5, top, top + _BAR, colours[own], name, text, int(own)))
            if posteriors is not None:
                ceiling = top + _BAR + 0.12
                frames.append((0.5, length + 0.5, ceiling, bottom))
                heights = (bottom - posteriors[::step].T * (bottom - ceiling)).astype(np.float32, order="C")
                curves += [(positions, line, colours[at], at) for at, line in enumerate(heights)]
            top = bottom + _SPACE
        for source, rows in ((self._names, names), (self._frames, frames), (self.bars, bars), (self.curves, curves)):
            set_rows(source, rows)
        self._labels.show(model)
        plot = self.figure
        plot.yaxis.ticker.ticks = [at for at, _ in names]
        plot.x_range.update(start=0.5, end=length + 0.5, reset_start=0.5, reset_end=length + 0.5)
        plot.y_range.update(start=top, end=-_SPACE, reset_start=top, reset_end=-_SPACE)
        plot.height = int(_PIXELS * top) + 56
