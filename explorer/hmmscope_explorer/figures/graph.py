"""The state graph."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, HoverTool, Range1d

import hmmscope as hs
from hmmscope.analysis import folding
from hmmscope.analysis.graph import DEFAULT_THRESHOLD
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.base import (
    FONT,
    empty_source,
    inked,
    lighten,
    new_figure,
    on_rescale,
    on_tap,
    on_top,
    once_a_frame,
    set_rows,
)
from hmmscope_explorer.figures.graph_data import EDGE_COLUMNS, USUAL_ASPECT, GraphData, choose_groups, drawing

_ENTRY_SAMPLE = np.array([[-1.85, 0.32], [-1.05, 0.0], [-1.85, -0.32]])

# Text and lines are sized in pixels, so they are scaled here to stay in proportion with the nodes.
_FIT = """
const [left, bottom, right, top] = extent.data.edges
const {width, height} = view.frame.bbox
const scale = Math.min(width / (right - left), height / (top - bottom), 62)
if (!(scale > 0)) return
quietly(plot.x_range, {start: (left + right - width / scale) / 2, end: (left + right + width / scale) / 2})
quietly(plot.y_range, {start: (bottom + top - height / scale) / 2, end: (bottom + top + height / scale) / 2})
const pixels = (size) => `${Math.min(size * scale, 22).toFixed(1)}px`
for (const source of sized) source.data.font = Array.from(source.data.text_size, pixels)
quietly(small, {text_font_size: {value: `${Math.min(0.72 * scale, 16).toFixed(1)}px`}})
for (const source of sized) source.change.emit()
extent.pixels = Math.min(scale, 40)
choose.execute(plot)
"""
# The browser holds all arrows, and copies those on show into the sources that are drawn.
_CHOOSE_ARROWS = """
const {probability, kept, source: from, target: to} = edges.data, node = chosen.data.node[0]
const copy = (source, rows) => {
  const columns = Object.entries(edges.data).map(([key, column]) => [key, rows.map((at) => column[at])])
  const data = Object.fromEntries(columns)
  data.pixels = data.width.map((width) => Math.max(width * (extent.pixels ?? 15), 0.7))
  source.setv({data}, {sync: false})
}
const rows = [...probability.keys()].filter((at) => probability[at] > range.start || kept[at])
const inputs = () => [edges.data, range.start, extent.pixels, shown.data]
if (inputs().some((input, at) => input !== shown.madeFrom?.[at])) copy(shown, rows)
shown.madeFrom = inputs()
copy(lit, rows.filter((at) => from[at] === node || to[at] === node))
"""


class StateGraph:
    """States as nodes and transitions as arrows, built once and filled by `show`.

    `shown` is the range of probabilities whose arrows are drawn; a change to its start needs no server.
    Unless `is_annotated`, Neq and the entry and exit marks are left out, and nodes are pale so that halos show.
    """

    def __init__(self, aspect: float = USUAL_ASPECT, is_annotated: bool = True) -> None:
        self.figure = plot = new_figure(
            "graph", x_range=Range1d(-1, 1), y_range=Range1d(-1, 1), x_axis_type=None, y_axis_type=None, min_border=2
        )
        self.shown = Range1d(DEFAULT_THRESHOLD, 1)
        self.note, self._is_annotated = "", is_annotated
        self.data: GraphData | None = None
        self._aspect, self._colouring = aspect, ""
        self._extent = ColumnDataSource({"edges": [-1, -1, 1, 1]})
        self._drawings = count()
        self._boxes = empty_source("left", "bottom", "right", "top", "colour")
        self._edges = empty_source(*EDGE_COLUMNS)
        self.nodes = empty_source(
            "x",
            "y",
            "text",
            "text_y",
            "text_size",
            "font",
            "fill",
            "ink",
            "dash",
            "width",
            "note",
            "note_x",
            "note_y",
            name="graph nodes",
        )
        self._captions = empty_source("x", "y", "text", "text_size", "font")
        self._rings = empty_source("x", "y", "radius", "fill", "dash", "width")
        self._marks = empty_source("xs", "ys")
        self._bars = empty_source("left", "right", "bottom", "top")
        self.glow = empty_source("x", "y", "radius", name="graph glow")
        self.chosen = empty_source("x", "y", "node", name="graph selection")
        self._draw(plot)
        lighten(plot)

    def _draw(self, plot: Any) -> None:
        text = partial(plot.text, text_font={"value": FONT}, text_align="center", text_baseline="middle")
        plot.quad(source=self._boxes, color="colour", fill_alpha=0.07, line_alpha=0.8, line_width=1.5, border_radius=8)
        on_top(
            plot.annulus(
                "x", "y", 1.0, "radius", source=self.glow, fill_color=palette.HIGHLIGHT, fill_alpha=0.5, line_color=None
            )
        )
        shown, lit = (empty_source(*EDGE_COLUMNS, "pixels", name=f"graph {name}") for name in ("arrows", "lit arrows"))
        lines = []
        for source, colour, alpha in ((shown, palette.NEUTRAL, "alpha"), (lit, palette.HIGHLIGHT, 1.0)):
            lines.append(plot.multi_line("xs", "ys", source=source, color=colour, alpha=alpha, line_width="pixels"))
            heads = plot.patches(
                "head_xs", "head_ys", source=source, fill_color=colour, fill_alpha=alpha, line_color=None
            )
        on_top(lines[-1])
        on_top(heads)
        parts = {"edges": self._edges, "shown": shown, "lit": lit, "chosen": self.chosen, "extent": self._extent}
        choose = once_a_frame(_CHOOSE_ARROWS, range=self.shown, **parts)
        self.shown.js_on_change("start", choose)
        for source in (self.chosen, self._edges):
            source.js_on_change("data", choose)
        circle = partial(plot.circle, "x", "y", fill_color="fill", line_dash="dash", line_width="width")
        inked(circle("radius", source=self._rings))
        inked(plot.patches("xs", "ys", source=self._marks, fill_color=palette.GREEN, line_width=0.5))
        nodes = inked(circle(1.0, source=self.nodes))
        plot.quad(source=self._bars, fill_color="#111111", fill_alpha=0.7, line_color=None)
        on_top(
            plot.circle("x", "y", 1.08, source=self.chosen, fill_color=None, line_color=palette.HIGHLIGHT, line_width=4)
        )
        # Bokeh's lines are already a sixth taller than their type.
        text("x", "text_y", "text", source=self.nodes, text_color="ink", text_font_size="font", text_line_height=0.9)
        notes = text(
            "note_x",
            "note_y",
            "note",
            source=self.nodes,
            text_color=palette.POSTERIOR,
            text_font_style="bold",
            visible=self._is_annotated,
        )
        inked(text("x", "y", "text", source=shown, text_font_size="15px"))
        inked(text("x", "y", "text", source=self._captions, text_font_size="font", text_align="left"))
        tips = [
            ("state", "@name (@label@meaning)"),
            ("Neq", "@neq{0.00} equally likely next states"),
            ("occupancy", "@occupancy{0.0%} of all positions"),
            ("a visit lasts", "@stay"),
        ]
        plot.add_tools(
            HoverTool(renderers=[nodes], tooltips=tips),
            HoverTool(
                renderers=lines[:1],
                tooltips=[("step", "@step"), ("probability", "@probability{0.000}")],
                line_policy="interp",
            ),
        )
        fit = on_rescale(
            plot,
            _FIT,
            follows_ranges=False,
            extent=self._extent,
            sized=[self.nodes, self._captions],
            choose=choose,
            small=notes.glyph,
        )
        self._extent.js_on_change("data", fit)

    def on_pick(self, pick: Callable[[str], None]) -> None:
        """Call `pick` with the name of a clicked state, or with nothing for a click beside them."""

        def tapped(x: float, y: float) -> None:
            if self.data is not None:
                distances = np.linalg.norm(self.data.layout.places - [x, y], axis=1)
                pick(self.data.model.states[self.data.groups[distances.argmin()][0]] if distances.min() < 1.3 else "")

        on_tap(self.figure, tapped)

    def show(
        self,
        model: hs.HMM,
        selected: int | None = None,
        view: str = "states",
        colouring: str = "preference",
        keep_places: bool = False,
        only: Sequence[int] = (),
    ) -> None:
        """Draw a model, sending only what has changed. `keep_places` holds the nodes still while training.

        `only` names the states to draw, in place of those that the view would choose.
        """
        groups, self.note = (tuple(zip(sorted(only))), "") if only else choose_groups(model, view, selected)
        if self.data is None or self.data.model is not model or self.data.groups != groups:
            self._show_data(self._data_for(model, groups, keep_places), colouring)
        elif colouring != self._colouring:
            self._show_colours(self.data, colouring)
        assert self.data is not None
        set_rows(
            self.chosen,
            [(*self.data.layout.places[node], node) for node, group in enumerate(groups) if selected in group],
        )

    def _data_for(self, model: hs.HMM, groups: folding.Groups, keep_places: bool) -> GraphData:
        if keep_places and self.data is not None and self.data.groups == groups:
            return GraphData(model, groups, self._aspect, self.data.layout)
        return drawing(model, groups, self._aspect)

    def _show_data(self, data: GraphData, colouring: str) -> None:
        self.data = data
        self._edges.data = dict(data.edges)
        set_rows(
            self._boxes,
            [(*box, data.class_colours[data.labels.index(label)]) for label, box in data.layout.boxes.items()],
        )
        set_rows(self._bars, data.length_bars())
        set_rows(self.glow, [])
        self._show_colours(data, colouring)

    def _show_colours(self, data: GraphData, colouring: str) -> None:
        self._colouring = colouring
        fills, legend = data.fills(colouring)
        fills = fills if self._is_annotated else list(map(palette.paler, fills))
        self.nodes.data = data.nodes | {
            "fill": fills,
            "dash": [palette.outline(fill)[0] for fill in fills],
            "width": [palette.outline(fill)[1] for fill in fills],
            "ink": list(map(palette.ink_on, fills)),
            "font": ["10px"] * len(fills),
            "meaning": [
                f", {dict(legend)[fill]}" if colouring == "preference" and fill in dict(legend) else ""
                for fill in fills
            ],
        }
        places, boxes = data.layout.places, np.array(list(data.layout.boxes.values())).reshape(-1, 2)
        margin = np.array([3.4, 2.9] if len(places) <= 4 else [2.3, 2.1] if self._is_annotated else [2.7, 2.7])
        low, high = (
            np.vstack([places - margin, boxes]).min(axis=0),
            np.vstack([places + margin, boxes]).max(axis=0),
        )
        captions = [
            (
                box[0] + 0.4,
                box[3] - 0.75,
                data.model.class_name(label)[:30],
                min(1.0, 1.6 * (box[2] - box[0] - 0.6) / len(data.model.class_name(label)[:30])),
            )
            for label, box in data.layout.boxes.items()
        ]
        rings: list[tuple[Any, ...]] = [(x, y, 1.2, None) for x, y in data.gates("exit") if self._is_annotated]
        marks = [tuple(corners.T) for corners in data.entry_marks if self._is_annotated]
        # The legend is drawn among the nodes, so that it is saved with them.
        items = [*legend, *([("entry", "entry")] if marks else []), *([("exit", "exit")] if rings else [])]
        size = min(
            0.9,
            (high[0] - low[0]) / 36,
            (high[0] - low[0]) / max(sum(2.3 + 0.52 * len(meaning) for _, meaning in items), 1),
        )
        x, y = low[0] + 0.3, low[1] - 0.9
        for colour, meaning in items:
            if colour == "entry":
                marks.append(tuple(([x + 1.9 * size, y] + size * _ENTRY_SAMPLE).T))
            else:
                rings += [
                    (x + size / 2, y, radius * size, None if colour == "exit" else colour)
                    for radius in ((0.5, 0.34) if colour == "exit" else (0.5,))
                ]
            captions.append((x + 1.3 * size, y, meaning, size))
            x += size * (2.3 + 0.52 * len(meaning))
        set_rows(self._rings, [(*ring, *palette.outline(ring[-1])) for ring in rings])
        set_rows(self._marks, marks)
        set_rows(self._captions, [(*caption, "10px") for caption in captions])
        # Set last, and always anew: its change is what makes the browser size the text.
        self._extent.data = {
            "drawing": [next(self._drawings)] * 4,
            "edges": [low[0] - 0.2, low[1] - (1.7 if items else 0.2), high[0] + 0.2, high[1] + 0.2],
        }

    def forget_selection(self) -> None:
        """Make the next `show` send its selection even if unchanged, after the browser has drawn one of its own."""
        set_rows(self.chosen, [(np.nan, np.nan, -1)])

    def glow_radii(self, probabilities: np.ndarray) -> np.ndarray:
        """Halo radii for state probabilities along the last axis. A halo's area is in proportion to its probability."""
        assert self.data is not None
        return np.sqrt(1 + 7 * probabilities @ self.data.membership.T).astype(np.float32)

    def light(self, probabilities: np.ndarray | None) -> None:
        """Put a halo round each node, sized by the probability of its states."""
        if self.data is None or probabilities is None:
            set_rows(self.glow, [])
        else:
            self.glow.data = {
                "x": self.data.nodes["x"],
                "y": self.data.nodes["y"],
                "radius": self.glow_radii(probabilities),
            }


def state_graph(model: hs.HMM, colouring: str = "preference", threshold: float = DEFAULT_THRESHOLD) -> Any:
    view = StateGraph()
    view.shown.start = threshold
    view.show(model, colouring=colouring)
    return view.figure
