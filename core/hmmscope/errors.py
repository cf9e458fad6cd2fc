"""What a user's input can cause."""

from collections.abc import Iterable


class InputError(ValueError):
    """Input that cannot be used. The message says what is wrong and, where it can, what to change."""


class InputNote(UserWarning):
    """Input that was used after a harmless correction, such as rescaling (.333, .333, .333)."""


MOST_STATES = 2_000
LONGEST_SEQUENCE = 20_000_000
LARGEST_LATTICE = 1_000_000_000  # States times length of one sequence: 8 GB of float64.


def check_range(name: str, value: float, low: float, high: float = float("inf")) -> None:
    if not low <= value <= high:
        wanted = f"at least {low:,}" if high == float("inf") else f"between {low:,} and {high:,}"
        raise InputError(f"{name} must be {wanted}, but is {value:,}.")


def listing(items: Iterable[object], most: int = 12) -> str:
    """A few items for a message."""
    names = [str(item) for item in items]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
