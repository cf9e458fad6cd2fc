"""Observations that are numbers, as text: a space between positions, and a comma between a position's features."""

import numpy as np

from hmmscope.errors import InputError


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
