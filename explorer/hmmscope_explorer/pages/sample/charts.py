"""Samples beside real sequences: bars for the one, and marks for the other."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh.models import HoverTool, NumeralTickFormatter, Range1d

from hmmscope_explorer.figures.base import NamedAxis, empty_source, inked, new_figure


class ComparisonBars:
    """Shares by category. Without `categories` the axis counts from 1, as lengths do."""

    def __init__(self, name: str, x_title: str, y_title: str, categories: bool = True) -> None:
        self.figure = plot = new_figure(
            name, x_range=Range1d(-0.6, 1), y_range=Range1d(0, 1), x_axis_label=x_title or None, y_axis_label=y_title
        )
        plot.xgrid.grid_line_color = None
        plot.yaxis.formatter = NumeralTickFormatter(format="0[.]0%")
        plot.yaxis[0].ticker.desired_num_ticks = 4
        self._names = NamedAxis(plot.xaxis[0]) if categories else None
        self.source = empty_source("x", "width", "name", "sampled", "real", "colour", name=f"{name} bars")
        bars = plot.vbar(
            "x", "width", "sampled", source=self.source, color="colour", line_width=0, legend_label="samples"
        )
        self._marks = inked(
            plot.scatter(
                "x", "real", source=self.source, size=7, fill_color="white", line_width=1.5, legend_label="real"
            )
        )
        plot.add_tools(
            HoverTool(
                renderers=[bars],
                mode="vline",
                tooltips=[(x_title or "symbol", "@name"), ("samples", "@sampled{0.0%}"), ("real", "@real{0.0%}")],
            )
        )
        plot.legend.update(orientation="horizontal", location="top_right", padding=2, margin=2)

    def show(
        self, names: Sequence[str], sampled: np.ndarray, real: np.ndarray | None, colour: str, width: int = 1
    ) -> None:
        """A bar covers `width` whole numbers."""
        first = 0 if self._names else (1 + width) / 2
        if self._names:
            self._names.show(names)
        known = np.full(len(names), np.nan) if real is None else real
        self.source.data = {
            "x": first + width * np.arange(len(names)),
            "width": np.full(len(names), 0.8 * width),
            "name": list(names),
            "sampled": sampled,
            "real": known,
            "colour": [colour] * len(names),
        }
        self.figure.legend[0].items[1].visible = real is not None
        self.figure.x_range.update(start=first - 0.6 * width, end=first + (len(names) - 0.4) * width)
        self.figure.y_range.end = 1.25 * max(np.nanmax([*sampled, *known]), 0.01)


def shares(counts: Any) -> np.ndarray:
    counts = np.asarray(counts, float)
    return counts / max(counts.sum(), 1e-300)
