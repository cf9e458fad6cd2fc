"""The correspondence plot of states and loop types, and the table behind it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from bokeh.models import CustomJS, HoverTool, Range1d

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.base import FONT, empty_source, inked, new_figure, on_rescale, on_tap, on_top, set_rows
from hmmscope_explorer.figures.correspondence_data import axis_titles, point_columns, type_name
from hmmscope_explorer.figures.heatmap import Heatmap

# Distances mean something only if both axes have one scale. Each name then goes to its least crowded side,
# the loop types' first. A state with no free side is left to its tooltip.
_FIT = """
const {x, y, text, size, marker} = points.data
if (!x.length) return
const {width, height} = view.frame.bbox
const [left, right, bottom, top] = [Math.min(...x), Math.max(...x), Math.min(...y), Math.max(...y)]
const scale = Math.min((width - 150) / Math.max(right - left, 1e-3), (height - 70) / Math.max(top - bottom, 1e-3))
quietly(plot.x_range, {start: (left + right - width / scale) / 2, end: (left + right + width / scale) / 2})
quietly(plot.y_range, {start: (bottom + top - height / scale) / 2, end: (bottom + top + height / scale) / 2})
const boxes = Array.from(x, (_, at) => [x[at] * scale, -y[at] * scale, size[at] / 2, size[at] / 2])
const shared = (a, b, axis) => Math.max(0, a[axis + 2] + b[axis + 2] - Math.abs(a[axis] - b[axis]))
for (let at = x.length - 1; at >= 0; at--) {
  const half = 4.2 * text[at].length + 2, gap = size[at] / 2 + 2
  const sides = [[0, -1], [1, 0], [-1, 0], [0, 1], [1, -1], [-1, -1], [1, 1], [-1, 1]]
  const options = sides.map(([dx, dy]) => [boxes[at][0] + dx * (half + gap), boxes[at][1] + dy * (gap + 8), half, 8])
  const covered = (box) => boxes.reduce((sum, other) => sum + shared(box, other, 0) * shared(box, other, 1), 0)
  const costs = options.map(covered)
  const best = options[costs.indexOf(Math.min(...costs))]
  points.data.dx[at] = best[0] - boxes[at][0]
  points.data.dy[at] = best[1] - boxes[at][1]
  points.data.shown[at] = Math.min(...costs) < 25 || marker[at] == "diamond" ? text[at] : ""
  if (points.data.shown[at]) boxes.push(best)
}
points.change.emit()
"""


class CorrespondencePlot:
    def __init__(self) -> None:
        self.figure = plot = new_figure("correspondence", x_range=Range1d(-1, 1), y_range=Range1d(-1, 1))
        self._points = empty_source(
            "x", "y", "text", "shown", "size", "marker", "colour", "style", "dx", "dy", name="correspondence points"
        )
        self._chosen = empty_source("x", "y", "size", name="correspondence selection")
        self._states: tuple[str, ...] = ()
        plot.grid.grid_line_color = None
        plot.hspan(y=[0], line_color=palette.NEUTRAL, line_dash="dashed", line_alpha=0.6)
        plot.vspan(x=[0], line_color=palette.NEUTRAL, line_dash="dashed", line_alpha=0.6)
        on_top(
            plot.scatter(
                "x", "y", size="size", source=self._chosen, fill_color=None, line_color=palette.HIGHLIGHT, line_width=4
            )
        )
        points = inked(
            plot.scatter("x", "y", size="size", marker="marker", source=self._points, fill_color="colour", line_width=1)
        )
        inked(
            plot.text(
                "x",
                "y",
                "shown",
                source=self._points,
                x_offset="dx",
                y_offset="dy",
                text_font={"value": FONT},
                text_font_size="15px",
                text_font_style="style",
                text_align="center",
                text_baseline="middle",
            )
        )
        tips = [
            ("", "@name"),
            ("positions", "@count{0,0}"),
            ("share of axis 1", "@first{0.0%}"),
            ("share of axis 2", "@second{0.0%}"),
        ]
        plot.add_tools(HoverTool(renderers=[points], tooltips=tips))
        fit: CustomJS = on_rescale(plot, _FIT, follows_ranges=False, points=self._points)
        self._points.js_on_change("data", fit)

    def on_pick(self, pick: Callable[[str], None]) -> None:
        def tapped(x: float, y: float) -> None:
            data = self._points.data
            distances = np.hypot(data["x"] - x, data["y"] - y)[: len(self._states)]
            pick(
                self._states[distances.argmin()]
                if distances.min() < 0.05 * max(np.ptp(data["x"]), np.ptp(data["y"]))
                else ""
            )

        on_tap(self.figure, tapped)

    def show(self, model: hs.HMM, loops: hs.Loops) -> None:
        columns, self._states = point_columns(model, loops), loops.states
        count = len(columns["name"])
        self._points.data = columns | {
            "shown": list(columns["text"]),
            "dx": np.zeros(count),
            "dy": np.full(count, -18.0),
        }
        self.figure.xaxis.axis_label, self.figure.yaxis.axis_label = axis_titles(loops)

    def select(self, state: str) -> None:
        data = self._points.data
        set_rows(
            self._chosen,
            [
                (data["x"][at], data["y"][at], data["size"][at] + 8)
                for at, name in enumerate(self._states)
                if name == state
            ],
        )


class LoopTable(Heatmap):
    """The counts, coloured by how far each is from what independence would give."""

    def __init__(self) -> None:
        tips = [
            ("state", "@row{name}"),
            ("loop type", "@column{name}"),
            ("positions", "@count{0,0}"),
            ("residual", "@value{+0.0} standard deviations from chance"),
        ]
        super().__init__("loop table", tips, x_axis_location="above")

    def show_loops(self, model: hs.HMM, loops: hs.Loops) -> None:
        residuals = loops.analysis.residuals
        limit = max(float(np.abs(residuals).max()), 4.0)
        self.scale(palette.DIVERGING, -limit, limit, "residual")
        names = [type_name(model, each).replace(" → ", "→") for each in loops.loop_types]
        self.show(loops.states, names, residuals, written=loops.counts, pattern="{:,}", count=loops.counts)
        if len(names) <= 5:
            self.figure.xaxis.major_label_orientation = "horizontal"


def correspondence_plot(model: hs.HMM, loops: hs.Loops) -> Any:
    view = CorrespondencePlot()
    view.show(model, loops)
    return view.figure
