"""A chart on a sheet, with its key below."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from hmmscope.errors import InputError
from hmmscope_explorer.figures.chart.description import LINES, Axis, Chart, Layer, holoviews, holoviews_lock
from hmmscope_explorer.figures.printing import sheet
from hmmscope_explorer.figures.printing.captions import caption
from hmmscope_explorer.figures.printing.key import Entry, Key
from hmmscope_explorer.figures.printing.labels import write_names
from hmmscope_explorer.figures.printing.sheet import DEFAULT_WIDTH, MARGIN, PrintFigure

_MARKERS = {"circle": "o", "square": "s", "triangle": "^", "diamond": "d", "plus": "P", "star": "*", "x": "X"}
_KEY_MARK = 14.0


def _style(layer: Layer, pixel: float) -> dict[str, Any]:
    """`pixel` is what a screen's pixel becomes, in points."""
    if layer.kind in LINES:
        return {"color": layer.colour, "alpha": layer.alpha, "linewidth": pixel * layer.width, "linestyle": layer.dash}
    if layer.kind == "Scatter":
        fill = f"{layer.colour}{round(255 * layer.alpha):02x}"  # The outline stays opaque.
        size = holoviews().dim(layer.size) if isinstance(layer.size, str) else layer.size
        outline = {"edgecolors": layer.outline or layer.colour, "linewidth": pixel * layer.width / 2}
        return outline | {"color": fill, "marker": _MARKERS[layer.marker], "s": (pixel * size) ** 2}
    style = {"facecolor": layer.colour, "alpha": layer.alpha, "edgecolor": "white", "linewidth": 0}
    style["hatch"] = "//////" if layer.is_hatched else ""
    if layer.kind == "Polygons":  # Without a `color`, HoloViews colours them by their first column, the tooltip.
        return style | {"color": layer.colour}
    return style | ({"color": None} if layer.kind == "Area" else {})  # Its default would override the fill.


def _entry(label: str, layers: Sequence[Layer], pixel: float) -> Entry:
    def draw(axes: Axes, x: float, y: float) -> None:
        for layer in layers:
            style, ends = _style(layer, pixel), [x - _KEY_MARK / 2, x + _KEY_MARK / 2]
            if layer.kind in LINES:
                axes.plot(ends, [y, y], **style)
            elif layer.kind == "Scatter":
                axes.scatter(x, y, **_style(layer._replace(size=10), pixel) if isinstance(layer.size, str) else style)
            else:
                axes.fill_between(ends, y - 3, y + 3, **style)

    return Entry(label, _KEY_MARK, draw)


def _number(value: float) -> str:
    return f"{round(value, 9) + 0:,.9g}".replace("-", "−")


def _set_axis(drawn: Any, axis: Axis, room: float) -> None:
    drawn.set_label_text(sheet.shortened(axis.title, room, sheet.TITLE))
    drawn.set_minor_locator(NullLocator())
    drawn.set_major_formatter(lambda value, _: f"{100 * value:.4g}%" if axis.is_share else _number(value))
    if axis.names:
        names = [sheet.shortened(name, 60) for name in axis.names]
        is_upright = drawn.axis_name == "x" and (sheet.widest(names) + 2) > max(room / len(names), sheet.TEXT + 2)
        step = 1 if len(names) * sheet.SMALLEST <= room else int(len(names) * sheet.TEXT / room) + 1
        size = min(sheet.TEXT, step * room / len(names))
        drawn.set_ticks(range(0, len(names), step), names[::step], rotation=90 if is_upright else 0, size=size)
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
    pixel = float(np.clip(page / 900, 0.38, 0.55))
    entries = [_entry(label, [chart.layers[at] for at in layers], pixel) for label, layers in chart.labelled().items()]
    key = Key([entries, [_entry(layer.label, [layer], pixel) for layer in chart.key]], page - 2 * MARGIN)
    below, up = key.height + MARGIN, max(0.55 * page, 150)
    limits = np.array([chart.x.limits, chart.y.limits], float)
    if chart.has_one_scale:
        up = float(np.clip(page * np.ptp(limits[1]) / np.ptp(limits[0]), 150, max(0.75 * page, 230)))
    figure = sheet.new_sheet(page, below + up, caption(chart.model, chart.subject, chart.notes))
    axes = figure.add_subplot(label="plot")
    with holoviews_lock:
        from holoviews.plotting.mpl import MPLRenderer
        from matplotlib import pyplot

        overlay = chart.overlay("matplotlib", partial(_style, pixel=pixel), padding=0.05)
        with pyplot.ioff():  # HoloViews would otherwise leave a notebook's own figures unshown.
            MPLRenderer.instance().get_plot(overlay, fig=figure, axis=axes)
    axes.set_aspect("auto")
    _set_axis(axes.xaxis, chart.x, page - 45)
    _set_axis(axes.yaxis, chart.y, up - 25)
    figure.tight_layout(pad=0.8, rect=(0, below / (below + up), 1, 1))
    room = np.array(axes.get_position().size) * figure.get_size_inches() * 72
    if chart.has_one_scale:
        half = room / (room / np.ptp(limits, axis=1)).min() / 2
        across, upwards = limits.mean(axis=1)[:, None] + half[:, None] * [-1, 1]
        axes.set(xlim=across, ylim=upwards)
    if any((points := chart.points())["name"]):
        write_names(axes, room, points, pixel * np.array(points["size"]) / 2)
    key.draw(sheet.add_overlay(figure, "key"), (page - key.width) / 2, below)
    return figure
