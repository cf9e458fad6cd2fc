"""The points of a correspondence plot, on screen or in print."""

from typing import Any

import numpy as np

import hmmscope as hs
from hmmscope_explorer.figures import palette

_MOST_NAMED = 30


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


def point_columns(model: hs.HMM, loops: hs.Loops) -> dict[str, Any]:
    """The states and then the loop types. Only those that weigh most on the axes have a `text`."""
    points = loops.points
    is_state = (points["kind"] == "state").to_numpy()
    names = [*loops.states, *(type_name(model, each) for each in loops.loop_types)]
    weight = (points["contribution 1"] + points["contribution 2"]).to_numpy()
    is_named = weight >= np.sort(weight)[-_MOST_NAMED:][0]
    counts = points["count"].to_numpy()
    return {
        "x": points["axis 1"].to_numpy(),
        "y": points["axis 2"].to_numpy(),
        "name": names,
        "text": [name[:30] * bool(named) for name, named in zip(names, is_named, strict=True)],
        "count": counts,
        "first": points["contribution 1"].to_numpy(),
        "second": points["contribution 2"].to_numpy(),
        "size": np.where(is_state, circle_sizes(counts, loops), 20),
        "marker": np.where(is_state, "circle", "diamond").tolist(),
        "colour": np.where(
            is_state, palette.class_colours(model)[model.classes.index(loops.loop_class)], palette.YELLOW
        ).tolist(),
        "style": np.where(is_state, "normal", "bold").tolist(),
    }
