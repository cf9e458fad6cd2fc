"""A chart on a sheet, with its key below."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from hmmscope.errors import InputError
from hmmscope_explorer.figures.chart.description import LINES, Axis, Chart, Layer, holoviews, holoviews_lock
from hmmscope_explorer.figures.printing import sheet
from hmmscope_explorer.figures.printing.captions import caption
from hmmscope_explorer.figures.printing.key import Entry, Key
from hmmscope_explorer.figures.printing.sheet import DEFAULT_WIDTH, MARGIN, PrintFigure

PIXEL = 0.55  # In points.
_MARKERS = {"circle": "o", "square": "s", "triangle": "^", "diamond": "d", "plus": "P", "star": "*", "x": "X"}
_KEY_MARK = 14.0


def _style(layer: Layer) -> dict[str, Any]:
    if layer.kind in LINES:
        return {"color": layer.colour, "alpha": layer.alpha, "linewidth": PIXEL * layer.width, "linestyle": layer.dash}
    fill = f"{layer.colour}{round(255 * layer.alpha):02x}"
    if layer.kind == "Scatter":
        size = holoviews().dim(layer.size) if isinstance(layer.size, str) else layer.size
        outline = {"edgecolors": layer.outline or layer.colour, "linewidth": PIXEL * layer.width / 2}
        return outline | {"color": fill, "marker": _MARKERS[layer.marker], "s": (PIXEL * size) ** 2}
    return {"facecolor": fill, "edgecolor": "white", "linewidth": 0} | ({"hatch": "////"} if layer.is_hatched else {})


def _entry(label: str, layers: Sequence[Layer]) -> Entry:
    def draw(axes: Axes, x: float, y: float) -> None:
        for layer in layers:
            style, ends = _style(layer), [x - _KEY_MARK / 2, x + _KEY_MARK / 2]
            if layer.kind in LINES:
                axes.plot(ends, [y, y], **style)
            elif layer.kind == "Scatter":
                axes.scatter(x, y, **_style(layer._replace(size=10)) if isinstance(layer.size, str) else style)
            else:
                axes.fill_between(ends, y - 3, y + 3, **style)

    return Entry(label, _KEY_MARK, draw)


def _set_axis(drawn: Any, axis: Axis, room: float) -> None:
    drawn.set_label_text(sheet.shortened(axis.title, room, sheet.TITLE))
    drawn.set_minor_locator(NullLocator())
    drawn.set_major_formatter(lambda value, _: f"{100 * value:.4g}%" if axis.is_share else f"{round(value, 9):,.9g}")
    if axis.names:
        names = [sheet.shortened(name, 60) for name in axis.names]
        is_upright = drawn.axis_name == "x" and (sheet.widest(names) + 2) * len(names) > room
        step = int(len(names) * sheet.TEXT / room) + 1
        drawn.set_ticks(range(0, len(names), step), names[::step], rotation=90 if is_upright else 0)
    elif axis.ticks:
        low, high = drawn.get_view_interval()
        drawn.set_ticks([tick for tick in axis.ticks if low <= tick <= high])
    elif not axis.is_log:
        drawn.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=axis.is_whole))


@sheet.house_style()
def chart_figure(chart: Chart | None, width: float = DEFAULT_WIDTH) -> PrintFigure:
    """`width` is in mm."""
    if chart is None:
        raise InputError("There is no chart to save.")
    page = sheet.page_width(width)
    entries = [_entry(label, [chart.layers[at] for at in layers]) for label, layers in chart.labelled().items()]
    key = Key([entries], page - 2 * MARGIN)
    below, up = key.height + MARGIN, max(0.55 * page, 150)
    figure = sheet.new_sheet(page, below + up, caption(chart.model, chart.subject, chart.notes))
    axes = figure.add_subplot(label="plot")
    with holoviews_lock:
        from holoviews.plotting.mpl import MPLRenderer
        from matplotlib import pyplot

        overlay = chart.overlay("matplotlib", _style, aspect=None, padding=0.05)
        with pyplot.ioff():  # HoloViews would otherwise leave a notebook's own figures unshown.
            MPLRenderer.instance().get_plot(overlay, fig=figure, axis=axes)
    _set_axis(axes.xaxis, chart.x, page - 45)
    _set_axis(axes.yaxis, chart.y, up - 25)
    figure.tight_layout(pad=0.5, rect=(0, below / (below + up), 1, 1))
    key.draw(sheet.add_overlay(figure, "key"), (page - key.width) / 2, below)
    return figure
