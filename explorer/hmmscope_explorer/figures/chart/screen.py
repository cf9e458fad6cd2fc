"""A chart as a Bokeh figure, and the box that holds it in a card."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import panel as pn
from bokeh.document import Document
from bokeh.models import AdaptiveTicker, ColumnDataSource, Legend, LegendItem, NumeralTickFormatter, PlainText, TapTool

from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.base import (
    FIGURE_OPTIONS,
    FONT,
    NamedAxis,
    empty_source,
    inked,
    lighten,
    on_rescale,
    on_tap,
    on_top,
    set_rows,
    set_theme,
)
from hmmscope_explorer.figures.chart.description import LINES, Axis, Chart, Layer, holoviews, holoviews_lock
from hmmscope_explorer.widgets.card_head import Printer
from hmmscope_explorer.widgets.layout import FILLS

_PLACE_NAMES = (Path(__file__).parent / "names.js").read_text(encoding="utf-8")
_NAME_SIZE = "14px"
_MOST_LEVEL_NAMES = 28


def _style(layer: Layer) -> dict[str, Any]:
    style: dict[str, Any] = {"show_legend": False, "default_tools": []}
    if "tip" in layer.element.vdims:
        style |= {"tools": ["hover"], "hover_tooltips": '<div style="white-space: pre-line">@tip</div>'}
    if layer.kind in LINES:
        return style | {"color": layer.colour, "alpha": layer.alpha, "line_width": layer.width, "line_dash": layer.dash}
    style |= {"fill_color": layer.colour, "fill_alpha": layer.alpha}
    if layer.kind == "Scatter":
        outline = {"line_color": layer.outline or layer.colour, "line_width": layer.width / 2}
        return style | outline | {"marker": layer.marker, "size": layer.size}
    return style | {"line_alpha": 0}


def _set_axis(drawn: Any, grid: Any, axis: Axis, has_grid: bool, gap: int) -> None:
    drawn.axis_label = PlainText(axis.title) if axis.title else None  # Bokeh reads a string between $$ as TeX.
    drawn.update(axis_label_text_font_style="normal", minor_tick_line_color=None)
    drawn.formatter = NumeralTickFormatter(format="0[.]0%" if axis.is_share else "0,0.[00000]")
    if axis.names:
        NamedAxis(drawn, gap).show(axis.names)
    elif axis.ticks:
        drawn.ticker = list(axis.ticks)
    elif axis.is_whole:
        drawn.ticker = AdaptiveTicker(min_interval=1, num_minor_ticks=0)
    grid.visible = has_grid and not (axis.names or axis.is_whole)


def _report_picks(plot: Any, renderer: Any, act: Callable[[int], None]) -> None:
    def picked(_: str, __: list[int], rows: list[int]) -> None:
        if len(rows):
            renderer.data_source.selected.indices = []
            act(rows[0])

    plot.add_tools(TapTool(renderers=[renderer], mode="replace"))
    renderer.data_source.selected.on_change("indices", picked)


def _write_names(plot: Any, chart: Chart, points: dict[str, list[Any]]) -> None:
    unplaced = {"shown": list(points["name"]), "dx": [0] * len(points["x"]), "dy": [-18] * len(points["x"])}
    source = ColumnDataSource(points | unplaced, name=f"{plot.name} points")
    font = {"text_font": {"value": FONT}, "text_font_size": _NAME_SIZE, "text_font_style": "style"}
    place = {"x_offset": "dx", "y_offset": "dy", "text_align": "center", "text_baseline": "middle"}
    inked(plot.text("x", "y", "shown", source=source, **font, **place))
    limits = [chart.x.limits, chart.y.limits] if chart.has_one_scale else None
    on_rescale(plot, _PLACE_NAMES, follows_ranges=False, points=source, limits=limits, font=f"{_NAME_SIZE} {FONT}")


def screen_figure(chart: Chart, name: str) -> Any:
    """`name` is how tests find the figure, and "`name` 0" the data of its first layer."""
    with holoviews_lock:
        overlay = chart.overlay("bokeh", _style, responsive=True, show_grid=True, default_tools=[], padding=0.05)
        # A renderer sets the theme of the document that it is given, and keeps its last plot.
        drawn = holoviews().Store.renderers["bokeh"].instance().get_plot(overlay, doc=Document())
    plot, renderers = drawn.state, [each.handles["glyph_renderer"] for each in drawn.subplots.values()]
    plot.update(name=name, title=None, output_backend="canvas", **FIGURE_OPTIONS)
    lighten(plot)
    _set_axis(plot.xaxis[0], plot.xgrid[0], chart.x, not chart.has_one_scale, gap=6)
    _set_axis(plot.yaxis[0], plot.ygrid[0], chart.y, not chart.has_one_scale, gap=-3)
    if len(chart.x.names) > _MOST_LEVEL_NAMES:
        plot.xaxis.major_label_orientation = "vertical"
    for number, (layer, renderer) in enumerate(zip(chart.layers, renderers, strict=True)):
        renderer.data_source.name, renderer.hover_glyph = f"{name} {number}", None
        if palette.LIGHT_INK in (layer.colour, layer.outline):
            inked(renderer)
        if layer.is_hatched:
            renderer.glyph.update(hatch_pattern="/", hatch_color="white", hatch_scale=7)
        if layer.on_pick:
            _report_picks(plot, renderer, layer.on_pick)
    if chart.on_tap:
        on_tap(plot, chart.on_tap)
    if any((points := chart.points())["name"]) or chart.has_one_scale:
        _write_names(plot, chart, points)
    items = [
        LegendItem(label={"value": label}, renderers=[renderers[at] for at in layers])
        for label, layers in chart.labelled().items()
    ]
    legend = Legend(items=items, border_line_color=None, background_fill_alpha=0, padding=2, margin=2)
    if chart.legend == "above":
        legend.update(location="right", orientation="horizontal", nrows=-(-len(items) // 4) or "auto")
    else:
        legend.update(**{"location": "left", "ncols": 2} if chart.legend == "below" else {"location": chart.legend})
    plot.add_layout(legend, chart.legend if chart.legend in ("above", "below") else "center")
    return plot


class ChartBox(pn.Column):
    """Fills the room left in a card, and gives the card its print form. Make one with `View.chart`."""

    def __init__(self, name: str, printed: Printer) -> None:
        super().__init__(sizing_mode="stretch_both", margin=0, styles=FILLS)
        self._figure_name, self.printed, self._is_dark = name, printed, False
        self.chart: Chart | None = None

    def show(self, chart: Chart) -> None:
        self.chart, figure = chart, screen_figure(chart, self._figure_name)
        figure.html_attributes = {"role": "img", "aria-label": f"Figure: {self._figure_name}"}
        self._points = chart.points()
        self._ring = empty_source("x", "y", "size", name=f"{self._figure_name} selection")
        if any(self._points["id"]):
            ring = {"fill_color": None, "line_color": palette.HIGHLIGHT, "line_width": 4}
            on_top(figure.scatter("x", "y", size="size", source=self._ring, **ring))
        set_theme([figure], self._is_dark)
        self.objects = [pn.pane.Bokeh(figure, sizing_mode="stretch_both", margin=0)]

    def ring(self, chosen: str) -> None:
        """Ring the point with this `id` in the chart on show, without drawing the chart again."""
        points = zip(*(self._points[name] for name in ("x", "y", "size", "id")), strict=True)
        set_rows(self._ring, [(x, y, size + 8) for x, y, size, own in points if chosen and own == chosen])

    def set_theme(self, is_dark: bool) -> None:
        self._is_dark = is_dark
        set_theme([pane.object for pane in self], is_dark)
