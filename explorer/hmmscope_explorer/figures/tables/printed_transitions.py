"""The transition matrix."""

import numpy as np
from matplotlib.colors import PowerNorm

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.graph.groups import FEW_NODES
from hmmscope_explorer.figures.printing.captions import caption
from hmmscope_explorer.figures.printing.key import marker
from hmmscope_explorer.figures.printing.sheet import DEFAULT_WIDTH, PrintFigure, house_style, page_width
from hmmscope_explorer.figures.tables.data import drawn_transitions
from hmmscope_explorer.figures.tables.printed_cells import Heatmap, Scale, Side


@house_style()
def transition_figure(model: hs.HMM, width: float = DEFAULT_WIDTH) -> PrintFigure:
    """The chance of a step from each row's state to each column's. `width` is in mm."""
    drawn = drawn_transitions(model)
    blank = "" if drawn.all() else f"below {hs.interpretation.PRESENT:g}" if model.transitions[~drawn].any() else "zero"
    # Most steps are unlikely, and on a linear scale they would print as white.
    ticks = {value: f"{value:g}" for value in (0.0, 0.02, 0.1, 0.25, 0.5, 1.0)}
    pattern = "{:.3f}" if model.transitions[drawn].min(initial=1) >= hs.interpretation.PRESENT else "{:.2g}"
    # Titles beside many rows would shrink the cells, so those rely on the columns' titles.
    heatmap = Heatmap(
        model,
        Side("From state", model.titles if len(model.states) <= FEW_NODES else model.states, model.printed_labels),
        Side("To state", model.titles, model.printed_labels),
        np.where(drawn, model.transitions, np.nan),
        [lambda *cell: pattern.format(model.transitions[cell]).replace("-", "−")],
        Scale("Transition probability (square-root scale)", palette.SEQUENTIAL, PowerNorm(0.5, 0, 1), ticks),
        page_width(width),
        firsts=range(len(model.states)),
        is_square=True,
        entries=[marker(blank, "s", "white", 6)] if blank else [],
    )
    return heatmap.figure(
        caption(
            model,
            "Transitions",
            "Each cell is the probability of a step from the row's state to the column's, "
            "coloured on a square-root scale.",
            blank and f"White cells are {blank}.",
            *heatmap.remarks(),
        )
    )
