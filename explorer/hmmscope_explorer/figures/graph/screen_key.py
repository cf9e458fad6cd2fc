"""What is drawn round the graph's nodes on screen: the boxes' names, entry and exit marks, and the key."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from hmmscope_explorer.figures.graph.data import GraphData
from hmmscope_explorer.figures.graph.names import rough_width
from hmmscope_explorer.figures.graph.tags import plate
from hmmscope_explorer.figures.naming import cut

_ENTRY_SAMPLE = np.array([[-1.85, 0.32], [-1.05, 0.0], [-1.85, -0.32]])
_NO_NODE = -1
_MOST_GROUP_ROWS = 3


class Surround(NamedTuple):
    captions: list[tuple[Any, ...]]  # x, y, text, size
    rings: list[tuple[Any, ...]]  # node, x, y, radius, fill
    marks: list[tuple[Any, ...]]  # node, xs, ys
    plates: list[tuple[Any, ...]]  # node, xs, ys, colour
    edges: list[float]  # Of the whole drawing: left, bottom, right, top.


def surround(data: GraphData, legend: list[tuple[str, str]], is_annotated: bool) -> Surround:
    """`legend` holds colours and their meanings. It is drawn among the nodes, so that it is saved with them."""
    places, boxes = data.layout.places, np.array(list(data.layout.boxes.values())).reshape(-1, 2)
    margin = [3.4, 2.9] if len(places) <= 4 else [2.3, 2.1] if is_annotated else [2.1, 2.1]
    numbers = [arrow.text_place + side for arrow in data.arrows if arrow.text for side in (-0.8, 0.8)]
    loops = [curve for (source, target), curve in data.layout.routes.items() if source == target]
    points = np.vstack(
        [places - margin, places + margin, boxes, *loops, *numbers, *(tag.corners for tag in data.screen_tags)]
    )
    low, high = points.min(axis=0), points.max(axis=0)
    captions = []
    for label, (left, _, right, top) in data.layout.boxes.items():
        name = data.model.class_name(label)[:30]
        captions.append((left + 0.4, top - 0.75, name, min(1.0, 1.6 * (right - left - 0.6) / len(name))))
    rings: list[tuple[Any, ...]] = []
    marks: list[tuple[Any, ...]] = []
    if is_annotated:
        rings = [(node, *places[node], 1.2, None) for node in data.gates("exit").tolist()]
        marks = [(node, *each.T) for node, each in zip(data.gates("entry").tolist(), data.entry_marks, strict=True)]
    items = [*legend, *([("entry", "entry")] if marks else []), *([("exit", "exit")] if rings else [])]
    width = high[0] - low[0]
    # The end of the row is left for the buttons.
    size = min(0.9, width / 36, 0.8 * width / max(sum(2.3 + 0.52 * len(meaning) for _, meaning in items), 1))
    x, y = low[0] + 0.3, low[1] - 0.9
    for colour, meaning in items:
        if colour == "entry":
            marks.append((_NO_NODE, *([x + 1.9 * size, y] + size * _ENTRY_SAMPLE).T))
        elif colour == "exit":
            rings += [(_NO_NODE, x + size / 2, y, radius * size, None) for radius in (0.5, 0.34)]
        else:
            rings.append((_NO_NODE, x + size / 2, y, size / 2, colour))
        captions.append((x + 1.3 * size, y, meaning, size))
        x += size * (2.3 + 0.52 * len(meaning))
    plates = [(node, *plate(places[node]).T, colour) for node, colour in data.plates.items()]
    bottom, size = low[1] - (1.7 if items else 0.2), min(0.9, max(width / 36, 0.4))
    for name, colour, across, row in _group_key(data, 0.8 * width / size):
        x, y = low[0] + 0.3 + size * across, low[1] - (1.5 if items else 0) - size * (0.9 + 1.5 * row)
        plates.append((_NO_NODE, *plate(np.array([x + size / 2, y]), size / 2).T, colour))
        captions.append((x + 1.3 * size, y, name, size))
        bottom = y - 0.9 * size
    return Surround(captions, rings, marks, plates, [low[0] - 0.2, bottom, *(high + 0.2)])


def _group_key(data: GraphData, room: float) -> Iterator[tuple[str, str, float, int]]:
    """Each group's name, colour, distance along its row in type sizes, and row. Tooltips name any that do not fit."""
    across, row = 0.0, 0
    for group, colour in data.group_colours.items():
        name = cut(group, 24)
        length = 2.3 + rough_width(name)
        if across and across + length > room:
            across, row = 0.0, row + 1
        if row < _MOST_GROUP_ROWS:
            yield name, colour, across, row
        across += length
