"""How a name is broken and sized to fit inside a node. Sizes are in node radii."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import combinations, pairwise
from math import hypot

LINE_HEIGHT = 1.05

_SMALLEST_ON_SCREEN = 0.27
_LONGEST_ON_SCREEN = 30


def _ways_to_write(name: str) -> list[list[str]]:
    """The name on one line, and on two or three if it has words to break between."""
    words = re.findall(r"[^ _]+[ _]*|[ _]+", name)[:8]
    if not name or "".join(words) != name:
        return [[name]]
    cuts = [(0, *inner, len(words)) for count in range(3) for inner in combinations(range(1, len(words)), count)]
    return [["".join(words[start:end]).strip() for start, end in pairwise(cut)] for cut in cuts]


def rise(line_count: int, is_folded: bool) -> float:
    """How far a name's middle is above its node's, in type sizes. A folded node's lower half holds a histogram."""
    return is_folded * LINE_HEIGHT * (line_count / 2 - 0.2)


def fitted(name: str, is_folded: bool, largest: float, width: Callable[[str], float]) -> tuple[float, list[str]]:
    """A name's size and lines, given the `width` of a line of size 1. It is broken only if it would be small."""

    def size(lines: list[str]) -> float:
        top = rise(len(lines), is_folded) + LINE_HEIGHT * (len(lines) - 1) / 2
        corner = max(hypot(width(line) / 2, abs(top - LINE_HEIGHT * at) + 0.3) for at, line in enumerate(lines))
        return min(0.96 / corner, largest)

    lines = max(_ways_to_write(name), key=size)
    return size(lines), lines


def rough_width(line: str) -> float:
    """A little generous, because only the browser knows its font."""
    return sum(
        0.32
        if letter in "fijlrtI .,'"
        else 0.95
        if letter in "mwMW" or letter > "\u2000"
        else 0.6 + 0.1 * letter.isupper()
        for letter in line
    )


@lru_cache(maxsize=1024)
def fitted_on_screen(name: str, is_folded: bool, largest: float) -> tuple[float, list[str]]:
    """A name too long to read loses its middle, because states often differ only in a number at the end."""
    name = name.replace("_", " ") if len(name) > 8 else name
    text, kept = name, min(len(name), _LONGEST_ON_SCREEN) // 2
    while True:
        size, lines = fitted(text, is_folded, largest, rough_width)
        if size >= _SMALLEST_ON_SCREEN or kept <= 1:
            return size, lines
        kept -= 1
        text = f"{name[:kept]}…{name[-kept:]}"
