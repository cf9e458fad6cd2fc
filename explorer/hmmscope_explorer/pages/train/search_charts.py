"""What a search over sizes found."""

import math
from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from bokeh.models import HoverTool, LegendItem, NumeralTickFormatter, Range1d

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.base import FONT, empty_source, inked, new_figure, set_rows
from hmmscope_explorer.figures.learning import HELD_OUT_COLOUR, legend_above, whole_numbers

_MARKERS = ("circle", "square", "triangle", "diamond", "plus", "star")


class Mark(NamedTuple):
    """One size, with a whisker from `low` to `high`."""

    x: float
    y: float
    low: float
    high: float
    name: str


class Series(NamedTuple):
    label: str
    colour: str
    marks: list[Mark]
    ringed: Mark | None = None


class SizePlot:
    """A score against a number of states. A series is joined by a line where it has one size at each x."""

    def __init__(self, name: str, x_label: str, y_label: str, pattern: str) -> None:
        self.figure = plot = new_figure(name, x_axis_label=x_label, y_axis_label=y_label, y_range=Range1d())
        plot.xaxis.ticker, plot.xgrid.grid_line_color = whole_numbers(), None
        plot.yaxis.formatter = NumeralTickFormatter(format=pattern)
        self.marks = empty_source(*Mark._fields, "colour", "marker", name=f"{name} marks")
        self._lines = empty_source("xs", "ys", "colour")
        self._rings = empty_source("x", "y", "text", "align")
        plot.multi_line("xs", "ys", source=self._lines, color="colour", line_width=2)
        plot.segment("x", "low", "x", "high", source=self.marks, color="colour", alpha=0.5)
        dots = plot.scatter("x", "y", source=self.marks, color="colour", marker="marker", size=7, fill_alpha=0.8)
        inked(plot.scatter("x", "y", source=self._rings, size=14, fill_color=None, line_width=1.5))
        inked(
            plot.text(
                "x",
                "y",
                "text",
                source=self._rings,
                text_align="align",
                y_offset=-9,
                text_font={"value": FONT},
                text_font_size="13px",
            )
        )
        self._legend = legend_above(plot)
        self._keys: dict[tuple[str, str], Any] = {}
        tips = [
            ("size", "@name"),
            ("value", f"@y{{{pattern}}}"),
            ("whisker", f"@low{{{pattern}}} to @high{{{pattern}}}"),
        ]
        plot.add_tools(HoverTool(renderers=[dots], tooltips=tips))

    @property
    def is_empty(self) -> bool:
        return not self.marks.data["x"]

    def show(self, series: Sequence[Series]) -> None:
        series = [each._replace(marks=sorted(each.marks)) for each in series if each.marks]
        set_rows(
            self.marks,
            [(*mark, each.colour, marker) for each, marker in zip(series, cycle(_MARKERS)) for mark in each.marks],
        )
        joined = [each for each in series if len({mark.x for mark in each.marks}) == len(each.marks)]
        set_rows(
            self._lines,
            [([mark.x for mark in each.marks], [mark.y for mark in each.marks], each.colour) for each in joined],
        )
        xs = self.marks.data["x"]
        low, high = min(self.marks.data["low"], default=0), max(self.marks.data["high"], default=0)
        span, is_labelled = high - low or 1, any(each.ringed for each in series)
        self.figure.y_range.update(start=low - 0.06 * span, end=high + (0.2 if is_labelled else 0.06) * span)

        def align(x: float) -> str:
            share = (x - min(xs) + 0.5) / (max(xs) - min(xs) + 1)
            return "left" if share < 0.2 else "right" if share > 0.8 else "center"

        set_rows(self._rings, [(mark.x, mark.y, mark.name, align(mark.x)) for each in series if (mark := each.ringed)])
        self._legend.items = [
            LegendItem(label={"value": each.label}, renderers=[self._key(each.colour, marker)])
            for each, marker in zip(series, cycle(_MARKERS))
            if len(series) > 1
        ]

    def _key(self, colour: str, marker: str) -> Any:
        """An unseen mark for the legend. Bokeh may draw a legend before it has read the new rows of `marks`."""
        if (colour, marker) not in self._keys:
            self._keys[colour, marker] = self.figure.scatter(
                [math.nan], [math.nan], color=colour, marker=marker, size=7
            )
        return self._keys[colour, marker]


