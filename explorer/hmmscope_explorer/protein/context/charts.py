"""What a context does to a state's emissions, and what memory gains for each amino acid."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.base import on_tap, set_rows
from hmmscope_explorer.figures.chart.description import Axis, Chart, Layer, bars, holoviews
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


def gains_chart(gains: Mapping[str, Any], name: str) -> Chart:
    """Points of accuracy that the model called `name` gains. `gains` has a Series by amino acid for each decoder."""
    layers = []
    for side, (decoder, colour) in zip((-0.2, 0.2), _DECODER_COLOURS.items(), strict=True):
        own = gains[decoder].fillna(0)[list(_BY_CHEMISTRY)]
        tips = [f"{hs.protein.NAMES[letter]}: {gain:+.1f} points" for letter, gain in own.items()]
        element, label = bars(np.arange(len(own)) + side, own.to_numpy(), 0.38, tips), decoder.replace("vit", "Vit")
        layers.append(Layer(element, colour, f"{label} decoding", is_hatched=decoder == "viterbi"))
    return Chart(
        [*layers, Layer(holoviews().HLines([0]), width=1)],
        Axis("amino acid", (-0.6, len(_BY_CHEMISTRY) - 0.4), names=_BY_CHEMISTRY),
        Axis("gain in accuracy (points)"),
        f"How much more often {name} labels each amino acid right than the three-state HMM does, in cross-validation",
    )
