"""Probabilities as result files hold them."""

from functools import cache

import numpy as np


@cache
def _spellings(places: int) -> np.ndarray:
    return np.array([f"{step / 10**places:.{places}f}" for step in range(10**places + 1)], dtype=object)


def spelt_columns(probabilities: np.ndarray, places: int) -> list[list[str]]:
    """Each column as text with so many decimals. Looking them up is ten times faster than formatting each."""
    return _spellings(places)[np.rint(probabilities.T * 10**places).astype(np.intp)].tolist()
