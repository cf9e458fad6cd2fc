"""The correspondence plot of states and loop types, and the table behind it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from bokeh.models import CustomJS, HoverTool, Range1d

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.base import (
    FONT,
    empty_source,
    inked,
    new_figure,
    on_rescale,
    on_tap,
    on_top,
    once_a_frame,
    set_rows,
)
from hmmscope_explorer.figures.correspondence.data import axis_titles, point_columns, share_inside, type_name
from hmmscope_explorer.figures.heatmap import Heatmap
from hmmscope_explorer.figures.naming import titles_of

# Distances mean something only if both axes have one scale. A rare outlier that the frame misses becomes a triangle at
# its edge. Each name then goes to its least crowded side, the loop types' first. A state with no free side is left to
# its tooltip.
_FIT = """
const {x, y, true_x, true_y, is_outlier, text, size, marker, angle, style} = points.data
if (!x.length) return
const {width, height} = view.frame.bbox
const [xs, ys] = [true_x, true_y].map((column) => Array.from(column).filter((_, at) => !is_outlier[at]))
const [left, right, bottom, top] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)]
const scale = Math.min((width - 150) / Math.max(right - left, 1e-3), (height - 70) / Math.max(top - bottom, 1e-3))
if (!(scale > 0)) return
quietly(plot.x_range, {start: (left + right - width / scale) / 2, end: (left + right + width / scale) / 2})
quietly(plot.y_range, {start: (bottom + top - height / scale) / 2, end: (bottom + top + height / scale) / 2})
const within = ({start, end}, place, margin) => Math.min(Math.max(place, start * scale + margin), end * scale - margin)
for (let at = 0; at < x.length; at++) {
  if (!is_outlier[at]) continue
  const inside = (range, value) => (value ? within(range, value * scale, 10) / (value * scale) : 1)
  const share = Math.min(inside(plot.x_range, true_x[at]), inside(plot.y_range, true_y[at]))
  x[at] = share * true_x[at]
  y[at] = share * true_y[at]
  marker[at] = share < 1 ? "triangle" : "circle"
  angle[at] = Math.atan2(-x[at], y[at])
}
const ruler = document.createElement("canvas").getContext("2d")
const boxes = Array.from(x, (_, at) => [x[at] * scale, -y[at] * scale, size[at] / 2, size[at] / 2])
const shared = (a, b, axis) => Math.max(0, a[axis + 2] + b[axis + 2] - Math.abs(a[axis] - b[axis]))
for (let at = x.length - 1; at >= 0; at--) {
  ruler.font = `${style[at]} 15px ${font}`
  const half = ruler.measureText(text[at]).width / 2 + 4, gap = size[at] / 2 + 2
  const sides = [[0, -1], [1, 0], [-1, 0], [0, 1], [1, -1], [-1, -1], [1, 1], [-1, 1]]
  const options = sides.map(([dx, dy]) => [
    within(plot.x_range, boxes[at][0] + dx * (half + gap), half),
    -within(plot.y_range, -boxes[at][1] - dy * (gap + 8), 9),
    half,
    8,
  ])
  const covered = (box) => boxes.reduce((sum, other) => sum + shared(box, other, 0) * shared(box, other, 1), 0)
  const costs = options.map(covered)
  const best = options[costs.indexOf(Math.min(...costs))]
  points.data.dx[at] = best[0] - boxes[at][0]
  points.data.dy[at] = best[1] - boxes[at][1]
  points.data.shown[at] = Math.min(...costs) < 25 || marker[at] == "diamond" ? text[at] : ""
  if (points.data.shown[at]) boxes.push(best)
}
points.change.emit()
follow.execute(plot)
"""
# Only the browser knows where an outlier is drawn.
_FOLLOW_OUTLIER = """
const [row] = chosen.data.row
if (!points.data.is_outlier[row]) return
chosen.data.x[0] = points.data.x[row]
chosen.data.y[0] = points.data.y[row]
chosen.change.emit()
"""
_POINT_COLUMNS = ("x", "y", "true_x", "true_y", "is_outlier", "size", "marker", "angle", "colour", "opacity")
_NAME_COLUMNS = ("text", "shown", "style", "dx", "dy")
_OUTLIER_NOTE = " is too rare to set the frame (a triangle if beyond it)"


class CorrespondencePlot:
    def __init__(self) -> None:
        self.figure = plot = new_figure("correspondence", x_range=Range1d(-1, 1), y_range=Range1d(-1, 1))
        self._points = empty_source(*_POINT_COLUMNS, *_NAME_COLUMNS, name="correspondence points")
        self._chosen = empty_source("x", "y", "size", "row", name="correspondence selection")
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
            plot.scatter(
                "x",
                "y",
                size="size",
                marker="marker",
                angle="angle",
                source=self._points,
                fill_color="colour",
                fill_alpha="opacity",
                line_width=1,
            )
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
            ("", "@name@note"),
            ("positions", "@count{0,0}"),
            ("place", "@true_x{0.00}, @true_y{0.00}"),
            ("share of axis 1", "@first{0.0%}"),
            ("share of axis 2", "@second{0.0%}"),
        ]
        plot.add_tools(HoverTool(renderers=[points], tooltips=tips))
        follow = once_a_frame(_FOLLOW_OUTLIER, chosen=self._chosen, points=self._points)
        self._chosen.js_on_change("data", follow)
        fit: CustomJS = on_rescale(plot, _FIT, follows_ranges=False, points=self._points, follow=follow, font=FONT)
        self._points.js_on_change("data", fit)

    def on_pick(self, pick: Callable[[str], None]) -> None:
        on_tap(self.figure, lambda x, y: pick(self.state_at(x, y)))

    def state_at(self, x: float, y: float) -> str:
        """The state drawn at or near a place, or nothing."""
        data = self._points.data
        places, is_outlier = np.column_stack([data["true_x"], data["true_y"]]), np.array(data["is_outlier"])
        low, high = places[~is_outlier].min(axis=0), places[~is_outlier].max(axis=0)
        # An outlier is drawn on its line from the origin, somewhere past the other points.
        far = places[is_outlier]
        shares = np.clip(far @ [x, y] / (far**2).sum(axis=1), share_inside(far, low, high), 1)
        places[is_outlier] = far * shares[:, None]
        distances = np.linalg.norm(places - [x, y], axis=1)[: len(self._states)]
        return self._states[distances.argmin()] if distances.min() < 0.05 * (high - low).max() else ""

    def show(self, model: hs.HMM, loops: hs.Loops) -> None:
        columns, self._states = point_columns(model, loops), loops.states
        count, is_outlier = len(columns["name"]), columns["is_outlier"]
        self._points.data = columns | {
            "true_x": columns["x"].copy(),
            "true_y": columns["y"].copy(),
            "angle": np.zeros(count),
            "opacity": np.where(is_outlier, 0.0, 1.0),
            "note": np.where(is_outlier, _OUTLIER_NOTE, "").tolist(),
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
                (data["x"][at], data["y"][at], data["size"][at] + 8, at)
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
        names = [
            type_name(model, each).replace(" → ", "\n→ " if len(loops.loop_types) <= 5 else "→")
            for each in loops.loop_types
        ]
        self.show(
            titles_of(model, loops.states), names, residuals, written=loops.counts, pattern="{:,}", count=loops.counts
        )
        if len(names) <= 5:
            self.figure.xaxis.major_label_orientation = "horizontal"


def correspondence_plot(model: hs.HMM, loops: hs.Loops) -> Any:
    view = CorrespondencePlot()
    view.show(model, loops)
    return view.figure
