"""The most probable path, in logs, for several sequences at once."""

import numpy as np

from hmmscope.kernels.compiling import inlined, kernel, part
from hmmscope.kernels.layout import (
    INPUT,
    LANES,
    OUTPUT,
    WORK_ROWS,
    Evidence,
    Operator,
    is_tiny,
    lanes_for,
    slot,
    span_at,
    vector_starts,
)
from hmmscope.kernels.step import BEST, step
from hmmscope.kernels.vectors import (
    WIDTH,
    aligned_zeros,
    filled,
    load,
    maximum,
    pick,
    spread,
    store,
    store_until,
    where_below,
)


@inlined
def _fill(
    onward: Operator,
    evidence: Evidence,
    pieces: np.ndarray,
    tiny: bool,
    work: np.ndarray,
    lattice: np.ndarray,
    origins: np.ndarray,
) -> None:
    width, states = evidence.table.shape[1], lattice.shape[1]
    masked = not tiny and len(evidence.mask_rows) > 0
    active = 1 if tiny else len(pieces)
    span = (0, states)
    for lane in range(active):
        for state in vector_starts(span, tiny):
            store(work, 0, slot(OUTPUT + lane, state), load(onward.boundary, 0, state))
    for time in range(pieces[0, 1]):
        while not tiny and pieces[active - 1, 1] <= time:
            active -= 1
        previous, span = span, span_at(evidence, pieces[0, 0] + time, states, tiny)
        if time > 0:
            step(BEST, onward, work, work, active, previous, span, tiny)
        for lane in range(active):
            position = np.uint64(pieces[lane, 0] + time)
            row = evidence.rows[position] * width
            mask = evidence.mask_rows[position] * width if masked else 0
            kept = (origins[lane] + time) * states
            for state in vector_starts(span, tiny):
                value = load(work, 0, slot(OUTPUT + lane, state)) + load(evidence.table, row, state)
                if masked:
                    value = value + load(evidence.masks, mask, state)
                store(work, 0, slot(INPUT + lane, state), value)
                store_until(lattice, kept, state, states, value)


@inlined
def _best_source(onward: Operator, scores: np.ndarray, span: tuple[int, int], target: int) -> int:
    block, place = np.uint32(target) // WIDTH, np.uint32(target) % WIDTH
    best, winner = -np.inf, np.uint32(0)
    for strip in range(onward.first_strip[block, span[0]], onward.first_strip[block, span[1]]):
        source = onward.sources[strip]
        score = scores[source] + onward.weights[strip, place]
        winner = source if score > best else winner
        best = score if score > best else best
    return np.int64(winner)  # type: ignore[return-value]


@inlined
def _best_source_in_a_vector(onward: Operator, lattice: np.ndarray, row: int, target: int) -> int:
    """Finding every target's source costs no more than finding one, and need not wait to learn which is wanted."""
    best, winners = filled(0, -np.inf), filled(0, 0.0)
    for source in range(lattice.shape[1]):
        scores = spread(lattice, row * lattice.shape[1], source) + load(onward.weights, 0, source * WIDTH)
        winners, best = where_below(best, scores, np.float64(source), winners), maximum(scores, best)
    return int(pick(winners, target))


@part
def _trace(
    onward: Operator,
    evidence: Evidence,
    pieces: np.ndarray,
    lattice: np.ndarray,
    origins: np.ndarray,
    paths: np.ndarray,
    result: np.ndarray,
) -> None:
    """Walk back, finding each predecessor again: one maximum a position costs less than a pointer for every cell."""
    states = lattice.shape[1]
    for lane in range(len(pieces)):
        begin, length, index = pieces[lane, 0], pieces[lane, 1], pieces[lane, 2]
        low, high = span_at(evidence, begin + length - 1, states, False)
        result[index], current = -np.inf, 0
        for state in range(low, high):
            score = lattice[origins[lane] + length - 1, state] + onward.boundary[1, state]
            if score > result[index]:
                result[index], current = score, state
        paths[begin + length - 1] = current
        for time in range(length - 2, -1, -1):
            if states <= WIDTH and len(evidence.spans) == 0:
                current = paths[begin + time] = _best_source_in_a_vector(onward, lattice, origins[lane] + time, current)
                continue
            span = span_at(evidence, begin + time, states, False)
            current = _best_source(onward, lattice[origins[lane] + time], span, current)
            paths[begin + time] = current


@kernel
def best_paths(onward: Operator, evidence: Evidence, pieces: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """Write each piece's best path into `paths` and return its log-probability. Ties go to the lowest state."""
    states, lanes = onward.first_strip.shape[1] - 1, lanes_for(evidence)
    work = aligned_zeros(WORK_ROWS * evidence.table.shape[1])
    origins = np.zeros(LANES + 1, np.int64)
    for lane in range(min(lanes, len(pieces))):
        origins[lane + 1] = origins[lane] + pieces[lane, 1]  # The first group is the longest in every lane.
    lattice = np.empty((origins[min(lanes, len(pieces))], states))
    result = np.empty(len(pieces))
    for first in range(0, len(pieces), lanes):
        group = pieces[first : first + lanes]
        if is_tiny(evidence, group):
            _fill(onward, evidence, group, np.bool_(1), work, lattice, origins)
        else:
            _fill(onward, evidence, group, np.bool_(0), work, lattice, origins)
        _trace(onward, evidence, group, lattice, origins, paths, result)
    return result
