"""What a context does to a state's emissions, and what memory gains for each amino acid."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from bokeh.models import HoverTool, Range1d

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.base import NamedAxis, empty_source, new_figure, on_tap, set_rows
from hmmscope_explorer.figures.heatmap import Heatmap

_BY_CHEMISTRY = "".join(hs.protein.CHEMISTRY.values())
_DECODER_COLOURS = {"viterbi": palette.ORANGE, "posterior": palette.PURPLE}


class SymbolHeatmap(Heatmap):
    """A (states, symbols) table. Where symbols have marks, as in `A:buried`, each state has a row for each mark."""

    _cells: np.ndarray = np.empty((0, 0, 2), object)

    def on_pick(self, pick: Callable[[str, str], None]) -> None:
        """Call `pick` with a clicked cell's state and symbol."""

        def tapped(x: float, y: float) -> None:
            if 0 <= round(y) < self._cells.shape[0] and 0 <= round(x) < self._cells.shape[1]:
                pick(*self._cells[round(y), round(x)])

        on_tap(self.figure, tapped)

    def show_table(self, table: Any, marks: tuple[str, ...], pattern: str, **extras: Any) -> None:
        letters = [symbol.removesuffix(f":{marks[0]}") for symbol in table.columns[:: len(marks)]] if marks else []
        letters = letters or list(table.columns)
        order, groups = hs.symbol_order(letters)
        letters = [letters[at] for at in order]
        rows = [(state, mark) for state in table.index for mark in marks or [""]]
        self._cells = np.array(
            [[(state, f"{letter}:{mark}" if mark else letter) for letter in letters] for state, mark in rows], object
        )
        places = [axis.get_indexer(self._cells[..., at].ravel()) for at, axis in enumerate(table.axes)]

        def laid_out(frame: Any) -> Any:
            return frame.to_numpy(float)[*places].reshape(len(rows), len(letters))

        self.show(
            [f"{state} {mark}".strip() for state, mark in rows],
            letters,
            laid_out(table),
            pattern=pattern,
            row_groups=[state for state, _ in rows],
            column_groups=groups,
            **{name: laid_out(frame) for name, frame in extras.items()},
        )

    def select(self, state: str, symbol: str = "") -> None:
        """Outline a state's rows, and a symbol's cells."""
        [rows] = np.nonzero(self._cells[:, :1, 0].ravel() == state)
        boxes = [(-0.5, self._cells.shape[1] - 0.5, rows[0] - 0.5, rows[-1] + 0.5)] if len(rows) else []
        cells = np.argwhere(self._cells[..., 1] == symbol).tolist()
        set_rows(self.outline, boxes + [(x - 0.5, x + 0.5, y - 0.5, y + 0.5) for y, x in cells])


class GainBars:
    """Points of accuracy gained for each amino acid, with a bar for each decoder."""

    def __init__(self) -> None:
        self.figure = plot = new_figure(
            "gains",
            x_range=Range1d(-0.6, len(_BY_CHEMISTRY) - 0.4),
            y_range=Range1d(0, 1),
            x_axis_label="amino acid",
            y_axis_label="gain in accuracy (points)",
        )
        plot.xgrid.grid_line_color = None
        NamedAxis(plot.xaxis[0]).show(_BY_CHEMISTRY)
        self._sources = {name: empty_source("x", "name", "gain", name=f"{name} gains") for name in _DECODER_COLOURS}
        for decoder, source in self._sources.items():
            label = f"{decoder.replace('vit', 'Vit')} decoding"
            plot.vbar(
                "x",
                0.38,
                "gain",
                source=source,
                color=_DECODER_COLOURS[decoder],
                line_width=0,
                legend_label=label,
                hatch_pattern="/" if decoder == "viterbi" else " ",
                hatch_color="white",
                hatch_scale=7,
            )
        plot.add_tools(HoverTool(renderers=list(plot.renderers), tooltips="@name: @gain{+0.0} points"))
        plot.hspan([0], line_color=palette.NEUTRAL)
        plot.legend.update(orientation="horizontal", location="top_right", padding=2, margin=2)

    def show(self, gains: Mapping[str, Any]) -> None:
        """`gains` has a Series by amino acid for each decoder."""
        for side, (decoder, source) in zip((-0.2, 0.2), self._sources.items(), strict=True):
            own = gains[decoder].fillna(0)
            set_rows(source, [(x + side, hs.protein.NAMES[each], own[each]) for x, each in enumerate(_BY_CHEMISTRY)])
        values = [value for source in self._sources.values() for value in source.data["gain"]]
        low, high = min(*values, 0), max(*values, 1)
        self.figure.y_range.update(start=1.05 * low, end=high + 0.14 * (high - low))
