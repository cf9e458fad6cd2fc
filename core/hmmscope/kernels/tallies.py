"""Sums and peaks of (positions, states) weights. A code of -1 is unknown, and counts nowhere."""

import numpy as np

from hmmscope.kernels.compiling import inlined, kernel
from hmmscope.kernels.vectors import WIDTH, load, load_until, store, store_until


@kernel
def sums_by_code(weights: np.ndarray, codes: np.ndarray, count: int) -> np.ndarray:
    """(count, states): the weight that falls on each code."""
    states = weights.shape[1]
    totals = np.zeros((count, states))
    for position in range(len(codes)):
        code = codes[position]
        if code >= 0:
            for state in range(states):
                totals[code, state] += weights[position, state]
    return totals


@kernel
def sums_by_bin(
    weights: np.ndarray, values: np.ndarray, width: float, first: float, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The (count, states) weight in each bin from `first * width` up, and each state's weighted sum of the values."""
    states = weights.shape[1]
    totals, moments = np.zeros((count, states)), np.zeros(states)
    for position in range(len(values)):
        code = np.floor(values[position] / width) - first
        if 0 <= code < count:
            row, value = int(code), values[position]
            for state in range(states):
                totals[row, state] += weights[position, state]
                moments[state] += value * weights[position, state]
    return totals, moments


@kernel
def angle_codes(degrees: np.ndarray, count: int) -> np.ndarray:
    """Each angle's bin among `count` that go round from -180, or `count` where it is missing."""
    codes = np.empty(len(degrees), np.int64)
    for position in range(len(degrees)):
        step = np.floor((degrees[position] + 180) / (360 / count))
        code = step - count * np.floor(step / count)
        codes[position] = int(code) if 0 <= code < count else count
    return codes


@inlined
def _add_window(
    totals: np.ndarray, row: int, weights: np.ndarray, position: int, reach: int, piece: tuple[int, int], factor: float
) -> None:
    """Add a multiple of the weights within `reach` of a position, and within its piece, to one row of `totals`.

    A row is (2 * reach + 1, states) laid flat and `padded`, and its padding takes up whatever follows the window.
    """
    states, size = weights.shape[1], totals.shape[1]
    first, stop = max(position - reach, piece[0]), min(position + reach + 1, piece[1])
    to, origin, count = row * size + (first - position + reach) * states, first * states, (stop - first) * states
    if stop - first == 2 * reach + 1 and origin + size <= weights.size:
        for at in range(0, size, WIDTH):
            store(totals, to, at, load(totals, to, at) + load(weights, origin, at) * factor)
    else:
        for at in range(0, count, WIDTH):
            sums = load_until(totals, to, at, count) + load_until(weights, origin, at, count) * factor
            store_until(totals, to, at, count, sums)


@kernel
def add_around_symbols(
    weights: np.ndarray, codes: np.ndarray, offsets: np.ndarray, reach: int, totals: np.ndarray
) -> None:
    """Add the weights around each position to its symbol's row. A code with no row is left out."""
    for piece in range(len(offsets) - 1):
        begin, end = offsets[piece], offsets[piece + 1]
        for position in range(begin, end):
            if codes[position] < len(totals):
                _add_window(totals, codes[position], weights, position, reach, (begin, end), 1.0)


@kernel
def add_around_numbers(
    weights: np.ndarray, values: np.ndarray, offsets: np.ndarray, reach: int, sums: np.ndarray, known: np.ndarray
) -> None:
    """Add the weights around each position, times each of its numbers, to that feature's row of `sums`.

    The bare weights go to the last row of `known` if no number is missing, and else to the row of each that is there.
    """
    features = values.shape[1]
    for piece in range(len(offsets) - 1):
        begin, end = offsets[piece], offsets[piece + 1]
        for position in range(begin, end):
            is_whole = True
            for feature in range(features):
                is_whole &= not np.isnan(values[position, feature])
            if is_whole:
                _add_window(known, features, weights, position, reach, (begin, end), 1.0)
            for feature in range(features):
                value = values[position, feature]
                if not np.isnan(value):
                    if value != 0:
                        _add_window(sums, feature, weights, position, reach, (begin, end), value)
                    if not is_whole:
                        _add_window(known, feature, weights, position, reach, (begin, end), 1.0)


@kernel
def keep_peaks(weights: np.ndarray, offsets: np.ndarray, heights: np.ndarray, places: np.ndarray) -> None:
    """Put each state's highest peaks into (states, kept) `heights`, which descend, and their positions into `places`.

    A peak is higher than the position before it in its piece, and no lower than the one after.
    """
    lowest = heights[:, -1].copy()
    for piece in range(len(offsets) - 1):
        begin, end = offsets[piece], offsets[piece + 1]
        for position in range(begin, end):
            higher = 0
            for state in range(weights.shape[1]):  # With no branch, this is vectorised. Most positions end here.
                higher += weights[position, state] > lowest[state]
            for state in range(weights.shape[1] if higher else 0):
                height = weights[position, state]
                if height <= lowest[state] or (position > begin and height <= weights[position - 1, state]):
                    continue
                if position + 1 < end and height < weights[position + 1, state]:
                    continue
                rank = heights.shape[1] - 1
                while rank > 0 and heights[state, rank - 1] < height:
                    heights[state, rank], places[state, rank] = heights[state, rank - 1], places[state, rank - 1]
                    rank -= 1
                heights[state, rank], places[state, rank] = height, position
                lowest[state] = heights[state, -1]
