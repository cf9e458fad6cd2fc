"""What the heatmaps of a model's emissions and transitions show, on screen or in print."""

from typing import NamedTuple

import numpy as np

import hmmscope as hs
from hmmscope.analysis import states
from hmmscope.analysis.graph import PRESENT
from hmmscope.protein import residues

_LOG_ODDS_LIMIT = 2.5
_MOST_SYMBOLS = 64


class EmissionData(NamedTuple):
    """Tables with a row for each symbol on show, and a column for each state."""

    symbols: list[str]
    groups: list[str]  # Each amino acid's chemistry; empty for other symbols.
    values: np.ndarray  # Probabilities, or means.
    shades: np.ndarray  # Log-odds, or standardised means.
    limit: float  # The colours saturate here, either way.
    is_distribution: bool
    omission: str  # A sentence on the symbols left out, if any are.

    @property
    def written(self) -> np.ndarray:
        """The numbers to write in a small table's cells."""
        return self.shades if self.is_distribution else self.values

    @property
    def pattern(self) -> str:
        return "{:+.2f}" if self.is_distribution else "{:.4g}"


def emission_data(model: hs.HMM) -> EmissionData:
    symbols, values, is_distribution = states.symbol_table(model)
    order, groups = residues.by_chemistry(symbols)
    limit, omission = _LOG_ODDS_LIMIT, ""
    if is_distribution:
        shades = states.log_odds(model)
        limit = float(np.clip(np.ceil(np.abs(shades).max()), 1, limit))
        if len(symbols) > _MOST_SYMBOLS:
            order = np.argsort(-states.background(model), kind="stable")[:_MOST_SYMBOLS].tolist()
            omission = f"These are the {_MOST_SYMBOLS} commonest of {len(symbols):,} symbols."
    else:
        shades = (values - values.mean(axis=0)) / np.maximum(model.derived(states.observation_spread), 1e-300)
    names = [symbols[at] for at in order]
    return EmissionData(names, groups, values.T[order], shades.T[order], limit, is_distribution, omission)


def drawn_transitions(model: hs.HMM) -> np.ndarray:
    """The cells to colour. In a large table, the traces that training leaves would hide the wiring."""
    return model.transitions >= PRESENT if len(model.states) > 8 else model.transitions > 0
