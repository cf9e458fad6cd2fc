"""The points of a correspondence plot, on screen or in print."""

from typing import Any

import numpy as np

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.naming import cut, titles_of

RARE_SHARE = 0.01

_MOST_NAMED = 30
_MAJOR_CONTRIBUTION = 0.2
_NEAR = 0.1  # Of the other points' span.


def type_name(model: hs.HMM, loop_type: str) -> str:
    """A loop type in words: helix → strand for H-E."""
    names = {
        f"{a}-{b}": f"{model.class_name(a)} → {model.class_name(b)}"
        for a in model.classes[:60]
        for b in model.classes[:60]
    }
    return names.get(loop_type, loop_type)


def circle_sizes(counts: np.ndarray, loops: hs.Loops) -> np.ndarray:
    """The diameters, in pixels, of states with so many positions."""
    return 7 + 15 * np.sqrt(counts / max(loops.counts.sum(axis=1).max(), 1))


def axis_titles(loops: hs.Loops) -> list[str]:
    inertia = [*loops.inertia, 0, 0]
    return [f"axis {at + 1}: {inertia[at]:.0%} of inertia" for at in (0, 1)]


def _rare_outliers(loops: hs.Loops) -> np.ndarray:
    """Which points are nearly empty states, far from the rest. A few positions can put a state anywhere."""
    points, counts = loops.points, loops.counts.sum(axis=1)
    is_rare = np.zeros(len(points), bool)
    is_rare[: len(counts)] = (counts[:, None] >= counts) @ counts <= RARE_SHARE * counts.sum()
    # An axis cannot be understood without a state that does much to make it.
    is_rare &= points[["contribution 1", "contribution 2"]].to_numpy().max(axis=1) < _MAJOR_CONTRIBUTION
    places = points[["axis 1", "axis 2"]].to_numpy()
    low, high = places[~is_rare].min(axis=0), places[~is_rare].max(axis=0)
    slack = _NEAR * (high - low).max() + 1e-9
    return ((places < low - slack) | (places > high + slack)).any(axis=1)


def share_inside(places: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """How much of the way from the origin to each place lies in a frame that holds the origin."""
    inside = np.clip(places, low, high)
    return np.divide(inside, places, out=np.ones_like(places), where=inside != places).min(axis=1)


def point_columns(model: hs.HMM, loops: hs.Loops) -> dict[str, Any]:
    """The states and then the loop types. Only those that weigh most on the axes have a `text`.

    A frame need not hold the points marked `is_outlier`.
    """
    points, colours = loops.points, palette.state_colours(model)
    is_state = (points["kind"] == "state").to_numpy()
    names = [*titles_of(model, loops.states), *(type_name(model, each) for each in loops.loop_types)]
    weight = (points["contribution 1"] + points["contribution 2"]).to_numpy()
    is_named = weight >= np.sort(weight)[-_MOST_NAMED:][0]
    counts, is_outlier = points["count"].to_numpy(), _rare_outliers(loops)
    texts = [
        f"{cut(name, 30)} (only {count:,})" if outlier else cut(name, 30)
        for name, count, outlier in zip(names, counts, is_outlier, strict=True)
    ]
    return {
        "x": points["axis 1"].to_numpy(),
        "y": points["axis 2"].to_numpy(),
        "name": names,
        "text": [text * bool(named) for text, named in zip(texts, is_named, strict=True)],
        "is_outlier": is_outlier,
        "count": counts,
        "first": points["contribution 1"].to_numpy(),
        "second": points["contribution 2"].to_numpy(),
        "size": np.where(is_state, circle_sizes(counts, loops), 20),
        "marker": np.where(is_state, "circle", "diamond").tolist(),
        "colour": [colours[model.state_index(state)] for state in loops.states]
        + [palette.YELLOW] * len(loops.loop_types),
        "style": np.where(is_state, "normal", "bold").tolist(),
    }
