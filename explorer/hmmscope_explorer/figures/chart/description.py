"""What a chart shows: HoloViews elements, styled in words that both back ends are told in their own."""

import threading
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

import hmmscope as hs
from hmmscope_explorer.figures import palette

LINES = ("Curve", "Path", "Segments", "HLines", "VLines")  # Besides these and Scatter, elements are filled shapes.
holoviews_lock = threading.RLock()  # Its back ends and its store of options are shared by all threads.


def holoviews() -> Any:
    """The library, which is too slow to import before a chart is wanted."""
    with holoviews_lock:
        # Panel imports this module for any page once it sees HoloViews. If we ask for it first, Python has Panel's
        # thread wait; otherwise the two threads meet in a circular import, which fails.
        import_module("holoviews.core.dimension")
        import_module("holoviews.plotting.bokeh")
        return import_module("holoviews")


class Layer(NamedTuple):
    """An element and its style. Lengths are in screen pixels.

    A column called `tip` is its tooltip, as plain text. A point's `name` is written beside it, clear of the others, and
    `ChartBox.ring` finds it by its `id`.
    """

    element: Any
    colour: str = palette.NEUTRAL  # `palette.LIGHT_INK` follows the theme.
    label: str = ""  # In the legend, where layers of one label share an entry.
    width: float = 2  # Of a line, or of a point's outline.
    dash: str = "solid"  # Or dashed, or dotted.
    alpha: float = 1  # Of a line or a fill. At 0, a point is hollow.
    marker: str = "circle"  # Or square, triangle, diamond, plus, star or x.
    size: float | str = 7  # A point's diameter, or the column that holds it.
    outline: str = ""  # A point's, if it has a colour of its own.
    is_hatched: bool = False
    is_bold: bool = False  # Bold names are written however crowded the screen is.
    on_pick: Callable[[int], None] | None = None  # Gets the row of a clicked point or bar.

    @property
    def kind(self) -> str:
        return type(self.element).__name__


class Axis(NamedTuple):
    title: str = ""
    limits: tuple[float | None, float | None] = (None, None)  # None fits the data.
    ticks: Sequence[float] = ()
    names: Sequence[str] = ()  # Written at 0, 1, 2 and so on, in place of numbers.
    is_whole: bool = False  # Counts have ticks at whole numbers only. Neither they nor names have grid lines.
    is_share: bool = False  # Written as percentages.
    is_log: bool = False


class Chart(NamedTuple):
    """In print, the caption opens with "`subject` of the `model`", and goes on with `notes`."""

    layers: Sequence[Layer]
    x: Axis
    y: Axis
    subject: str
    notes: str = ""
    model: hs.HMM | None = None
    legend: str = "above"  # Or below, or a corner of the frame, such as top_left. In print it is always below.
    key: Sequence[Layer] = ()  # More entries for the legend in print, which has no tooltips.
    has_one_scale: bool = False  # For distances to mean something, one axis is made longer than its limits.
    on_tap: Callable[[float, float], None] | None = None  # Gets the place of any click.

    def overlay(self, backend: str, style: Callable[[Layer], dict[str, Any]], **options: Any) -> Any:
        """The HoloViews object for a back end, given that back end's options for each layer and for the whole."""
        elements = [layer.element.options(backend=backend, **style(layer)) for layer in self.layers]
        for name, axis in (("x", self.x), ("y", self.y)):
            options |= {f"{name}lim": axis.limits, f"log{name}": axis.is_log}
        return holoviews().Overlay(elements).options(backend=backend, show_legend=False, **options)

    def labelled(self) -> dict[str, list[int]]:
        """The layers in each entry of the legend."""
        labels = [layer.label for layer in self.layers]
        return {label: [at for at, each in enumerate(labels) if each == label] for label in labels if label}

    def points(self) -> dict[str, list[Any]]:
        """The points of all layers, as the columns x, y, size, name, id and style."""
        columns: dict[str, list[Any]] = {name: [] for name in ("x", "y", "size", "name", "id", "style")}
        for layer in (each for each in self.layers if each.kind == "Scatter"):
            element, count = layer.element, len(layer.element)
            columns["x"] += element.dimension_values(0).tolist()
            columns["y"] += element.dimension_values(1).tolist()
            columns["size"] += element[layer.size].tolist() if isinstance(layer.size, str) else [layer.size] * count
            columns["style"] += ["bold" if layer.is_bold else "normal"] * count
            for name in ("name", "id"):
                columns[name] += element[name].tolist() if name in element.vdims else [""] * count
        return columns


def bars(x: Any, heights: Any, width: float, tips: Sequence[str]) -> Any:
    """Bars on an axis of numbers or `names`, which points and lines can share, unlike that of HoloViews's Bars."""
    x = np.asarray(x, float)
    corners = (x - width / 2, np.minimum(heights, 0), x + width / 2, np.maximum(heights, 0))
    return holoviews().Rectangles((*corners, list(tips)), vdims="tip")
