"""What was measured of a structural alphabet: its letters' make-up and specificity, its size, and its accuracy."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from bokeh.models import HoverTool, Legend, LegendItem, NumeralTickFormatter, Range1d

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.base import NamedAxis, empty_source, new_figure, on_tap, set_rows

if TYPE_CHECKING:
    import pandas as pd

PAPER_SIZE = 27
_DSSP_COLOURS = dict(
    zip(
        hs.protein.DSSP_NAMES.values(),
        [
            palette.VERMILION,
            palette.ORANGE,
            palette.YELLOW,
            palette.GREEN,
            palette.PURPLE,
            palette.GREY,
            "#6B7075",
            palette.GREY,
            palette.SKY,
            palette.BLUE,
        ],
        strict=True,
    )
)
_LEGEND = {
    "background_fill_alpha": 0,
    "border_line_color": None,
    "padding": 2,
    "margin": 4,
    "label_text_font_size": "12px",
}


class LetterBars:
    """Stacked bars, one for each letter."""

    def __init__(self, name: str, y_title: str, y_format: str) -> None:
        self.figure = plot = new_figure(name, x_range=Range1d(), y_range=Range1d(), y_axis_label=y_title)
        plot.xgrid.grid_line_color = None
        plot.yaxis.formatter = NumeralTickFormatter(format=y_format)
        self._letters = NamedAxis(plot.xaxis[0])
        self._bars, self._chosen = (
            empty_source("x", "bottom", "top", "colour", "tip", name=f"{name} bars"),
            empty_source("left", "right"),
        )
        bars = plot.vbar("x", 0.82, "top", "bottom", source=self._bars, fill_color="colour", line_color=None)
        plot.vstrip("left", "right", source=self._chosen, fill_color=None, line_color=palette.HIGHLIGHT, line_width=2.5)
        plot.add_tools(HoverTool(renderers=[bars], tooltips="@tip"))

    def on_pick(self, pick: Callable[[int], None]) -> None:
        on_tap(self.figure, lambda x, _: pick(round(x)))

    def show(self, table: "pd.DataFrame", colours: Mapping[str, str], tip: Callable[[str, str], str]) -> None:
        """`table` has a row for each letter and a column for each part of its bar."""
        tops = table.cumsum(axis=1)
        rows = [
            (
                at,
                tops.at[letter, part] - table.at[letter, part],
                tops.at[letter, part],
                colours[part],
                tip(letter, part),
            )
            for at, letter in enumerate(table.index)
            for part in table
        ]
        set_rows(self._bars, rows)
        self._letters.show(list(table.index))
        self.figure.x_range.update(start=-0.6, end=len(table) - 0.4)
        self.figure.y_range.update(start=0, end=1.02 * (tops.to_numpy().max() or 1))

    def select(self, state: int | None) -> None:
        set_rows(self._chosen, [] if state is None else [(state - 0.5, state + 0.5)])


def dssp_colours(table: "pd.DataFrame") -> dict[str, str]:
    return {name: _DSSP_COLOURS.get(name, palette.GREY) for name in table}


def bic_figure(curves: Mapping[str, "pd.DataFrame"]) -> Any:
    """Each kind of model's BIC against its size, with a column for each set."""
    plot = new_figure("bic study", x_axis_label="letters", y_axis_label="BIC (higher is better)")
    items, marks = [], []
    for (kind, table), colour in zip(curves.items(), palette.SERIES, strict=False):
        for (name, values), dash in zip(table.items(), ["solid", "dashed", "dotted"], strict=False):
            sizes = values.index.astype(int).to_numpy()
            columns = {
                "size": sizes,
                "bic": values.to_numpy(),
                "curve": [f"{kind}, {name}"] * len(sizes),
            }
            line = plot.line("size", "bic", source=columns, color=colour, line_width=2, line_dash=dash)
            marks.append(plot.scatter("size", "bic", source=columns, color=colour, size=5))
            plot.scatter([sizes[values.argmax()]], [values.max()], marker="star", size=15, color=colour)
            items += [LegendItem(label=kind, renderers=[line])] if dash == "solid" else []
    paper = plot.vspan([PAPER_SIZE], line_color=palette.NEUTRAL, line_dash="dotted", line_width=2)
    items.append(LegendItem(label=f"the paper's {PAPER_SIZE}", renderers=[paper]))
    plot.add_layout(Legend(items=items, ncols=2, location="top_left", **_LEGEND), "below")
    plot.yaxis.formatter = NumeralTickFormatter(format="0a")
    plot.add_tools(HoverTool(renderers=marks, tooltips=[("", "@curve"), ("letters", "@size"), ("BIC", "@bic{0,0}")]))
    return plot


def rebuilding_figure(curve: "pd.DataFrame") -> Any:
    """Mean and worst RMSD against the number of prototypes, from `hs.rebuilding_curve`."""
    plot = new_figure(
        "rebuilding curve", x_axis_label="prototypes a letter", y_axis_label="RMSD (Å)", y_axis_type="log"
    )
    columns = {"count": curve.index.astype(int).to_numpy()} | {
        name: curve[name].to_numpy() for name in ("mean", "worst")
    }
    items = []
    for name, colour, label in (("mean", palette.BLUE, "mean"), ("worst", palette.GREY, "worst chain")):
        items.append(
            LegendItem(label=label, renderers=[plot.line("count", name, source=columns, color=colour, line_width=2)])
        )
        plot.scatter("count", name, source=columns, color=colour, size=7)
    plot.add_tools(
        HoverTool(
            renderers=plot.renderers[1::2],
            tooltips=[("prototypes", "@count"), ("mean", "@mean{0.00} Å"), ("worst", "@worst{0.00} Å")],
        )
    )
    items.append(
        LegendItem(
            label="the paper",
            renderers=[plot.scatter([3], [1.1], marker="x", size=11, line_width=2, color=palette.VERMILION)],
        )
    )
    plot.add_layout(Legend(items=items, **_LEGEND))
    ticks = [0.2, 0.5, 1, 2, 5, 10, 20, 50]
    plot.xaxis.ticker = columns["count"].tolist()
    plot.yaxis.update(ticker=ticks, formatter=NumeralTickFormatter(format="0.[0]"))
    plot.ygrid.ticker = ticks
    return plot


def two_sets_figure(pairs: "pd.DataFrame") -> Any:
    """How closely each letter learned from one set matches its partner from the other, from `hs.match_letters`."""
    bars = LetterBars("two sets", "overlap of the two densities", "0.0")

    def tip(letter: str, _: str) -> str:
        row = pairs.loc[letter]
        return (
            f"{letter}: overlap {row['overlap']:.2f}, means {row['shift']:.2f} Å apart, {row['share']:.1%} of fragments"
        )

    bars.show(pairs[["overlap"]], {"overlap": palette.BLUE}, tip)
    bars.figure.y_range.end = 1
    return bars.figure
