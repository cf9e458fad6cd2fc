"""The correspondence plot of states and loop types."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

import hmmscope as hs
from hmmscope.errors import InputError
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.correspondence.data import (
    RARE_SHARE,
    axis_titles,
    circle_sizes,
    point_columns,
    share_inside,
)
from hmmscope_explorer.figures.printing import sheet
from hmmscope_explorer.figures.printing.captions import caption
from hmmscope_explorer.figures.printing.key import Entry, Key, marker
from hmmscope_explorer.figures.printing.labels import place_labels, points_along
from hmmscope_explorer.figures.printing.sheet import DEFAULT_WIDTH, HAIRLINE, INK, MARGIN, TEXT, PrintFigure

_LEFT, _BELOW = 36.0, 27.0  # Room for an axis's numbers and title.
_GAPS = (1.2, 6.0, 11.0, 17.0, 25.0, 34.0)
_DIAMOND = 0.65  # matplotlib sizes a diamond by its side, and we by its diagonal.
_POINTER = 6.5  # The size of the triangle that stands for a state beyond the frame.
_MOST_LISTED = 6


def _round_step(least: float) -> float:
    power = 10 ** np.floor(np.log10(least))
    return next(float(power * digit) for digit in (1, 2, 5, 10) if power * digit >= least)


def _key(
    model: hs.HMM, loops: hs.Loops, points: dict[str, Any], is_beyond: np.ndarray, shrink: float, room: float
) -> Key:
    colour, most = (
        palette.class_colours(model)[model.classes.index(loops.loop_class)],
        int(loops.counts.sum(axis=1).max()),
    )
    counts = np.unique([max(int(float(f"{most / part:.1g}")), 1) for part in (50, 5, 1)])
    sizes = shrink * circle_sizes(counts, loops)
    kinds = [
        marker(f"{model.class_name(loops.loop_class)} state", "o", colour),
        marker("loop type (class before → after)", "D", points["colour"][-1], 5.5),
    ]
    examples = [marker(f"{count:,}", "o", colour, size) for count, size in zip(counts, sizes, strict=True)]
    rare = [marker("rare state", "o", "white", 4.5)] * bool((points["is_outlier"] & ~is_beyond).any())
    rare += [marker("rare state beyond the frame", "v", "white", 5)] * bool(is_beyond.any())
    return Key([kinds, rare, [Entry("Positions in the state:"), *examples]], room)


def _outlier_sentence(points: dict[str, Any], is_beyond: np.ndarray) -> str:
    if not points["is_outlier"].any():
        return ""
    sentence = (
        f"Hollow marks are outlying states that together hold at most {RARE_SHARE:.0%} of the positions (counted in "
        "brackets); they are in the analysis, but do not set the frame."
    )
    beyond = [
        f"{points['name'][at]} at ({points['x'][at]:.2f}, {points['y'][at]:.2f})" for at in np.flatnonzero(is_beyond)
    ]
    listed = f": {', '.join(beyond)}" if len(beyond) <= _MOST_LISTED else ""
    return sentence + f" A triangle at the edge points to one that lies beyond it{listed}." * bool(beyond)


def _caption(model: hs.HMM, loops: hs.Loops, source: str | None, points: dict[str, Any], is_beyond: np.ndarray) -> str:
    name, named = model.class_name(loops.loop_class), sum(map(bool, points["text"][: len(loops.states)]))
    return caption(
        model,
        f"Correspondence analysis of the {name} states",
        f"Circles are states, larger for more positions. Diamonds are types of loop: runs of {name}, named by the "
        "classes before and after. A state lies towards the types that use it more than the others do.",
        "Both are in principal coordinates, on axes of one scale that cross at the average profile (dashed).",
        f"Of {len(loops.states)} states, the {named} that contribute most to the axes are named."
        * (named < len(loops.states)),
        _outlier_sentence(points, is_beyond),
        "States that no loop uses sit at the origin." * (not loops.counts.any(axis=1).all()),
        f"Data: {loops.counts.sum():,} positions in {source or 'the training set'}, "
        "each in its state on the likeliest path that agrees with the true labels.",
    )


def _pointer(place: np.ndarray) -> Path:
    """A narrow triangle that points the way from the origin to a place."""
    corners = np.array([[1, 0], [-1, 0.65], [-1, -0.65], [1, 0]])
    return Path(corners, closed=True).transformed(Affine2D().rotate(np.arctan2(place[1], place[0])))


def _draw_names(axes: Axes, points: dict[str, Any], radii: np.ndarray, scale: float, size: float) -> None:
    """`scale` is the points in one unit of the axes."""
    marks = scale * np.column_stack([points["x"], points["y"]])
    (left, bottom), (right, top) = bounds = scale * np.array([axes.get_xlim(), axes.get_ylim()]).T
    texts = list(map(sheet.plain, points["text"]))
    boxes = np.array(
        [
            (sheet.text_width(text, size, style == "bold"), 0.9 * size)
            for text, style in zip(texts, points["style"], strict=True)
        ]
    )
    crosshair = [points_along(np.array(ends))[::5] for ends in ([(left, 0), (right, 0)], [(0, bottom), (0, top)])]
    places = place_labels(marks, radii, boxes, bounds + np.array([[2], [-2]]), np.vstack(crosshair), _GAPS)
    for text, style, mark, radius, place, box in zip(texts, points["style"], marks, radii, places, boxes, strict=True):
        if not text:
            continue
        axes.text(
            place[0] / scale, (place[1] - 0.36 * size) / scale, text, size=size, weight=style, ha="center", zorder=5
        )
        nearest = np.clip(mark, place - box / 2 - 0.5, place + box / 2 + 0.5)
        distance = np.linalg.norm(nearest - mark)
        if distance > radius + _GAPS[1] - 2:
            leader = np.array([mark + (nearest - mark) * radius / distance, nearest]) / scale
            axes.plot(*leader.T, color=INK, linewidth=0.35, zorder=4)


@sheet.house_style()
def loop_figure(model: hs.HMM, loops: hs.Loops, source: str | None, width: float = DEFAULT_WIDTH) -> PrintFigure:
    """`source` names the sequences that were counted, or is None for the table on the card. `width` is in mm."""
    if not len(loops.inertia):
        raise InputError("There is only one type of loop here, or all types use the states alike: there is no plot.")
    page, points = sheet.page_width(width), point_columns(model, loops)
    places, count = np.column_stack([points["x"], points["y"]]), len(loops.states)
    # A crowd of states needs smaller circles, and a narrow page smaller names too.
    shrink = float(np.clip(page / 900, 0.38, 0.55)) * (1 if count <= 40 else 0.7)
    size = TEXT if page > 330 or count <= 16 else 6.0
    across, padding = page - _LEFT - 2 * MARGIN, 14 + 0.03 * page
    is_outlier = points["is_outlier"]
    framed = places[~is_outlier]
    spans = np.maximum(np.ptp(framed, axis=0), 1e-3)
    scale = min((across - 2 * padding) / spans[0], (max(0.75 * across, 230) - 2 * padding) / spans[1])
    up = max(scale * spans[1] + 2 * padding, 110)
    middle, half = (framed.min(axis=0) + framed.max(axis=0)) / 2, np.array([across, up]) / scale / 2
    low, high = middle - half, middle + half
    shares = share_inside(places, low + _POINTER / scale, high - _POINTER / scale)
    is_beyond = shares < 1
    key = _key(model, loops, points, is_beyond, shrink, page - _LEFT - MARGIN)
    bottom = MARGIN + key.height + 3 + _BELOW
    figure = sheet.new_sheet(page, bottom + up + 2 * MARGIN, _caption(model, loops, source, points, is_beyond))
    axes = sheet.add_axes(figure, "plot", _LEFT, bottom, across, up)
    # One step for both axes, as they have one scale, and short enough for the lower to have several ticks.
    step = _round_step(min(up / 5, 28) / scale)
    for axis, start, end, title in zip((axes.xaxis, axes.yaxis), low, high, axis_titles(loops), strict=True):
        axis.set_ticks(step * np.arange(np.ceil(start / step), np.floor(end / step) + 1))
        axis.set_label_text(title.capitalize())
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    for line in (axes.axhline, axes.axvline):
        line(0, color=palette.NEUTRAL, linestyle=(0, (5, 4)), zorder=1)
    (x, y), sizes = shares * places.T, np.where(is_beyond, _POINTER, shrink * points["size"])
    outline: dict[str, Any] = {"edgecolors": INK, "linewidths": HAIRLINE, "zorder": 3}
    order = np.argsort(-sizes[:count], kind="stable")  # Small circles go on top, where they can be seen.
    order = order[~is_outlier[order]]
    axes.scatter(
        x[order], y[order], s=sizes[order] ** 2, c=[points["colour"][at] for at in order], gid="states", **outline
    )
    for at in np.flatnonzero(is_outlier):
        shape = _pointer(places[at]) if is_beyond[at] else "o"
        axes.scatter(x[at], y[at], s=sizes[at] ** 2, c="white", marker=shape, gid=f"rare-state-{at}", **outline)
    diamonds = (_DIAMOND * sizes[count:]) ** 2
    axes.scatter(x[count:], y[count:], s=diamonds, c=points["colour"][-1], marker="D", gid="loop-types", **outline)
    # A diamond means nothing without its name, however little it weighs.
    names = points["text"][:count] + [sheet.shortened(name, 0.45 * across, size) for name in points["name"][count:]]
    _draw_names(axes, points | {"text": names, "x": x, "y": y}, sizes / 2, scale, size)
    key.draw(sheet.add_overlay(figure, "key"), _LEFT, MARGIN + key.height)
    return figure
