"""The columns that draw a state graph."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

import hmmscope as hs
from hmmscope.analysis import folding, graph, states
from hmmscope.api.inspection import state_columns
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.graph_layout import Layout, arc, lay_out
from hmmscope_explorer.figures.graph_names import fitted_on_screen, rise
from hmmscope_explorer.figures.graph_rims import box_lines, clearest, directions, dotted, turned

WEAKEST_DRAWN = 0.01
USUAL_ASPECT = 1.34  # Of the Model page's card.
MOST_NODES = 60
VIEWS = ("states", "neighbours", "classes")
COLOURINGS = ("preference", "class", "Neq", "occupancy")

_SHAPE_COLUMNS = ("xs", "ys", "head_xs", "head_ys", "x", "y")
EDGE_COLUMNS = (*_SHAPE_COLUMNS, "probability", "width", "alpha", "kept", "source", "target", "step", "text")
_BUSIEST = 42
_MOST_EDGES = 700
_MOST_LABELLED_EDGES = 16
_NOTE_SIDES = directions([40, -40, 0, -90, -140, 65, -65, 180, 140, 90, 20, -20, -115])
_ENTRY_SIDES = directions(sorted(range(0, 360, 15), key=lambda angle: abs(angle - 180)))
_ENTRY_MARK = np.array([[1.85, 0.29], [1.1, 0.0], [1.85, -0.29]])  # Narrow, so that it points on any side.


class Grouping(NamedTuple):
    """The groups of states to draw as nodes, what that leaves out, and what a click on screen would do about it."""

    groups: folding.Groups
    summary: str = ""
    action: str = ""


def grouping(model: hs.HMM, view: str, selected: int | None) -> Grouping:
    occupancy = states.occupancy(model)
    if view == "classes" and len(set(model.labels)) <= MOST_NODES:
        return Grouping(folding.by_label(model), "Each class is folded into one node")
    if view == "neighbours":
        centre = int(occupancy.argmax()) if selected is None else selected
        summary = f"The states around {model.states[centre]}"
        return Grouping(folding.neighbourhood(model, centre), summary, "click one to move on")
    chains = folding.chains(model)
    groups = tuple(part for chain in chains for part in (zip(chain) if selected in chain else [chain]))
    if len(groups) <= MOST_NODES + (len(groups) - len(chains)):
        if len(chains) == len(occupancy):
            return Grouping(groups)
        return Grouping(groups, "Each chain of tied states is one node, with its lengths", "click to open")
    if selected is not None:
        return grouping(model, "neighbours", selected)
    busiest = np.argsort([-occupancy[list(group)].sum() for group in groups], kind="stable")[:_BUSIEST]
    summary = f"The {_BUSIEST} busiest of {len(occupancy)} states"
    return Grouping(tuple(groups[at] for at in sorted(busiest)), summary, "click one for its neighbours")


def choose_groups(model: hs.HMM, view: str, selected: int | None) -> tuple[folding.Groups, str]:
    """The groups of states to draw as nodes, and a sentence on what that leaves out."""
    groups, summary, action = grouping(model, view, selected)
    return groups, summary and f"{summary}{action and '; '}{action}."


@dataclass
class GraphData:
    """A model's graph with `groups` of its states as nodes. Give a `previous` layout to keep nodes where they were."""

    model: hs.HMM
    groups: folding.Groups
    aspect: float
    previous: Layout | None = None

    def __post_init__(self) -> None:
        self.facts = self.model.derived(state_columns)
        self.membership = folding.membership(self.groups, len(self.model.states))
        self.mixing = folding.mixing(self.model, self.groups)
        self.labels = [self.model.labels[group[0]] for group in self.groups]
        self.occupancy = self.membership @ self.facts["occupancy"]
        self.steps = folding.folded_transitions(self.model, self.groups)
        self.kept = graph.main_links(self.occupancy[:, None] * self.steps, self.labels)
        shown = self.kept | (self.steps > (graph.DEFAULT_THRESHOLD if len(self.groups) > 4 else 0))
        self.layout = self.previous or lay_out(self.labels, self.steps, shown, self.aspect)
        self.class_colours = [palette.state_colours(self.model)[group[0]] for group in self.groups]
        self.names = [self._name(group) for group in self.groups]

    def _name(self, group: tuple[int, ...]) -> str:
        if len(group) == 1:
            return self.model.states[group[0]]
        label = self.model.labels[group[0]]
        return (
            self.model.class_name(label)
            if self.model.labels.count(label) == len(group)
            else self.model.states[group[0]].rstrip("0123456789._") or label
        )

    @cached_property
    def floor(self) -> float:
        """The least probability that gets an arrow, whatever the threshold, unless it is a main link."""
        strongest = np.sort(np.where(self.kept, 2.0, self.steps), axis=None)[-_MOST_EDGES:]
        return max(WEAKEST_DRAWN, float(strongest[0])) if len(self.groups) > 4 else 1e-300

    @cached_property
    def edges(self) -> dict[str, Any]:
        rows = []
        for edge in zip(*(part.tolist() for part in np.nonzero(self.kept | (self.steps >= self.floor))), strict=True):
            curve, weight = self.layout.routes.get(edge), float(self.steps[edge])
            curve = arc(self.layout.places, edge) if curve is None else curve
            width = arrow_width(weight)
            line, head = _with_head(curve, 0.36 + 1.3 * width)
            middle = self._label_place(edge, curve)
            between = bool(self.layout.boxes) and self.labels[edge[0]] != self.labels[edge[1]]
            rows.append(
                (
                    *line.T.astype(np.float32),
                    *head.T.astype(np.float32),
                    *middle,
                    weight,
                    width,
                    0.4 if between else 0.9,
                    bool(self.kept[edge]),
                    *edge,
                    f"{self.names[edge[0]]} → {self.names[edge[1]]}",
                )
            )
        columns = {name: [row[at] for row in rows] for at, name in enumerate(EDGE_COLUMNS[:-1])}
        few = len(rows) <= _MOST_LABELLED_EDGES and len(self.groups) <= 4
        return columns | {"text": [f"{weight:.3g}" if few else "" for weight in columns["probability"]]}

    def _label_place(self, edge: tuple[int, int], curve: np.ndarray) -> np.ndarray:
        """Just outside an arrow's bend."""
        start, end = self.layout.places[list(edge)]
        if edge[0] == edge[1]:
            return start + 1.24 * (curve[len(curve) // 2] - start)
        # In a ring of three, labels at the very middle would meet.
        along = curve[len(curve) // 2 - (len(self.groups) > 2)]
        return along + (end - start)[::-1] * [-0.7, 0.42] / np.linalg.norm(end - start)

    @cached_property
    def nodes(self) -> dict[str, Any]:
        places = self.layout.places
        neq = self.mixing @ self.facts["neq"]
        largest = 0.86 if len(places) > 8 else 0.55
        folded = [len(group) > 1 for group in self.groups]
        texts = [fitted_on_screen(name, is_folded, largest) for name, is_folded in zip(self.names, folded, strict=True)]
        rises = [size * rise(len(lines), is_folded) for (size, lines), is_folded in zip(texts, folded, strict=True)]
        notes = [
            f"{'Neq ' * (len(texts) <= 3)}{value:.1f}" if len(group) == 1 else f"×{len(group)}"
            for value, group in zip(neq, self.groups, strict=True)
        ]
        corner = places + ([2.3, 1.6] if len(texts) <= 3 else [1.85, 1.62]) * self._free_directions()
        return {
            "x": places[:, 0],
            "y": places[:, 1],
            "name": self.names,
            "text": ["\n".join(lines) for _, lines in texts],
            "text_size": [size for size, _ in texts],
            "text_y": places[:, 1] + rises,
            "label": [self.model.class_name(label) for label in self.labels],
            "neq": neq,
            "occupancy": self.occupancy,
            "stay": [self._stay(group) for group in self.groups],
            "note": notes,
            "note_x": corner[:, 0],
            "note_y": corner[:, 1],
        }

    def _stay(self, group: tuple[int, ...]) -> str:
        if len(group) == 1:
            return f"{self.facts['dwell'][group[0]]:.1f} positions on average".replace(
                "inf positions on average", "for ever"
            )
        lengths = folding.stay_lengths(self.model, group, 200).cumsum()
        low, middle, high = (np.searchsorted(lengths, share) + 1 for share in (0.05, 0.5, 0.95))
        return f"median {middle} positions; 90% last {low} to {high if high <= 200 else 'over 200'}"

    @cached_property
    def _taken(self) -> np.ndarray:
        """Points on the boxes, and on the arrows that are usually on show."""
        edges = self.edges
        curves = [
            np.column_stack([edges[xs][at], edges[ys][at]])
            for at, weight in enumerate(edges["probability"])
            if weight > graph.DEFAULT_THRESHOLD or edges["kept"][at]
            for xs, ys in (("xs", "ys"), ("head_xs", "head_ys"))
        ]
        return dotted([*curves, *box_lines(self.layout.boxes.values())])

    @cached_property
    def entry_marks(self) -> list[np.ndarray]:
        """The corners of a triangle that points at each entry node, from a side without arrows."""
        return [
            place + turned(_ENTRY_MARK, clearest(place, _ENTRY_SIDES, self._taken, 1.5, 0.4))
            for place in self.gates("entry")
        ]

    def _free_directions(self) -> np.ndarray:
        """For each node, the side with fewest arrows, where its Neq is easiest to read."""
        taken, chosen = np.vstack([self._taken, *self.entry_marks * 5]), []
        for place in self.layout.places:
            chosen.append(clearest(place, _NOTE_SIDES, taken, 1.7, 0.7))
            taken = np.vstack([taken, [place + 1.7 * chosen[-1]] * 8])
        return np.array(chosen)

    def gates(self, kind: str) -> np.ndarray:
        """The places of the entry, or exit, nodes of classes that have several nodes."""
        several = np.array([self.labels.count(label) > 1 for label in self.labels])
        return self.layout.places[several & (self.membership @ self.facts[kind] >= graph.GATE_SHARE)]

    def length_bars(self) -> list[tuple[float, ...]]:
        """A small histogram of visit lengths inside each node that holds several states: left, right, bottom, top."""
        bars: list[tuple[float, ...]] = []
        for (x, y), group in zip(self.layout.places, self.groups, strict=True):
            if len(group) > 1:
                lengths = folding.stay_lengths(self.model, group, max(20, min(len(group) + 3, 45)))
                edges = np.linspace(x - 0.7, x + 0.7, len(lengths) + 1)
                heights = 0.03 + 0.55 * lengths / max(lengths.max(), 1e-300)
                bars += [
                    (left, right, y - 0.69, y - 0.69 + up)
                    for left, right, up in zip(edges, edges[1:], heights, strict=False)
                ]
        return bars

    def fills(self, colouring: str) -> tuple[list[str], list[tuple[str, str]]]:
        """Each node's colour, and the legend as (colour, meaning)."""
        if colouring == "preference" and "preference" in self.facts:
            leanings = [self.facts["preference"][int(row.argmax())] for row in self.mixing]
            legend = [
                (colour, "no preference" if name == "none" else name) for name, colour in palette.PREFERENCE.items()
            ]
            return [palette.PREFERENCE[name] for name in leanings], legend
        if colouring in ("Neq", "occupancy"):
            values, pattern = (self.nodes["neq"], "{:.1f}") if colouring == "Neq" else (self.occupancy, "{:.1%}")
            low, spread = values.min(), max(np.ptp(values), 1e-9)
            legend = [
                (palette.on_scale(share), f"{colouring} {pattern.format(low + share * spread)}")
                for share in (0, 0.5, 1)
            ]
            return [palette.on_scale((value - low) / spread) for value in values], legend
        return self.class_colours, []


def arrow_width(probability: float) -> float:
    """In node radii."""
    return 0.035 + 0.2 * probability


def _with_head(curve: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
    """The curve cut short, and the triangle that ends it."""
    tip = curve[-1]
    far = np.flatnonzero(np.linalg.norm(curve - tip, axis=1) > size)
    last = far[-1] if len(far) else 0
    back = (curve[last] - tip) / max(np.linalg.norm(curve[last] - tip), 1e-9)
    base, side = tip + size * back, 0.42 * size * back[::-1] * [-1, 1]
    return np.vstack([curve[: last + 1], base]), np.array([tip, base + side, base - side])


def _drawings(model: hs.HMM) -> dict[Any, GraphData]:
    return {}


def drawing(model: hs.HMM, groups: folding.Groups, aspect: float) -> GraphData:
    """A `GraphData`, of which the model keeps the latest few for all visitors."""
    known = model.derived(_drawings)
    if len(known) > 20:
        known.clear()
    return known.get((groups, aspect)) or known.setdefault((groups, aspect), GraphData(model, groups, aspect))
