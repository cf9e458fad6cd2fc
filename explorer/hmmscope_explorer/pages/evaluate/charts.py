"""Accuracy against confidence, and record by record."""

from collections.abc import Callable, Sequence

import numpy as np

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.chart.description import Axis, Chart, Layer, holoviews
from hmmscope_explorer.figures.score_text import worded

MODEL_COLOURS = (palette.SKY, palette.ORANGE)
_MOST_POINTS = 20_000


def _against_diagonal(layers: list[Layer], x_title: str, y_title: str) -> tuple[list[Layer], Axis, Axis]:
    lowest = min([90, *(value for layer in layers for axis in "xy" for value in layer.element[axis])])
    limits = (10 * (lowest // 10) - 2, 102)
    diagonal = Layer(holoviews().Curve([(0, 0), (100, 100)]), width=1, dash="dashed")
    return [diagonal, *layers], Axis(x_title, limits), Axis(y_title, limits)


def confidence_chart(results: Sequence[hs.Evaluation], source: str) -> Chart:
    """The share of positions that are right against the model's own confidence, for one or two evaluations."""
    hv, layers = holoviews(), []
    tip = "posterior {from} to {to}%, mean {confidence:.1f}%\nright: {accuracy:.1f}% of {positions:,} positions"
    for result, colour, marker in zip(results, MODEL_COLOURS, ("circle", "diamond"), strict=False):
        bins = result.confidence_bins()
        most = max((row["positions"] for row in bins), default=1)
        rows = [
            (row["confidence"], row["accuracy"], 4 + 12 * (row["positions"] / most) ** 0.5, tip.format(**row))
            for row in bins
        ]
        layers += [
            Layer(hv.Curve([row[:2] for row in rows]), colour, result.model.name[:24]),
            Layer(hv.Scatter(rows, "x", ["y", "size", "tip"]), colour, marker=marker, size="size"),
        ]
    return Chart(
        *_against_diagonal(layers, "posterior of the predicted class, %", "positions right, %"),
        "Accuracy against confidence",
        f"On the dashed line, a model is right as often as it claims. Larger points hold more positions of {source}.",
        results[0].model,
        legend="top_left",
    )


def record_chart(results: Sequence[hs.Evaluation], source: str, pick: Callable[[int], None]) -> Chart:
    """A point for each record: one model's Q3 against the other's or, for a lone model, against its mean confidence."""
    first, score = results[0], worded("Q3", results[0].model)
    y = first.protein_q3[:_MOST_POINTS]
    if len(results) > 1:
        x, x_name = results[1].protein_q3[:_MOST_POINTS], f"{score} of {results[1].model.name[:24]}"
        groups = {MODEL_COLOURS[0]: y > x, MODEL_COLOURS[1]: y < x, palette.GREY: y == x}
    else:
        x, x_name = first.protein_confidence[:_MOST_POINTS], "mean posterior of its labels"
        groups = {MODEL_COLOURS[0]: np.ones(len(y), bool)}

    def points(colour: str, rows: np.ndarray) -> Layer:
        tips = [
            f"{first.records[at].id}\n{first.scored[at]:,} positions\n{score}: {y[at]:.1f}%\n{x_name}: {x[at]:.1f}%"
            for at in rows
        ]
        element = holoviews().Scatter((x[rows], y[rows], tips), "x", ["y", "tip"])
        return Layer(element, colour, alpha=0.6, size=9 if len(y) < 150 else 6, on_pick=lambda at: pick(int(rows[at])))

    layers = [points(colour, np.flatnonzero(chosen)) for colour, chosen in groups.items() if chosen.any()]
    return Chart(
        *_against_diagonal(layers, f"{x_name}, %", f"{score} of {first.model.name[:24]}, %"),
        f"{score}, record by record,",
        f"Each point is a record of {source}. On the dashed line, the two percentages are equal.",
        first.model,
    )
