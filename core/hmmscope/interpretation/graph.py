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
_DEAD_CHANCE = 0.9  # That a long path visits a state which is entered at 1 position in 100,000.
_DUPLICATE_DISTANCE = 0.05
_NEGLIGIBLE = 1e-6
_CYCLE_FAN = 5  # Cycles are sought among each state's likeliest successors.
_CYCLE_FLOOR = 0.02  # Of the steps that leave a state, since one that is seldom left is on cycles too.
_HUB_LINK = 0.08


class Cycle(NamedTuple):
    """A round trip through distinct states, and the product of its transition probabilities."""

    states: tuple[int, ...]
    probability: float


def _cycles(model: HMM) -> tuple[Cycle, ...]:
    import networkx

    steps = model.transitions * (1 - np.eye(len(model.states))) * ~model.derived(_is_dead)
    likeliest, floors = np.argsort(-steps, axis=1)[:, :_CYCLE_FAN].tolist(), _CYCLE_FLOOR * steps.sum(axis=1)
    graph = networkx.DiGraph(
        [
            (source, target)
            for source, row in enumerate(likeliest)
            for target in row
            if steps[source, target] > floors[source]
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
    leads_widely = neq > max(np.median(neq) + _NEGLIGIBLE, 2)
    return np.flatnonzero((sources >= 2) & leads_widely & ~model.derived(_is_dead)).tolist()


def _is_dead(model: HMM) -> np.ndarray:
    can_end = states.reached_from(model.transitions.T, model.ends)
    steps, start = model.transitions * can_end, model.start * can_end
    if not start.any():
        return np.ones(len(start), bool)
    visits = states.expected_visits(steps / np.maximum(steps.sum(axis=1, keepdims=True), 1e-300))
    from_start = start / start.sum() @ visits
    early = states.early_visits(model, model.start)[0]
    is_rare = np.maximum(early / early.sum(), from_start / states.LONG_PATH) < _DEAD_OCCUPANCY
    return ~can_end | (is_rare & (from_start / visits.diagonal() < _DEAD_CHANCE))


def dead_states(model: HMM) -> list[int]:
    """States that paths never, or all but never, visit. One that most paths pass through, however briefly, is alive."""
    return np.flatnonzero(model.derived(_is_dead)).tolist()


def duplicate_states(model: HMM) -> list[tuple[int, int]]:
    """Pairs that emit alike and lead on alike, so that merging them would change little.

    They must be of one class, unless each state is a class of its own, as after training without labels.
    """
    steps, count = model.transitions, len(model.states)
    may_pair = (states.same_label(model) | (len(set(model.labels)) == count)) & (model.ends[:, None] == model.ends)
    # Steps within the pair count as one, since the merged state would take them all.
    leaving = 1 - steps.diagonal()[:, None] - steps
    allowed = _DUPLICATE_DISTANCE * np.maximum(leaving, leaving.T) + _NEGLIGIBLE
    candidates = np.triu(may_pair & (np.abs(leaving - leaving.T) < allowed), 1)
    pairs = []
    for first in np.flatnonzero(candidates.any(axis=1)).tolist():
        others = np.flatnonzero(candidates[first] & (model.emissions.distances(first) < _DUPLICATE_DISTANCE))
        gaps = steps[others] - steps[first]
        to_first, to_other = gaps[:, first], gaps[np.arange(len(others)), others]
        distance = np.abs(gaps).sum(axis=1) - np.abs(to_first) - np.abs(to_other) + np.abs(to_first + to_other)
        pairs += [(first, other) for other in others[distance / 2 < allowed[first, others]].tolist()]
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
