"""Which sizes of model to try: a grid, or the three steps of Martin, Gibrat and Rodolphe (2006)."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product

from hmmscope.errors import MOST_STATES, InputError, check_range

Size = dict[str, int] | int  # States for each class, or in all where there are no labels.
Rank = Callable[[str, list[Size]], list[Size]]  # Fits a named stage's sizes, and gives them back best first.

MOST_SIZES = 10_000
EQUAL, ALONE, AROUND, GRID = "equal sizes", "one class: ", "around the best", "grid"

_MOST_EXTENSIONS = 3  # On a plateau the best size wanders with the luck of its restarts, and need never settle.
_RANGE = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9})(?::([1-9][0-9]{0,8}))?)?")


def size_name(size: Size) -> str:
    """A size as `--states` takes it, such as "H=3,E=2"."""
    return str(size) if isinstance(size, int) else ",".join(f"{label}={count}" for label, count in size.items())


def total_states(size: Size) -> int:
    """The number of states in all classes together."""
    return size if isinstance(size, int) else sum(size.values())


def _counts(text: str) -> list[int]:
    counts: dict[int, None] = {}
    for part in text.split("/"):
        if not (match := _RANGE.fullmatch(part)):
            raise InputError(f"Give numbers of states as 12, 12-16, 5-40:5 or 3/8/20, not {text!r}.")
        first, last = int(match[1]), int(match[2] or match[1])
        check_range("A number of states", first, 1, MOST_STATES)
        check_range(f"The end of the range {part}", last, first, MOST_STATES)
        counts |= dict.fromkeys(range(first, last + 1, int(match[3] or 1)))
    return list(counts)


def _combinations(choices: Mapping[str, Sequence[int]]) -> list[Size]:
    check_range("The number of sizes to try", math.prod(map(len, choices.values())), 1, MOST_SIZES)
    return [dict(zip(choices, counts, strict=True)) for counts in product(*choices.values())]


def size_grid(text: str) -> list[Size]:
    """Every size that the text allows. A class takes a number, a range, a range with a stride, or several of those.

    >>> size_grid("H=2-3,E=1,C=4")
    [{'H': 2, 'E': 1, 'C': 4}, {'H': 3, 'E': 1, 'C': 4}]
    >>> size_grid("2/5-15:5")
    [2, 5, 10, 15]
    """
    text = "".join(text.split())
    if "=" not in text:
        return list(_counts(text.replace(",", "/")))
    pairs = [part.rpartition("=") for part in text.split(",") if part]
    choices = {label: _counts(counts) for label, _, counts in pairs}
    if "" in choices or len(choices) < len(pairs):
        raise InputError(f"Name each class once, as in H=12-16,E=6-10,C=5-13, not {text!r}.")
    return _combinations(choices)


def distinct(sizes: Iterable[Size]) -> list[Size]:
    return list({size_name(size): size for size in sizes}.values())


def listed_sizes(sizes: Iterable[Size | str] | Size | str) -> list[Size]:
    """Sizes given in any way, one by one and checked."""
    grid: list[Size] = []
    for item in [sizes] if isinstance(sizes, str | int | dict) else sizes:
        grid += size_grid(size_name(item) if isinstance(item, dict) else str(item))
        check_range("The number of sizes to try", len(grid), 0, MOST_SIZES)
    return grid


def in_class_order(sizes: list[Size], like: Size) -> list[Size]:
    """The sizes with their classes in the order of `like`, so that equal sizes are fitted once."""

    def ordered(size: Size) -> Size:
        if isinstance(size, int) and isinstance(like, int):
            return size
        if isinstance(size, dict) and isinstance(like, dict) and size.keys() == like.keys():
            return {label: size[label] for label in like}
        raise InputError(f"Every size must name the same classes, unlike {size_name(size)} and {size_name(like)}.")

    return distinct(map(ordered, sizes))


def _box(centre: Mapping[str, int], margin: int, largest: int) -> list[Size]:
    return _combinations(
        {label: range(max(1, count - margin), min(largest, count + margin) + 1) for label, count in centre.items()}
    )


def three_steps(classes: Sequence[str], largest: int, margin: int, rank: Rank) -> None:
    """Grow all classes together, then each alone, then try every size within `margin` of what each class chose.

    The paper set the last step's ranges by eye. Here they are extended, a few times at most, around the best size.
    """
    check_range("largest", largest, 1, MOST_STATES // len(classes))
    check_range("margin", margin, 0, MOST_STATES)
    check_range("The number of sizes in the third step", min(2 * margin + 1, largest) ** len(classes), 1, MOST_SIZES)

    def best(stage: str, sizes: list[Size]) -> dict[str, int]:
        winner = rank(stage, sizes)[0]
        assert isinstance(winner, dict)
        return winner

    counts = range(1, largest + 1)
    equal = best(EQUAL, [dict.fromkeys(classes, count) for count in counts])
    ones = dict.fromkeys(classes, 1)
    centre = {label: best(ALONE + label, [ones | {label: count} for count in counts])[label] for label in classes}
    sizes = _box(centre, margin, largest)
    for _ in range(1 + _MOST_EXTENSIONS):
        winner = best(AROUND, [*sizes, equal] if equal not in sizes else sizes)
        untried = [size for size in _box(winner, min(margin, 1), largest) if size not in sizes]
        if not untried:
            return
        sizes = [*sizes, *untried]