def _colours(labels: Sequence[str]) -> list[str]:
    """The colours that a model with these classes would have."""
    count = len(labels)
    even = np.full((count, count), 1 / max(count, 1))
    return (
        palette.class_colours(hs.HMM.categorical(even[0], even, np.ones((count, 1)), "a", labels=labels))
        if labels
        else []
    )


def _bic_series(
    label: str,
    colour: str,
    candidates: Sequence[hs.Candidate],
    zero: float,
    x_of: Callable[[Any], int] = hs.total_states,
) -> Series:
    marks = [
        Mark(x_of(each.size), each.bic - zero, min(each.restart_bics) - zero, max(each.restart_bics) - zero, each.name)
        for each in candidates
    ]
    return Series(label, colour, marks, max(marks, key=lambda mark: mark.y, default=None))


def _marks(candidates: Sequence[hs.Candidate], score: str) -> list[Mark]:
    def mark(candidate: hs.Candidate, value: float) -> Mark:
        spread = (candidate.fold_q3s if score == "q3" else ()) or (value,)
        return Mark(hs.total_states(candidate.size), value, min(spread), max(spread), candidate.name)

    return [mark(each, value) for each in candidates if (value := getattr(each, score)) is not None]


class SearchPlots:
    """A `SizePlot` for each step of the search and each criterion. Those that the results do not fill are empty."""

    def __init__(self) -> None:
        self.equal = SizePlot("equal sizes", "states in all", "BIC less the best", "0,0")
        self.alone = SizePlot("one class", "states for the class", "BIC gained over one state", "0,0")
        self.around = SizePlot("final sizes", "states in all", "BIC less the best", "0,0")
        self.q3 = SizePlot("search accuracy", "states in all", "% of held-out labels right", "0.[00]")
        self.likelihood = SizePlot("search likelihood", "states in all", "nats a held-out symbol", "0.[00000]")
        self.distance = SizePlot("distances", "states in all", "nats a symbol", "0.[00000]")
        self.plots = (self.equal, self.alone, self.around, self.q3, self.likelihood, self.distance)

    def show(self, results: hs.SearchResults) -> None:
        best, equal = results.best, results.stage(results.EQUAL)
        self.equal.show([_bic_series(results.EQUAL, palette.BLUE, equal, best.bic)])
        labels = [] if isinstance(best.size, int) else list(best.size)
        self.alone.show([self._alone(results, *each) for each in zip(labels, _colours(labels), strict=True)])
        around = _bic_series(results.AROUND, palette.BLUE, results.stage(results.AROUND), best.bic)
        grid = _bic_series(
            "asked for", palette.GREEN if around.marks else palette.BLUE, results.stage(results.GRID), best.bic
        )
        if around.marks:  # A second label would lie among the dots, so a lone size is named in the legend.
            grid = grid._replace(ringed=None, label=grid.marks[0].name if len(grid.marks) == 1 else grid.label)
        self.around.show([around._replace(label="step 3"), grid])
        others = [each for each in results.candidates if results.EQUAL not in each.stages]
        for plot, score in ((self.q3, "q3"), (self.likelihood, "held_out_log_likelihood")):
            scattered = Series("other sizes", palette.GREEN if equal else HELD_OUT_COLOUR, _marks(others, score))
            plot.show([Series(results.EQUAL, HELD_OUT_COLOUR, _marks(equal, score)), scattered])
        path = equal or results.candidates
        self.distance.show(
            [
                Series("to the best", palette.BLUE, _marks(path, "distance_to_best")),
                Series("to the size before", palette.PURPLE, _marks(path, "distance_to_previous")),
            ]
        )

    @staticmethod
    def _alone(results: hs.SearchResults, label: str, colour: str) -> Series:
        candidates = results.stage(results.ALONE + label)
        zero = candidates[0].bic if candidates else math.nan
        series = _bic_series(label, colour, candidates, zero, lambda size: size[label])
        return series._replace(ringed=series.ringed and series.ringed._replace(name=f"{label}={series.ringed.x}"))
