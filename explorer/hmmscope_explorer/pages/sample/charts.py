"""Samples beside real sequences: bars for the one, and marks for the other."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.chart.description import Axis, Chart, Layer, bars, holoviews
from hmmscope_explorer.shell.results import Inputs


class Shares(NamedTuple):
    """By name. A bar covers `width` whole numbers from 1, as lengths do, or has its name on the axis if that is 0."""

    names: Sequence[str]
    sampled: np.ndarray
    real: np.ndarray | None
    width: int = 0


def comparison_chart(found: Shares, colour: str, y_title: str, subject: str, inputs: Inputs) -> Chart:
    names, sampled, real, width = found
    x, step = width * np.arange(len(names)) + (1 + width) / 2 if width else np.arange(len(names)), width or 1
    tips = [f"{name}\nsamples: {share:.1%}" for name, share in zip(names, sampled, strict=True)]
    dots, top = [], max(*sampled, 0.01)
    if real is not None:
        tips, top = [f"{tip}\nreal: {share:.1%}" for tip, share in zip(tips, real, strict=True)], max(top, *real)
        element = holoviews().Scatter((x, real, tips), "x", ["y", "tip"])
        dots = [Layer(element, palette.WHITE, "real", width=3, outline=palette.LIGHT_INK)]
    limits = (x[0] - 0.6 * step, x[-1] + 0.6 * step)
    return Chart(
        [Layer(bars(x, sampled, 0.8 * step, tips), colour, "samples"), *dots],
        Axis("length", limits, is_whole=True) if width else Axis("", limits, names=names),
        Axis(y_title, (0, 1.1 * top), is_share=True),
        f"{subject} in samples",
        f"Bars are {inputs.number:,} samples of length {inputs.length:,}, with seed {inputs.seed}"
        + (f" and target content {inputs.content}" if inputs.content else "")
        + (". Dots are the training sequences." if dots else "."),
        inputs.model,
    )


def shares(counts: Any) -> np.ndarray:
    counts = np.asarray(counts, float)
    return counts / max(counts.sum(), 1e-300)
