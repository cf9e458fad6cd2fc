"""The log-likelihood of two Baum-Welch runs, step by step."""

from functools import partial

import numpy as np
from bokeh.models import HoverTool, Range1d

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.base import empty_source, inked, new_figure, set_rows

RUN_NAMES = ("A", "B")


class Climb:
    def __init__(self) -> None:
        self.figure = plot = new_figure(
            "climb", x_range=Range1d(0, 1), y_range=Range1d(0, 1), x_axis_label="step", y_axis_label="log-likelihood"
        )
        self._whole = [empty_source("step", "score") for _ in RUN_NAMES]
        self._done = [empty_source("step", "score", name=f"run {name}") for name in RUN_NAMES]
        self._now, self._truth = empty_source("step", "score", "colour"), empty_source("step", "score")
        self._colours = (palette.BLUE, palette.VERMILION)
        line, lines = partial(plot.line, "step", "score"), []
        for at, (colour, dash) in enumerate(zip(self._colours, ("solid", "dashed"), strict=True)):
            style = {"color": colour, "line_dash": dash}
            lines.append(line(source=self._whole[at], line_width=2, alpha=0.25, **style))
            line(source=self._done[at], line_width=3.5, legend_label=f"start {RUN_NAMES[at]}", **style)
        inked(line(source=self._truth, line_dash="dotted", line_width=1.5, legend_label="the true model"))
        plot.scatter("step", "score", source=self._now, color="colour", size=12)
        plot.add_tools(HoverTool(renderers=lines, tooltips=[("step", "@step"), ("log-likelihood", "@score{0.00}")]))
        plot.legend.location = "bottom_right"

    def show(self, result: hs.teaching.TwoStarts) -> None:
        last = max(len(run.counts) for run in result.runs)
        for source, run in zip(self._whole, result.runs, strict=True):
            source.data = {"step": np.arange(1, len(run.counts) + 1), "score": np.array(run.log_likelihoods)}
        self._truth.data = {"step": [0, last + 1], "score": [result.true_log_likelihood] * 2}
        # The first step's leap would flatten all the others.
        shown = [result.true_log_likelihood, *(score for run in result.runs for score in run.log_likelihoods[1:])]
        margin = max(0.15 * np.ptp(shown), 0.5)
        self.figure.y_range.update(start=min(shown) - 2 * margin, end=max(shown) + margin)
        self.figure.x_range.end = last + 1

    def reach(self, step: int) -> None:
        for whole, done in zip(self._whole, self._done, strict=True):
            done.data = {key: column[:step] for key, column in whole.data.items()}
        ends = [[done.data[key][-1] for done in self._done] for key in ("step", "score")]
        set_rows(self._now, list(zip(*ends, self._colours, strict=True)))
