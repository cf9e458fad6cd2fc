"""Where labels that were picked one at a time take a step that no path through the model can take."""

from collections.abc import Iterator, Sequence

import numpy as np

from hmmscope.model.hmm import HMM


def allows_any_labels(model: HMM) -> bool:
    """Whether every class can start, can follow every state and can end. Get it with `model.derived`."""
    sources = np.vstack([model.start, model.transitions])
    return bool(model.ends.all() and (sources @ model.membership.T).all())


def forbidden_steps(model: HMM, classes: np.ndarray, offsets: Sequence[int]) -> Iterator[int]:
    """The positions of such steps in packed classes, whose pieces lie between `offsets`.

    It follows the set of states that could have given the labels so far. Where that empties, it starts afresh.
    """
    if model.derived(allows_any_labels) or not len(classes):
        return
    steps, members = model.transitions > 0, model.membership > 0
    known: dict[tuple[bytes, int], tuple[bytes, bool]] = {}

    def advance(current: bytes, label: int) -> tuple[bytes, bool]:
        reached = steps[np.frombuffer(current, bool)].any(axis=0) if current else model.start > 0
        reached &= members[label]
        known[current, label] = (reached if reached.any() else members[label]).tobytes(), not reached.any()
        return known[current, label]

    is_edge = np.append(classes != np.roll(classes, 1), True)
    is_edge[list(offsets)] = True
    edges, piece_ends, current = np.flatnonzero(is_edge), set(offsets), b""
    for begin, end, label in zip(edges[:-1].tolist(), edges[1:].tolist(), classes[edges[:-1]].tolist(), strict=True):
        for position in range(begin, end):
            before = current
            current, is_stuck = known.get((current, label)) or advance(current, label)
            if is_stuck:
                yield position
            elif current == before:  # The rest of the run changes nothing.
                break
        if end in piece_ends:
            if not is_stuck and not model.ends[np.frombuffer(current, bool)].any():
                yield end - 1
            current = b""
