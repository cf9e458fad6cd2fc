"""Sums and peaks of (positions, states) weights. A code of -1 is unknown, and counts nowhere."""

import numpy as np

from hmmscope.kernels.compiling import kernel


@kernel
def sums_by_code(weights: np.ndarray, codes: np.ndarray, count: int) -> np.ndarray:
    """(count, states): the weight that falls on each code."""
    totals = np.zeros((count, weights.shape[1]))
    for position in range(len(codes)):
        code = codes[position]
        if code >= 0:
            for state in range(weights.shape[1]):
                totals[code, state] += weights[position, state]
    return totals


@kernel
def add_neighbours(weights: np.ndarray, codes: np.ndarray, offsets: np.ndarray, totals: np.ndarray) -> None:
    """Add each position's weights to (2 * reach + 1, codes, states) `totals`, under each code near it in its piece."""
    reach = len(totals) // 2
    for piece in range(len(offsets) - 1):
        begin, end = offsets[piece], offsets[piece + 1]
        for position in range(begin, end):
            for near in range(max(position - reach, begin), min(position + reach + 1, end)):
                step, code = near - position + reach, codes[near]
                if code >= 0:
                    for state in range(weights.shape[1]):
                        totals[step, code, state] += weights[position, state]


@kernel
def keep_peaks(weights: np.ndarray, offsets: np.ndarray, heights: np.ndarray, places: np.ndarray) -> None:
    """Put each state's highest peaks into (states, kept) `heights`, which descend, and their positions into `places`.

    A peak is higher than the position before it in its piece, and no lower than the one after.
    """
    lowest = heights[:, -1].copy()
    for piece in range(len(offsets) - 1):
        begin, end = offsets[piece], offsets[piece + 1]
        for position in range(begin, end):
            for state in range(weights.shape[1]):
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
