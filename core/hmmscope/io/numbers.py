"""Probabilities as people type them, and as files hold them."""

import re
from functools import cache

import numpy as np

from hmmscope.errors import InputError

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)


def number_or_none(text: str) -> float | None:
    cleaned = "".join(text.split()).replace(",", ".").replace("−", "-").lstrip("='")
    parts = cleaned.removesuffix("%").split("/")
    if len(parts) > 2 or not all(map(_NUMBER.fullmatch, parts)) or (parts[1:] and not float(parts[1])):
        return None
    return float(parts[0]) / float([*parts, "1"][1]) / (100 if cleaned.endswith("%") else 1)


def parse_number(text: str) -> float:
    """0.25, .25, 0,25, 25%, 1/4 or 2.5e-1."""
    value = number_or_none(text)
    if value is None or not 0 <= value < float("inf"):
        raise InputError(f"{text[:40]!r} is not a probability. Write it like 0.25, 25% or 1/4.")
    return value


@cache
def _spellings(places: int) -> np.ndarray:
    return np.array([f"{step / 10**places:.{places}f}" for step in range(10**places + 1)], dtype=object)


def spelt_columns(probabilities: np.ndarray, places: int) -> list[list[str]]:
    """Each column as text with so many decimals. Looking them up is ten times faster than formatting each."""
    return _spellings(places)[np.rint(probabilities.T * 10**places).astype(np.intp)].tolist()
