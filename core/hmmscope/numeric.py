"""Numbers as text: probabilities as people type them, and observations.

Observations have a space between positions, and a comma between a position's features.
"""

import re

import numpy as np

from hmmscope.errors import InputError

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)


def spelt(values: np.ndarray, digits: int | None = None) -> list[str]:
    """Each row of (positions, features) values as one word. Without `digits` it reads back exactly.

    >>> spelt(np.array([[13.0, 0.25], [5000003.1, -1.0]]))
    ['13,0.25', '5000003.1,-1']
    """
    pattern = "" if digits is None else f".{digits}g"
    return [",".join(format(value, pattern).removesuffix(".0") for value in row) for row in values.tolist()]


def is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True


def is_numbers(text: str) -> bool:
    """Whether the text holds numbers and what separates them, and nothing else."""
    words = text.replace(",", " ").replace(";", " ").split()
    return bool(words) and all(map(is_number, words))


def parsed(text: str, size: int | None, name: str) -> np.ndarray:
    """(positions, size) values. Commas or spaces alone will do, where that is not ambiguous. None takes any size."""
    rows = [word.strip(",").split(",") for word in text.replace(";", " ").replace("−", "-").split() if word != ","]
    if not rows:
        raise InputError(f"{name} is empty.")
    words, widths = [word for row in rows for word in row], set(map(len, rows))
    size = size or (len(rows[0]) if len(rows) > 1 else 1)
    # With one feature, 1,5 is two counts to some and a decimal to others.
    is_list = widths == {1} or (len(rows) == 1 and (len(words) > 2 or "." in text))
    if widths != {size} and not (is_list and len(words) % size == 0):
        found = f"{len(words):,} in all" if is_list else f"{next(len(row) for row in rows if len(row) != size)} at one"
        raise InputError(
            f"This model reads {size} number{'s' * (size > 1)} at each position, but {name} has {found}. "
            "Put a space between positions and a comma between features, and write decimals with a point."
        )
    try:
        return np.array(words, float).reshape(-1, size)
    except ValueError:
        at = next(at for at, word in enumerate(words) if not is_number(word))
        raise InputError(
            f"{name} has {words[at][:40]!r} at position {at // size + 1}, but this model reads numbers."
        ) from None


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
