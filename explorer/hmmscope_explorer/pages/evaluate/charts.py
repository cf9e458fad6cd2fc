"""Accuracy against confidence, and record by record."""

from collections.abc import Callable, Sequence

import numpy as np
from bokeh.models import HoverTool, Legend, LegendItem, Range1d, TapTool

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.base import empty_source, new_figure, set_rows
from hmmscope_explorer.figures.score_text import worded

MODEL_COLOURS = (palette.SKY, palette.ORANGE)
_MOST_POINTS = 20_000


class ConfidencePlot:
    """The share of positions that are right against the model's own confidence, for one or two evaluations."""

    def __init__(self) -> None:
        ranges = {"x_range": Range1d(0, 102), "y_range": Range1d(0, 102)}
        labels = {"x_axis_label": "posterior of the predicted class, %", "y_axis_label": "positions right, %"}
        self.figure = plot = new_figure("confidence", **ranges, **labels)
        plot.line([0, 100], [0, 100], color=palette.NEUTRAL, line_dash="dashed")
        self._sources, self._items, points = [], [], []
        for number, (colour, marker) in enumerate(zip(MODEL_COLOURS, ("circle", "diamond"), strict=True), 1):
            source = empty_source(
                "from", "to", "positions", "confidence", "accuracy", "size", name=f"confidence {number}"
            )
            line = plot.line("confidence", "accuracy", source=source, color=colour, line_width=2)
            points.append(
                plot.scatter("confidence", "accuracy", source=source, color=colour, size="size", marker=marker)
            )
            self._sources.append(source)
            self._items.append(LegendItem(label={"value": ""}, renderers=[line]))
        plot.add_layout(
            Legend(
                items=self._items,
                location="top_left",
                border_line_color=None,
                background_fill_alpha=0,
                padding=2,
                spacing=0,
            )
        )
        tips = [
            ("posterior", "@from to @to%, mean @confidence{0.0}%"),
            ("right", "@accuracy{0.0}% of @positions{0,0} positions"),
        ]
        plot.add_tools(HoverTool(renderers=points, tooltips=tips))

    def show(self, results: Sequence[hs.Evaluation]) -> None:
        lowest = 100.0
        for number, (source, item) in enumerate(zip(self._sources, self._items, strict=True)):
            bins = results[number].confidence_bins() if number < len(results) else []
            most = max((row["positions"] for row in bins), default=1)
            set_rows(source, [(*row.values(), 4 + 12 * (row["positions"] / most) ** 0.5) for row in bins])
            item.update(label={"value": results[number].model.name[:24] if bins else ""}, visible=bool(bins))
            lowest = min([lowest, *(min(row["from"], row["accuracy"]) for row in bins)])
        self.figure.x_range.start = self.figure.y_range.start = 10 * (min(lowest, 90) // 10) - 2


class RecordScatter:
    """A point for each record: one model's Q3 against the other's or, for a lone model, against its mean confidence."""

    def __init__(self) -> None:
        self.figure = plot = new_figure("records", x_range=Range1d(0, 102), y_range=Range1d(0, 102))
        self.source = empty_source("id", "positions", "x", "y", "colour", name="record scores")
        plot.line([0, 100], [0, 100], color=palette.NEUTRAL, line_dash="dashed")
        self._points = plot.scatter("x", "y", source=self.source, color="colour", size=9, fill_alpha=0.6)
        self._points.selection_glyph = self._points.nonselection_glyph = None
        self._hover = HoverTool(renderers=[self._points])
        plot.add_tools(self._hover, TapTool(renderers=[self._points], mode="replace"))

    def on_pick(self, act: Callable[[int], None]) -> None:
        """Call `act` with the index of a clicked record."""

        def picked(_: str, __: list[int], rows: list[int]) -> None:
            if len(rows):
                self.source.selected.indices = []
                act(rows[0])

        self.source.selected.on_change("indices", picked)

    def show(self, results: Sequence[hs.Evaluation]) -> None:
        first, plot = results[0], self.figure
        y, score = first.protein_q3, worded("Q3", first.model)
        tips = [("record", "@id"), ("positions", "@positions{0,0}"), (score, "@y{0.0}%")]
        if len(results) > 1:
            x = results[1].protein_q3
            colours = np.select([y > x, y < x], MODEL_COLOURS, palette.GREY)
            plot.xaxis.axis_label = f"{score} of {results[1].model.name[:24]}, %"
            tips.append(("the other's", "@x{0.0}%"))
        else:
            x = first.protein_confidence
            colours = np.full(len(y), MODEL_COLOURS[0])
            plot.xaxis.axis_label = "mean posterior of its labels, %"
            tips.append(("mean posterior", "@x{0.0}%"))
        plot.yaxis.axis_label = f"{score} of {first.model.name[:24]}, %"
        columns = {
            "id": [each.id for each in first.records],
            "positions": first.scored,
            "x": x,
            "y": y,
            "colour": colours.tolist(),
        }
        self.source.data = {name: values[:_MOST_POINTS] for name, values in columns.items()}
        self._points.glyph.size = 9 if len(y) < 150 else 6
        self._hover.tooltips = tips
        plot.x_range.start = plot.y_range.start = float(10 * (min(x.min(), y.min(), 90) // 10) - 2)
