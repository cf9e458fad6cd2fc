"""Where each residue of a snake plot goes, in units of one bead. The membrane is centred on y = 0, outside up."""

from typing import NamedTuple

import numpy as np

import hmmscope as hs

HALF_THICKNESS = 4.3

_ROW = 3  # Beads across a helix.
_HELIX_GAP = 3.1
_LEG_PITCH = 1.35
_LEG_BEADS = 10
_MOST_BEADS = 620
_FEWEST_KEPT = 20
_TURN = np.linspace(np.pi, 0, 13)

CUT = -1  # Stands for the middle of a loop that is too long to draw.


class Snake(NamedTuple):
    """`residues` holds each bead's index in the sequence, or `CUT`. `helix_centres` are x coordinates."""

    residues: np.ndarray
    points: np.ndarray
    helix_centres: list[float]


def _winding(legs: int, pitch: float, height: float) -> np.ndarray:
    """A line from the origin that goes up and down, with rounded turns."""
    bulge = min(pitch / 2, height)
    points = [np.zeros((1, 2))]
    for leg in range(legs - 1):
        rise = bulge * np.sin(_TURN)
        y = 1.2 + bulge - rise if leg % 2 else height - bulge + rise
        points.append(np.column_stack([pitch * (leg + 0.5 + np.cos(_TURN) / 2), y]))
    return np.vstack([*points, [[pitch * (legs - 1), height * (legs % 2)]]])


def _distances(line: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.hypot(*np.diff(line, axis=0).T).cumsum()])


def _loop(beads: int, is_end: bool) -> tuple[np.ndarray, float]:
    """Beads one unit apart on a line that comes back to the membrane unless `is_end`, and the line's width."""
    legs = int(np.ceil(beads / _LEG_BEADS))
    legs = legs | 1 if is_end else max(legs + legs % 2, 2)
    pitch = _LEG_PITCH if is_end else max(_LEG_PITCH, _HELIX_GAP / (legs - 1))
    heights = np.array([0.6, 1.5, 3, 6, 2 * _LEG_BEADS])
    lengths = [_distances(_winding(legs, pitch, height))[-1] for height in heights]
    line = _winding(legs, pitch, float(np.interp(beads + (not is_end), lengths, heights)))
    along = _distances(line)
    places = np.linspace(0, along[-1], beads + 2 - is_end)[1 : beads + 1]
    return np.column_stack([np.interp(places, along, column) for column in line.T]), pitch * (legs - 1)


def _longest_kept(loops: list[range], helix_beads: int) -> int:
    sizes = np.array([len(loop) for loop in loops])
    limits = np.arange(_FEWEST_KEPT, _MOST_BEADS)
    fits = np.minimum(sizes, limits[:, None]).sum(axis=1) + helix_beads <= _MOST_BEADS
    return int(limits[fits].max(initial=_FEWEST_KEPT))


def _shortened(loop: range, most: int) -> list[int]:
    return list(loop) if len(loop) <= most + 10 else [*loop[: most // 2], CUT, *loop[-(most // 2) :]]


def snake(labels: str) -> Snake:
    """Lay out a legal topology from left to right. The longest loops lose their middles, so beads stay readable."""
    spans = hs.protein.helices(labels)
    edges = [0, *(edge for span in spans for edge in span), len(labels)]
    loops = [range(begin, end) for begin, end in zip(edges[::2], edges[1::2], strict=True)]
    most = _longest_kept(loops, sum(end - begin for begin, end in spans))
    residues, points, centres = [], [], []
    x, side = 0.0, -1 if labels[0] == hs.protein.INSIDE else 1
    for number, loop in enumerate(loops):
        kept = _shortened(loop, most)
        beads, width = _loop(len(kept), is_end=number in (0, len(spans)))
        if number == 0 and spans:  # Drawn backwards from the first helix.
            beads, width = beads[::-1] * [-1, 1], 0.0
        residues += kept
        points.append(beads * [1, side] + [x, side * (HALF_THICKNESS - 0.3 + (not spans))])
        x += width
        if number < len(spans):
            steps = np.arange(spans[number][1] - spans[number][0])
            depth = (HALF_THICKNESS - 0.5) * np.linspace(side, -side, len(steps))
            residues += range(*spans[number])
            points.append(np.column_stack([x + steps % _ROW, depth]))
            centres.append(x + (_ROW - 1) / 2)
            x, side = x + _ROW - 1, -side
    return Snake(np.array(residues), np.vstack(points), centres)
