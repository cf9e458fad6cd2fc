"""Features of the state graph that a reader would otherwise find by eye."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmscope.model import states
from hmmscope.model.hmm import HMM

DEFAULT_THRESHOLD = 0.1
PRESENT = 0.001  # EM seldom gives an exact zero, so a transition counts as present from here.
GATE_SHARE = 0.15  # A state that takes this share of its class's entries, or exits, is an entry or exit state.

_DEAD_OCCUPANCY = 1e-5
_DUPLICATE_DISTANCE = 0.05
_CYCLE_FAN = 5  # Cycles are sought among each state's likeliest successors.
_CYCLE_FLOOR = 0.02
_HUB_LINK = 0.08


class Cycle(NamedTuple):
    """A round trip through distinct states, and the product of its transition probabilities."""

    states: tuple[int, ...]
    probability: float


def _cycles(model: HMM) -> tuple[Cycle, ...]:
    import networkx

    steps = model.transitions * (1 - np.eye(len(model.states)))
    likeliest = np.argsort(-steps, axis=1)[:, :_CYCLE_FAN].tolist()
    graph = networkx.DiGraph(
        [
            (source, target)
            for source, row in enumerate(likeliest)
            for target in row
            if steps[source, target] >= _CYCLE_FLOOR
        ]
    )
    found = []
    for path in networkx.simple_cycles(graph, length_bound=4):
        first = path.index(min(path))
        path = path[first:] + path[:first]
        found.append(Cycle(tuple(path), float(steps[path, path[1:] + path[:1]].prod())))
    return tuple(sorted(found, key=lambda cycle: (-cycle.probability, cycle.states)))


def cycles(model: HMM) -> tuple[Cycle, ...]:
    """Cycles of 2 to 4 states, strongest first."""
    return model.derived(_cycles)


def hubs(model: HMM) -> list[int]:
    """States at which paths from several classes meet: they are entered from two other classes, and lead on widely."""
    labels = np.array(model.labels)
    flows = states.flows(model)
    inflow = np.maximum(flows.sum(axis=0) - flows.diagonal(), 1e-300)
    sources = sum(
        (flows[labels == label].sum(axis=0) / inflow >= _HUB_LINK) & (labels != label) for label in set(model.labels)
    )
    neq = states.neq(model)
    return np.flatnonzero((sources >= 2) & (neq > np.median(neq))).tolist()


def dead_states(model: HMM) -> list[int]:
    """States that paths never, or all but never, visit."""
    return np.flatnonzero(states.occupancy(model) < _DEAD_OCCUPANCY).tolist()


def duplicate_states(model: HMM) -> list[tuple[int, int]]:
    """Pairs in one class that emit alike and lead on alike, so that merging them would change little."""
    from scipy.spatial.distance import cdist

    display = model.emissions.display()
    values = display.values if display.is_distribution else display.values / (display.values.std(axis=0) + 1e-300)
    pairs = []
    alike = np.triu((cdist(values, values, "cityblock") / 2 < _DUPLICATE_DISTANCE) & states.same_label(model), 1)
    for first in np.flatnonzero(alike.any(axis=1)):
        others = np.flatnonzero(alike[first])
        gaps = model.transitions[others] - model.transitions[first]
        to_first, to_other = gaps[:, first], gaps[np.arange(len(others)), others]
        # Steps within the pair count as one, since the merged state would take them all.
        distance = np.abs(gaps).sum(axis=1) - np.abs(to_first) - np.abs(to_other) + np.abs(to_first + to_other)
        pairs += [(int(first), int(other)) for other in others[distance / 2 < _DUPLICATE_DISTANCE]]
    return pairs


def main_links(flows: np.ndarray, labels: Sequence[str]) -> np.ndarray:
    """(nodes, nodes): the most used link from each class to each other, given each link's share of all steps.

    A class with long segments is left by weak transitions only, so a threshold alone would cut it off.
    """
    classes = np.unique(labels, return_inverse=True)[1]
    sizes = np.bincount(classes)
    sources, targets = np.nonzero(flows * (classes[:, None] != classes))
    by_use = np.argsort(-flows[sources, targets], kind="stable")
    sources, targets = sources[by_use], targets[by_use]
    # Between classes of one state each, only the main way in and out: otherwise a threshold would hide nothing.
    boxed = (sizes[classes[sources]] > 1) | (sizes[classes[targets]] > 1)
    pairs = np.where(boxed, classes[sources] * len(sizes) + classes[targets], -1)
    kept = np.zeros(flows.shape, bool)
    for key in (pairs, classes[sources], classes[targets]):
        best = np.unique(key, return_index=True)[1]
        kept[sources[best], targets[best]] = True
    return kept
