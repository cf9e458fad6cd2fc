"""A state graph's arrows, and their part of its key."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch, Polygon
from matplotlib.path import Path

from hmmscope_explorer.figures.graph.data import Arrow, arrow_width
from hmmscope_explorer.figures.printing.key import Entry
from hmmscope_explorer.figures.printing.labels import line_through
from hmmscope_explorer.figures.printing.sheet import SMALLEST, TEXT

_DARK, _PALE = "#40454C", "#959CA5"
_THINNEST, _THINNEST_DASHED = 0.3, 0.55  # In points. Finer lines are lost in print.
_WIDEST_RADIUS = 15.0  # Beyond this, arrows stop thickening with the nodes.


def _smooth(line: np.ndarray) -> Path:
    """Curves through the points, whose corners pass on a screen but show in print."""
    line = line[np.append(np.linalg.norm(np.diff(line, axis=0), axis=1) > 0.05, True)]
    if len(line) < 3:
        return Path(line)
    lengths = np.linalg.norm(np.diff(line, axis=0), axis=1)[:, None]
    slopes = np.gradient(line, np.append(0, lengths.cumsum()), axis=0)
    pieces = np.stack([line[:-1] + slopes[:-1] * lengths / 3, line[1:] - slopes[1:] * lengths / 3, line[1:]], axis=1)
    return Path(np.vstack([line[:1], *pieces]), [Path.MOVETO] + [Path.CURVE4] * (3 * len(pieces)))


def _style(radius: float, probability: float, is_pale: bool, is_dashed: bool) -> dict[str, Any]:
    width = max(arrow_width(probability) * min(radius, _WIDEST_RADIUS), _THINNEST_DASHED if is_dashed else _THINNEST)
    dashes = (0, (2.4 / width, 1.4 / width)) if is_dashed else "solid"
    return {"color": _PALE if is_pale else _DARK, "linewidth": width, "linestyle": dashes}


def draw_arrows(axes: Axes, arrows: list[Arrow], radius: float) -> None:
    """`radius` is a node's, in points."""
    for arrow in arrows:
        style, layer = _style(radius, arrow.probability, arrow.is_pale, arrow.is_dashed), 2 - arrow.is_pale / 2
        name = f"arrow-{arrow.source}-{arrow.target}"
        axes.add_artist(PathPatch(_smooth(arrow.line), fill=False, zorder=layer, gid=name, **style))
        axes.add_artist(Polygon(arrow.head, facecolor=style["color"], edgecolor="none", zorder=layer))


def draw_probabilities(axes: Axes, arrows: list[Arrow], radius: float) -> list[np.ndarray]:
    """Write the numbers on a small graph's arrows, and return the lines that notes should avoid."""
    size, lines = float(np.clip(0.5 * radius, SMALLEST, TEXT)), []
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.6}
    for arrow in arrows:
        if arrow.text:
            x, baseline = arrow.text_place - [0, 0.36 * size / radius]
            axes.text(x, baseline, arrow.text, size=size, ha="center", bbox=backing, zorder=5)
            lines.append(line_through(x, baseline, arrow.text, radius))
    return lines


def _draw_sample(style: dict[str, Any], axes: Axes, x: float, y: float) -> None:
    head = 3.5 + 1.1 * style["linewidth"]
    base = x + 8 - head
    axes.add_artist(PathPatch(Path([(x - 8, y), (base + 0.2, y)]), fill=False, **style))
    corners = [(x + 8, y), (base, y + 0.42 * head), (base, y - 0.42 * head)]
    axes.add_artist(Polygon(corners, facecolor=style["color"], edgecolor="none"))


def arrow_key(arrows: list[Arrow], threshold: float, radius: float) -> list[list[Entry]]:
    def sample(meaning: str, probability: float, is_pale: bool = False, is_dashed: bool = False) -> Entry:
        return Entry(meaning, 16, partial(_draw_sample, _style(radius, probability, is_pale, is_dashed)))

    heading = f"Transition probability (drawn if > {threshold:.3g}):" if threshold else "Transition probability:"
    widths = [sample(f"{value:g}", value) for value in (0.2, 0.5, 1.0) if value > threshold]
    dashed = [arrow for arrow in arrows if arrow.is_dashed]
    return [
        [Entry(heading), *widths],
        [sample("between classes", 0.3, is_pale=True)] if any(arrow.is_pale for arrow in arrows) else [],
        [sample(f"main link, though ≤ {threshold:.3g}", threshold, dashed[0].is_pale, True)] if dashed else [],
    ]
