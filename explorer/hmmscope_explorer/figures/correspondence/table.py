"""The table behind the correspondence plot."""

import numpy as np

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.correspondence.chart import type_name
from hmmscope_explorer.figures.heatmap import Heatmap
from hmmscope_explorer.figures.naming import titles_of


class LoopTable(Heatmap):
    """The counts, coloured by how far each is from what independence would give."""

    def __init__(self) -> None:
        tips = [
            ("state", "@row{name}"),
            ("loop type", "@column{name}"),
            ("positions", "@count{0,0}"),
            ("residual", "@value{+0.0} standard deviations from chance"),
        ]
        super().__init__("loop table", tips, x_axis_location="above")

    def show_loops(self, model: hs.HMM, loops: hs.Loops) -> None:
        residuals = loops.analysis.residuals
        limit = max(float(np.abs(residuals).max()), 4.0)
        self.scale(palette.DIVERGING, -limit, limit, "residual")
        names = [
            type_name(model, each).replace(" → ", "\n→ " if len(loops.loop_types) <= 5 else "→")
            for each in loops.loop_types
        ]
        self.show(
            titles_of(model, loops.states), names, residuals, written=loops.counts, pattern="{:,}", count=loops.counts
        )
        if len(names) <= 5:
            self.figure.xaxis.major_label_orientation = "horizontal"
