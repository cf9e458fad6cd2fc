"""Sharing out the room round a node among its arrows, its loop and its marks. The unit is a node's radius."""

from collections.abc import Iterable

import numpy as np

from hmmscope_explorer.figures.graph.places import Box

Edge = tuple[int, int]

_TAIL_ROOM, _HEAD_ROOM = 0.1, 0.26  # To each side, in radians.
_BENT_LENGTH = 7.0
_SPACING = 0.3


def directions(degrees: Iterable[float]) -> np.ndarray:
    angles = np.radians(list(degrees))
    return np.column_stack([np.cos(angles), np.sin(angles)])


def turned(points: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """Points drawn for the right of a node at the origin, turned to another side."""
    across, up = direction
    return points @ np.array([[across, up], [-up, across]])


def dotted(lines: Iterable[np.ndarray]) -> np.ndarray:
    """Evenly spaced points on lines of straight pieces."""
    pieces = np.vstack([np.empty((0, 4)), *(np.hstack([line[:-1], line[1:] - line[:-1]]) for line in lines)])
    lengths = np.hypot(pieces[:, 2], pieces[:, 3])
    ends = lengths.cumsum()
    stops = np.arange(0, ends.max(initial=0) - 1e-6, _SPACING)
    at = np.searchsorted(ends, stops, side="right")
    return pieces[at, :2] + pieces[at, 2:] * (1 - (ends[at] - stops) / lengths[at])[:, None]


def box_lines(boxes: Iterable[Box]) -> list[np.ndarray]:
    """Each box's outline, and a line where its name goes."""
    lines = []
    for left, bottom, right, top in boxes:
        lines.append(np.array([[left, top], [left, bottom], [right, bottom], [right, top], [left, top]]))
        lines.append(np.array([[left, top - 1], [min(left + 4, right), top - 1]]))
    return lines


def clearest(place: np.ndarray, sides: np.ndarray, taken: np.ndarray, reach: float, size: float) -> np.ndarray:
    """The side of a node where a mark of some `size`, `reach` from its centre, is furthest from the `taken` points.

    Of sides that are about as clear, the first wins.
    """
    offsets = taken - place
    near = offsets[np.hypot(*offsets.T) < reach + 2.5 * size]
    crowding = np.exp(-((reach * sides[:, None] - near) ** 2).sum(axis=2) / size**2).sum(axis=1)
    return sides[(crowding + 0.01 * np.arange(len(sides))).argmin()]


def number_places(places: np.ndarray, curves: dict[Edge, np.ndarray]) -> dict[Edge, np.ndarray]:
    """Where each arrow's number goes: beyond a loop, or else on the arrow and clear of other arrows and numbers."""
    points = {edge: dotted([curve]) for edge, curve in curves.items()}
    chosen: dict[Edge, np.ndarray] = {}

    def crowding(edge: Edge, taken: dict[Edge, np.ndarray], size: list[float]) -> np.ndarray:
        others = np.vstack([np.empty((0, 2)), *(each for other, each in taken.items() if other != edge)])
        return np.exp(-(((points[edge][:, None] - others) / size) ** 2).sum(axis=2)).sum(axis=1)

    for edge in [*curves] * 2:  # On the second round each number knows of all the others.
        if edge[0] == edge[1]:
            outward = points[edge].mean(axis=0) - places[edge[0]]
            chosen[edge] = places[edge[0]] + outward / np.linalg.norm(outward) * [2.95, 2.6]
        else:
            off_middle = np.linspace(-0.43, 0.57, len(points[edge])) ** 2
            cost = 12 * off_middle + 0.5 * crowding(edge, points, [0.6, 0.35]) + 12 * crowding(edge, chosen, [1.2, 0.6])
            chosen[edge] = points[edge][cost.argmin()]
    return chosen


def _spread(angles: np.ndarray, room: np.ndarray) -> np.ndarray:
    """The least turns that give rising angles their `room` to each side."""
    gaps = room[:-1] + room[1:]
    packed = np.append(0, gaps.cumsum()) * min(1, np.pi / room.sum())
    runs: list[list[float]] = []  # Ends that touch move as one, to the mean of where they would like to be.
    for wish in (angles - packed).tolist():
        runs.append([wish])
        while len(runs) > 1 and sum(runs[-2]) / len(runs[-2]) > sum(runs[-1]) / len(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    return np.array([sum(run) / len(run) for run in runs for _ in run]) + packed - angles


def with_ends_apart(places: np.ndarray, curves: dict[Edge, np.ndarray]) -> dict[Edge, np.ndarray]:
    """The curves, with their ends slid along the nodes' rims until no arrowhead covers another arrow."""
    if not curves:
        return {}
    nodes = np.array(list(curves)).ravel()  # Tails and heads alternate.
    ends = np.array([(curve[0], curve[-1]) for curve in curves.values()]).reshape(-1, 2) - places[nodes]
    angles, room = np.arctan2(ends[:, 1], ends[:, 0]), np.tile([_TAIL_ROOM, _HEAD_ROOM], len(curves))
    for node in np.flatnonzero(np.bincount(nodes) > 1):
        own = np.flatnonzero(nodes == node)
        own = own[angles[own].argsort(kind="stable")]
        # The rim is cut open at its widest gap.
        first = (np.diff(angles[own], append=angles[own[0]] + 2 * np.pi).argmax() + 1) % len(own)
        angles[own[:first]] += 2 * np.pi
        own = np.concatenate([own[first:], own[:first]])
        angles[own] += _spread(angles[own], room[own])
    shifts = (np.column_stack([np.cos(angles), np.sin(angles)]) - ends).reshape(-1, 2, 2)
    moved = {}
    for (edge, curve), shift in zip(curves.items(), shifts, strict=True):
        distances = np.linalg.norm(curve[:, None] - curve[[0, -1]], axis=2)
        moved[edge] = curve + np.maximum(1 - distances / min(distances[0, 1], _BENT_LENGTH), 0) ** 1.5 @ shift
    return moved
