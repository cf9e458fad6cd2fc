"""The chemistry of the amino acids."""

from collections.abc import Sequence

import numpy as np

from hmmscope.data.alphabet import AMINO_ACIDS
from hmmscope.model.hmm import HMM
from hmmscope.model.states import background, symbol_table

CHEMISTRY = {"aliphatic": "AVILMC", "aromatic": "FWY", "special": "GP", "polar": "STNQH", "acidic": "DE", "basic": "KR"}
HYDROPHOBIC = CHEMISTRY["aliphatic"] + CHEMISTRY["aromatic"]

_IN_WORDS = (
    "alanine cysteine aspartate glutamate phenylalanine glycine histidine isoleucine lysine leucine "
    "methionine asparagine proline glutamine arginine serine threonine valine tryptophan tyrosine"
)
NAMES = dict(zip(AMINO_ACIDS, _IN_WORDS.split(), strict=True))

_GLYCINE_FOLD = 3.0
_ODDS_FOLD = 1.7


def are_amino_acids(symbols: Sequence[str]) -> bool:
    return sorted(symbols) == list(AMINO_ACIDS)


def symbol_order(symbols: Sequence[str]) -> tuple[list[int], list[str]] | None:
    """The order in which to show amino acids, and each one's group. None for other symbols."""
    if not are_amino_acids(symbols):
        return None
    grouped = [(symbols.index(letter), name) for name, letters in CHEMISTRY.items() for letter in letters]
    return [at for at, _ in grouped], [name for _, name in grouped]


def preferences(symbols: Sequence[str], probabilities: np.ndarray, usual: np.ndarray) -> list[str]:
    """Each state's leaning, as hydrophobic, polar, glycine or none.

    Glycine means three times its background share. Hydrophobic and polar mean that the odds of a hydrophobic residue
    are 1.7 times above, or below, the background's.
    """
    hydrophobic = np.isin(symbols, list(HYDROPHOBIC))
    glycine = list(symbols).index("G")
    share, expected = probabilities[:, hydrophobic].sum(axis=1), usual[hydrophobic].sum()
    odds_for, odds_against = share * (1 - expected), (1 - share) * expected
    rules = {
        "glycine": probabilities[:, glycine] > _GLYCINE_FOLD * usual[glycine],
        "hydrophobic": odds_for > _ODDS_FOLD * odds_against,
        "polar": odds_against > _ODDS_FOLD * odds_for,
    }
    return np.select(list(rules.values()), list(rules), "none").tolist()


def state_columns(model: HMM) -> dict[str, list[str]] | None:
    symbols, values, is_distribution = symbol_table(model)
    if not (is_distribution and are_amino_acids(symbols)):
        return None
    return {"preference": preferences(symbols, values, background(model))}
