"""The chemistry of the amino acids."""

from collections.abc import Sequence

import numpy as np

from hmmscope.data.alphabet import AMINO_ACIDS

CHEMISTRY = {"aliphatic": "AVILMC", "aromatic": "FWY", "special": "GP", "polar": "STNQH", "acidic": "DE", "basic": "KR"}
HYDROPHOBIC = CHEMISTRY["aliphatic"] + CHEMISTRY["aromatic"]

NAMES = dict(
    zip(
        AMINO_ACIDS,
        [
            "alanine",
            "cysteine",
            "aspartate",
            "glutamate",
            "phenylalanine",
            "glycine",
            "histidine",
            "isoleucine",
            "lysine",
            "leucine",
            "methionine",
            "asparagine",
            "proline",
            "glutamine",
            "arginine",
            "serine",
            "threonine",
            "valine",
            "tryptophan",
            "tyrosine",
        ],
        strict=True,
    )
)

_GLYCINE_FOLD = 3.0
_ODDS_FOLD = 1.7


def are_amino_acids(symbols: Sequence[str]) -> bool:
    return sorted(symbols) == list(AMINO_ACIDS)


def by_chemistry(symbols: Sequence[str]) -> tuple[list[int], list[str]]:
    """The order in which to show symbols, and each one's group. Only amino acids are reordered or have groups."""
    if not are_amino_acids(symbols):
        return list(range(len(symbols))), []
    grouped = [(symbols.index(letter), name) for name, letters in CHEMISTRY.items() for letter in letters]
    return [at for at, _ in grouped], [name for _, name in grouped]


def preferences(symbols: Sequence[str], probabilities: np.ndarray, background: np.ndarray) -> list[str]:
    """Each state's leaning, as hydrophobic, polar, glycine or none.

    Glycine means three times its background share. Hydrophobic and polar mean that the odds of a hydrophobic residue
    are 1.7 times above, or below, the background's.
    """
    hydrophobic = np.isin(symbols, list(HYDROPHOBIC))
    glycine = list(symbols).index("G")
    share, usual = probabilities[:, hydrophobic].sum(axis=1), background[hydrophobic].sum()
    odds_for, odds_against = share * (1 - usual), (1 - share) * usual
    rules = {
        "glycine": probabilities[:, glycine] > _GLYCINE_FOLD * background[glycine],
        "hydrophobic": odds_for > _ODDS_FOLD * odds_against,
        "polar": odds_against > _ODDS_FOLD * odds_for,
    }
    return np.select(list(rules.values()), list(rules), "none").tolist()
