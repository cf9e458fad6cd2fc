"""Turning uniform random numbers into states and symbols."""

import numpy as np

from hmmscope.kernels.compiling import inlined, kernel


@kernel
def alias_tables(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Walker's tables, with which a draw from any row costs one comparison. A zero is never drawn."""
    rows, size = probabilities.shape
    keep, other = np.empty((rows, size)), np.empty((rows, size), np.int32)
    small, large = np.empty(size, np.int32), np.empty(size, np.int32)
    for row in range(rows):
        smalls, larges, likeliest = 0, 0, 0
        for column in range(size):
            keep[row, column] = probabilities[row, column] * size
            if probabilities[row, column] > probabilities[row, likeliest]:
                likeliest = column
            if keep[row, column] < 1.0:
                small[smalls] = column
                smalls += 1
            else:
                large[larges] = column
                larges += 1
        for column in range(size):
            other[row, column] = likeliest  # For what rounding leaves unpaired.
        while smalls and larges:
            short, tall = small[smalls - 1], large[larges - 1]
            other[row, short] = tall
            keep[row, tall] -= 1.0 - keep[row, short]
            smalls -= 1
            if keep[row, tall] < 1.0:
                small[smalls] = tall
                smalls += 1
                larges -= 1
    return keep, other


@inlined
def _pick(keep: np.ndarray, other: np.ndarray, row: int, uniform: float) -> int:
    scaled = uniform * keep.shape[1]
    column = np.uint32(scaled)
    # Arithmetic, because a branch on a coin toss is mispredicted half the time.
    alias = other[np.uint32(row), column]
    return alias + (column - alias) * (scaled - column < keep[np.uint32(row), column])


@kernel
def draw(keep: np.ndarray, other: np.ndarray, rows: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
    """One column from each of the given rows."""
    result = np.empty(len(rows), np.int32)
    for position in range(len(rows)):
        result[position] = _pick(keep, other, rows[position], uniforms[position])
    return result


@kernel
def walk(keep: np.ndarray, other: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
    """A state path for each row of `uniforms`. The tables' last row is the start."""
    paths = np.empty(uniforms.shape, np.int32)
    for path in range(uniforms.shape[0]):
        state = len(keep) - 1
        for time in range(uniforms.shape[1]):
            state = _pick(keep, other, state, uniforms[path, time])
            paths[path, time] = state
    return paths


@kernel
def guided_walk(log_steps: np.ndarray, guide: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
    """Paths whose step into (position, state) is weighted by `guide`, in logs. The last row of steps is the start."""
    count, length = uniforms.shape
    states = guide.shape[1]
    paths = np.empty((count, length), np.int32)
    running, ready = np.empty((states + 1, states)), np.full(states + 1, -1)
    for time in range(length):
        for path in range(count):
            source = paths[path, time - 1] if time else states
            if ready[source] != time:  # Paths that stand in the same state share the sums.
                ready[source] = time
                peak, total = -np.inf, 0.0
                for state in range(states):
                    peak = max(peak, log_steps[source, state] + guide[time, state])
                for state in range(states):
                    total += np.exp(log_steps[source, state] + guide[time, state] - peak)
                    running[source, state] = total
            goal, chosen = uniforms[path, time] * running[source, states - 1], 0
            for state in range(states - 1):
                chosen += running[source, state] <= goal
            paths[path, time] = chosen
    return paths
