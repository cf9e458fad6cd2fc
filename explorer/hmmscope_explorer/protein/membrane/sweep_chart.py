"""Topology accuracy against the size of the alphabet, for one series of reduced alphabets."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from bokeh.models import FixedTicker, HoverTool, Range1d

import hmmscope as hs
from hmmscope_explorer.figures.base import empty_source, new_figure, set_rows
from hmmscope_explorer.figures.palette import BLUE, VERMILION

if TYPE_CHECKING:
    import pandas as pd

_COLOURS = {"location": VERMILION, "topology": BLUE}


class SweepPlot:
    """`series` is the name that its alphabets begin with. The full alphabet ends each series."""

    def __init__(self, series: str) -> None:
        self._names = [name for name in hs.protein.ALPHABETS if name == hs.protein.FULL or name.startswith(series)]
        plot = self.figure = new_figure(
            f"sweep {series}",
            x_range=Range1d(1, 21),
            y_range=Range1d(0, 100),
            x_axis_label="Groups in the alphabet",
            y_axis_label="Proteins right (%)",
        )
        plot.xaxis.ticker = FixedTicker(ticks=sorted(len(hs.protein.residue_groups(name)) for name in self._names))
        plot.xgrid.grid_line_color = None
        self.sources = {
            score: empty_source("size", "value", "low", "high", "tip", name=f"sweep {series} {score}")
            for score in _COLOURS
        }
        self._paper = empty_source("size", "value", "colour", "tip")
        marks = []
        for score, source in self.sources.items():
            colour = _COLOURS[score]
            plot.varea("size", "low", "high", source=source, color=colour, alpha=0.13)
            plot.line(
                "size",
                "value",
                source=source,
                color=colour,
                width=2,
                line_dash="dashed" if score == "location" else "solid",
                legend_label=score,
            )
            marks.append(plot.scatter("size", "value", source=source, color=colour, size=7, legend_label=score))
        paper = {"marker": "diamond", "size": 15, "fill_color": None, "line_color": "colour", "line_width": 1.8}
        marks.append(plot.scatter("size", "value", source=self._paper, legend_label="Hu and Yan 2008", **paper))
        plot.add_tools(HoverTool(renderers=marks, tooltips="@tip"))
        plot.legend.update(location="bottom_right", background_fill_alpha=0, border_line_color=None)

    def show(self, table: "pd.DataFrame", mode: str, published: Mapping[tuple[str, str], float]) -> None:
        """`mode` ends the names of the columns to draw. `published` is by (alphabet, column)."""
        for score, source in self.sources.items():
            rows = []
            for name in self._names:
                value, low, high = (table.at[name, score + mode + end] for end in ("", " low", " high"))
                tip = f"{name} ({hs.protein.ALPHABETS[name]}): {score} {value:.1f}%, {low:.0f} to {high:.0f}"
                rows.append((table.at[name, "size"], value, low, high, tip))
            set_rows(source, rows)
        paper = [
            (table.at[name, "size"], value, colour, f"The paper, {name}: {score} {value}%")
            for score, colour in _COLOURS.items()
            for name in self._names
            if (value := published.get((name, score + mode)))
        ]
        set_rows(self._paper, paper)
        self.figure.legend[0].items[-1].visible = bool(paper)
        self.figure.y_range.start = max(table[f"topology{mode} low"].min() // 10 * 10, 0)
