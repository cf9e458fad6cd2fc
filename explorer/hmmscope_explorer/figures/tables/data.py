"""What the heatmaps of a model's emissions and transitions show, on screen or in print."""

from typing import NamedTuple

import numpy as np

import hmmscope as hs

_LOG_ODDS_LIMIT = 2.5
_MOST_SYMBOLS = 64


class EmissionData(NamedTuple):
    """Tables with a row for each symbol on show, and a column for each state."""

    symbols: list[str]
    groups: list[str]  # Each symbol's group, or empty if they have none.
    values: np.ndarray  # Probabilities, or means.
    shades: np.ndarray  # Log-odds, or standardised means.
    limit: float  # The colours saturate here, either way.
    is_distribution: bool
    omission: str  # A sentence on the symbols left out, if any are.
    deviations: np.ndarray | None  # Of numbers about their means.

    def text(self, row: int, column: int) -> str:
        """A cell's probability, or mean."""
        value = self.values[row, column]
        return (
            f"{value:.3f}"
            if self.is_distribution and value >= 0.001
            else significant(value, 1 if self.is_distribution else 4)
        )

    def remark(self, row: int, column: int) -> str:
        """What follows a cell's value where there is room: its log-odds, or its standard deviation."""
        if self.is_distribution:
            return f"({self.shades[row, column]:+.2f})".replace("inf", "∞").replace("-", "−")
        return "" if self.deviations is None else f"± {significant(self.deviations[row, column], 3)}"


def significant(value: float, figures: int) -> str:
    """So many figures, without an exponent for thousands and millions."""
    rounded = float(f"{value:.{figures}g}")
    return (f"{rounded:,.0f}" if 1_000 <= abs(rounded) < 1e9 else f"{rounded:g}").replace("-", "−")


def emission_data(model: hs.HMM) -> EmissionData:
    symbols, values, is_distribution = hs.symbol_table(model)
    order, groups = hs.symbol_order(symbols)
    limit, omission = _LOG_ODDS_LIMIT, ""
    if is_distribution:
        shades = hs.emission_log_odds(model)
        limit = float(np.clip(np.ceil(np.abs(shades).max()), 1, limit))
        if len(symbols) > _MOST_SYMBOLS:
            order = np.argsort(-hs.background(model), kind="stable")[:_MOST_SYMBOLS].tolist()
            omission = f"These are the {_MOST_SYMBOLS} commonest of {len(symbols):,} symbols."
    else:
        shades = (values - values.mean(axis=0)) / np.maximum(model.derived(hs.observation_spread), 1e-300)
    names = [symbols[at] for at in order]
    spread = None if is_distribution else model.emissions.deviations()
    spread = None if spread is None else spread.T[order]
    return EmissionData(names, groups, values.T[order], shades.T[order], limit, is_distribution, omission, spread)


def drawn_transitions(model: hs.HMM) -> np.ndarray:
    """The cells to colour. In a large table, the traces that training leaves would hide the wiring."""
    return model.transitions >= hs.interpretation.PRESENT if len(model.states) > 8 else model.transitions > 0
