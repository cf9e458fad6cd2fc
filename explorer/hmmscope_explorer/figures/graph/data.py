"""The columns that draw a state graph."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.graph.groups import FEW_NODES, Grouping, node_name
from hmmscope_explorer.figures.graph.layout import Layout, arc, lay_out
from hmmscope_explorer.figures.graph.names import fitted_on_screen, rise
from hmmscope_explorer.figures.graph.rims import box_lines, clearest, directions, dotted, number_places, turned

WEAKEST_DRAWN = 0.01
USUAL_ASPECT = 1.34  # Of the Model page's card.
COLOURINGS = ("preference", "class", "Neq", "occupancy")

_SHAPE_COLUMNS = ("xs", "ys", "head_xs", "head_ys", "x", "y")
EDGE_COLUMNS = (*_SHAPE_COLUMNS, "probability", "width", "alpha", "kept", "source", "target", "step", "text")
_MOST_EDGES = 700
_FEW_EDGES = 36
_NOTE_SIDES = directions([40, -40, 0, -90, -140, 65, -65, 180, 140, 90, 20, -20, -115])
_ENTRY_SIDES = directions(sorted(range(0, 360, 15), key=lambda angle: abs(angle - 180)))
_ENTRY_MARK = np.array([[1.85, 0.29], [1.1, 0.0], [1.85, -0.29]])  # Narrow, so that it points on any side.


@dataclass
class GraphData:
    """A model's graph. Its nodes are laid out for a frame of some `aspect`, unless a layout is `held`.

    The steps within a module or chain are shown by its lengths, and its arrows share out the visits that leave it.
    As steps they would be too thin to see.
    """

    model: hs.HMM
    grouping: Grouping
    aspect: float = USUAL_ASPECT
    held: Layout | None = None

    def __post_init__(self) -> None:
        model, self.groups = self.model, self.grouping.groups
        self.facts = model.derived(hs.interpretation.state_columns)
        self.membership = hs.interpretation.membership(self.groups, len(model.states))
        self.mixing = hs.interpretation.mixing(model, self.groups)
        self.labels = [model.labels[group[0]] for group in self.groups]
        self.occupancy = self.membership @ self.facts["occupancy"]
        self.is_module = np.array([group in self.grouping.modules for group in self.groups])
        steps = hs.interpretation.folded_transitions(model, self.groups)
        flows = self.occupancy[:, None] * steps
        self.kept = hs.interpretation.main_links(flows, self.labels)
        if self.grouping.shows_exits:  # Beside chains, lone states are there to be stayed in, and are seldom left.
            self.kept |= hs.interpretation.main_links(flows, list(map(str, self.groups)))
        exits = steps * (1 - np.eye(len(steps)))
        totals = exits.sum(axis=1, keepdims=True)
        self.shows_exits = self.grouping.shows_exits & (self.membership.sum(axis=1) > 1) & (totals[:, 0] > 0)
        self.steps = np.divide(exits, totals, out=steps, where=self.shows_exits[:, None])
        # A small graph has all its arrows, each with its number.
        self.is_small = len(steps) <= FEW_NODES and np.count_nonzero(steps) <= _FEW_EDGES
        self.usual_threshold = 0.0 if self.is_small else hs.interpretation.DEFAULT_THRESHOLD
        self._box_of = [
            "" if is_module else label for label, is_module in zip(self.labels, self.is_module, strict=True)
        ]
        shown = self.kept | (self.steps > self.usual_threshold)
        self.layout = lay_out(self._box_of, self.steps, shown, self.aspect, self.held)
        self.class_colours = [palette.state_colours(model)[group[0]] for group in self.groups]
        self.names = [node_name(model, *node) for node in zip(self.groups, self.is_module, strict=True)]

    @cached_property
    def floor(self) -> float:
        """The least probability that gets an arrow, whatever the threshold, unless it is a main link."""
        strongest = np.sort(np.where(self.kept, 2.0, self.steps), axis=None)[-_MOST_EDGES:]
        return 1e-300 if self.is_small else max(WEAKEST_DRAWN, float(strongest[0]))

    @cached_property
    def edges(self) -> dict[str, Any]:
        ends = zip(*(part.tolist() for part in np.nonzero(self.kept | (self.steps >= self.floor))), strict=True)
        routes, rows = self.layout.routes, []
        curves = {edge: routes[edge] if edge in routes else arc(self.layout.places, edge) for edge in ends}
        spots = number_places(self.layout.places, curves) if self.is_small else {}
        for (source, target), curve in curves.items():
            weight = float(self.steps[source, target])
            width = arrow_width(weight)
            line, head = _with_head(curve, 0.36 + 1.3 * width)
            is_between = {self._box_of[source], self._box_of[target]} <= self.layout.boxes.keys()
            is_pale = is_between and self.labels[source] != self.labels[target] and not self.is_small
            rows.append(
                (
                    *line.T.astype(np.float32),
                    *head.T.astype(np.float32),
                    *spots.get((source, target), curve[0]),
                    weight,
                    width,
                    0.4 if is_pale else 0.9,
                    bool(self.kept[source, target]),
                    source,
                    target,
                    f"{'leaving ' if self.shows_exits[source] else ''}{self.names[source]} → {self.names[target]}",
                    _written(weight) if self.is_small else "",
                )
            )
        return {name: [row[at] for row in rows] for at, name in enumerate(EDGE_COLUMNS)}

    @cached_property
    def nodes(self) -> dict[str, Any]:
        places = self.layout.places
        neq = self.mixing @ self.facts["neq"]
        notes = [
            f"{'Neq ' * (len(places) <= 3)}{value:.1f}" if len(group) == 1 else f"×{len(group)}"
            for value, group in zip(neq, self.groups, strict=True)
        ]
        corner = places + ([2.3, 1.6] if len(places) <= 3 else [1.85, 1.62]) * self._free_directions()
        return {
            "x": places[:, 0],
            "y": places[:, 1],
            "name": self.names,
            "label": [self.model.class_name(label) for label in self.labels],
            "neq": neq,
            "occupancy": self.occupancy,
            "stay": [self._stay(group) for group in self.groups],
            "note": notes,
            "note_x": corner[:, 0],
            "note_y": corner[:, 1],
        }

    def lettering(self, has_bars: bool) -> dict[str, Any]:
        """The names as they are written on screen: in a folded node, above its `length_bars` if it has those."""
        largest = 0.86 if len(self.groups) > FEW_NODES else 0.55
        raised = [has_bars and len(group) > 1 for group in self.groups]
        texts = [fitted_on_screen(name, is_raised, largest) for name, is_raised in zip(self.names, raised, strict=True)]
        rises = [size * rise(len(lines), is_raised) for (size, lines), is_raised in zip(texts, raised, strict=True)]
        return {
            "text": ["\n".join(lines) for _, lines in texts],
            "text_size": [size for size, _ in texts],
            "text_y": self.layout.places[:, 1] + rises,
        }

    def _stay(self, group: tuple[int, ...]) -> str:
        if len(group) == 1:
            return f"{self.facts['dwell'][group[0]]:.1f} positions on average".replace(
                "inf positions on average", "for ever"
            )
        lengths = hs.interpretation.stay_lengths(self.model, group, 200).cumsum()
        low, middle, high = (np.searchsorted(lengths, share) + 1 for share in (0.05, 0.5, 0.95))
        return f"median {middle} positions; 90% last {low} to {high if high <= 200 else 'over 200'}"

    @cached_property
    def _taken(self) -> np.ndarray:
        """Points on the boxes, and on the arrows that are usually on show."""
        edges = self.edges
        curves = [
            np.column_stack([edges[xs][at], edges[ys][at]])
            for at, weight in enumerate(edges["probability"])
            if weight > self.usual_threshold or edges["kept"][at]
            for xs, ys in (("xs", "ys"), ("head_xs", "head_ys"))
        ]
        numbers = [[x, y] for x, y, text in zip(edges["x"], edges["y"], edges["text"], strict=True) if text]
        return np.vstack([dotted([*curves, *box_lines(self.layout.boxes.values())]), *numbers * 8])

    @cached_property
    def entry_marks(self) -> list[np.ndarray]:
        """The corners of a triangle that points at each entry node, from a side without arrows."""
        return [
            place + turned(_ENTRY_MARK, clearest(place, _ENTRY_SIDES, self._taken, 1.5, 0.4))
            for place in self.layout.places[self.gates("entry")]
        ]

    def _free_directions(self) -> np.ndarray:
        """For each node, the side with fewest arrows, where its Neq is easiest to read."""
        taken, chosen = np.vstack([self._taken, *self.entry_marks * 5]), []
        for place in self.layout.places:
            chosen.append(clearest(place, _NOTE_SIDES, taken, 1.7, 0.7))
            taken = np.vstack([taken, [place + 1.7 * chosen[-1]] * 8])
        return np.array(chosen)

    def gates(self, kind: str) -> np.ndarray:
        """The entry, or exit, nodes of classes that have several nodes."""
        several = np.array([bool(label) and self._box_of.count(label) > 1 for label in self._box_of])
        return np.flatnonzero(several & (self.membership @ self.facts[kind] >= hs.interpretation.GATE_SHARE))

    def length_bars(self) -> list[tuple[float, ...]]:
        """A small histogram of visit lengths inside each node of several states: left, right, bottom, top, node."""
        bars: list[tuple[float, ...]] = []
        for node, ((x, y), group) in enumerate(zip(self.layout.places, self.groups, strict=True)):
            if len(group) > 1:
                lengths = hs.interpretation.stay_lengths(self.model, group, max(20, min(len(group) + 3, 45)))
                edges = np.linspace(x - 0.7, x + 0.7, len(lengths) + 1)
                heights = 0.03 + 0.55 * lengths / max(lengths.max(), 1e-300)
                bars += [
                    (left, right, y - 0.69, y - 0.69 + up, node)
                    for left, right, up in zip(edges, edges[1:], heights, strict=False)
                ]
        return bars

    @property
    def has_preference(self) -> bool:
        """Only amino acids are preferred, and a module has no one preference."""
        return "preference" in self.facts and not self.is_module.any()

    def fills(self, colouring: str) -> tuple[list[str], list[tuple[str, str]]]:
        """Each node's colour, and the legend as (colour, meaning)."""
        if colouring == "preference" and self.has_preference:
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


def _written(probability: float) -> str:
    """Three decimals, or more where those would pass for 0 or 1."""
    if probability < 0.01:
        return f"{probability:.2g}"
    return f"{round(probability, 3 if probability < 0.999 else 6):g}"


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


def drawing(model: hs.HMM, grouping: Grouping) -> GraphData:
    """A `GraphData` with its nodes in their usual places, of which the model keeps the latest few for all visitors."""
    known = model.derived(_drawings)
    if len(known) > 20:
        known.clear()
    return known.get(grouping) or known.setdefault(grouping, GraphData(model, grouping))
