"""Gaussian densities for all states at once, and the moments that re-estimate them."""

import numpy as np

from hmmscope.kernels.compiling import kernel
from hmmscope.kernels.vectors import WIDTH, filled, load, maximum, spread, store

# Logs further below their position's best are raised to this, since exp is slow where it underflows. The recursions
# drop so small a value either way, and their bounding pass accounts for it.
NEGLIGIBLE = -500.0
_FOUR = (0, 1, 2, 3)  # Positions in hand together, sharing each load of the parameters.


@kernel
def log_densities(values: np.ndarray, whitening: np.ndarray, constants: np.ndarray, table: np.ndarray) -> None:
    """Fill the flat (positions, padded states) `table`: `constants` less the squared length of each whitened position.

    Coordinate k of whitened x is `whitening[k, -1] + sum(whitening[k, j] * x[j] for j <= k)`, a vector over states.
    """
    count, size, width = len(values), values.shape[1], len(constants)
    for first in range(0, count, 4):
        # Past the end, the last position is simply done again.
        one, two, three = min(first + 1, count - 1), min(first + 2, count - 1), min(first + 3, count - 1)
        sources = (first * size, one * size, two * size, three * size)
        targets = (first * width, one * width, two * width, three * width)
        for state in range(0, width, WIDTH):
            squares = filled(_FOUR, 0.0)
            for axis in range(size):
                origin = axis * (size + 1) * width + state
                white = filled(_FOUR, 0.0) + load(whitening, origin, size * width)
                for feature in range(axis + 1):
                    white = white + spread(values, sources, feature) * load(whitening, origin, feature * width)
                squares = squares + white * white
            store(table, targets, state, squares * -1.0 + load(constants, 0, state))


@kernel
def subtract_peaks(table: np.ndarray, states: int) -> tuple[np.ndarray, float]:
    """Make each row's largest log zero, and none below `NEGLIGIBLE`. Returns the peaks and the true lowest log."""
    width = table.shape[1]
    peaks, lanes, depths = np.empty(len(table)), np.empty(WIDTH), np.zeros(width)
    for position in range(len(table)):
        best = load(table, position * width, 0)
        for state in range(WIDTH, width, WIDTH):
            best = maximum(load(table, position * width, state), best)
        store(lanes, 0, 0, best)
        peak = -1e308  # Finite, so that a row of -inf stays one.
        for lane in range(WIDTH):
            peak = max(peak, lanes[lane])
        peaks[position] = peak
        for state in range(0, width, WIDTH):
            value = load(table, position * width, state) + -peak
            store(depths, 0, state, maximum(value * -1.0, load(depths, 0, state)))
            store(table, position * width, state, maximum(value, NEGLIGIBLE))
    lowest = 0.0
    for state in range(states):
        lowest = min(lowest, -depths[state])
    return peaks, lowest


@kernel
def second_order_terms(values: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """For each position, the lower triangle of y y', where y is 1 followed by the position less `centre`."""
    size = len(centre) + 1
    terms, shifted = np.empty((len(values), size * (size + 1) // 2)), np.ones(size)
    for position in range(len(values)):
        for feature in range(size - 1):
            shifted[feature + 1] = values[position, feature] - centre[feature]
        term = 0
        for row in range(size):
            for column in range(row + 1):
                terms[position, term] = shifted[row] * shifted[column]
                term += 1
    return terms
