"""The textbook recursion in logs, for one sequence: slow, but nothing underflows.

It redoes the sequences that scaling cannot vouch for, finds where an impossible sequence fails, and fills the trellis.
"""

import numpy as np

from hmmscope.kernels.compiling import kernel


@kernel
def sweep(
    first: np.ndarray, sources: np.ndarray, targets: np.ndarray, weights: np.ndarray, evidence: np.ndarray, best: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The log weight that arrives at each (position, state), before that position's evidence.

    Transitions are given as edges. Reversed edges and evidence give the backward values, and `best` gives Viterbi's.
    To keep their digits the values are relative: add the running sum of the shifts, which are returned too.
    """
    length, states = evidence.shape
    arriving, shifts = np.empty((length, states)), np.zeros(length)
    leaving, totals = np.empty(states), np.empty(states)
    for state in range(states):
        arriving[0, state] = first[state]
    for time in range(1, length):
        shift = -np.inf
        for state in range(states):
            leaving[state] = arriving[time - 1, state] + evidence[time - 1, state]
            shift = max(shift, leaving[state])
            arriving[time, state], totals[state] = -np.inf, 0.0
        if shift == -np.inf:
            continue
        if best:
            shift = 0.0  # The same sums as in the fast Viterbi kernel, so that both break a tie the same way.
        shifts[time] = shift
        peaks = arriving[time]
        for edge in range(len(weights)):
            peaks[targets[edge]] = max(peaks[targets[edge]], leaving[sources[edge]] - shift + weights[edge])
        if not best:
            for edge in range(len(weights)):
                gap = leaving[sources[edge]] - shift + weights[edge] - peaks[targets[edge]]
                if gap > -50.0:
                    totals[targets[edge]] += np.exp(gap)
            for state in range(states):
                peaks[state] += np.log(totals[state])
    return arriving, shifts


@kernel
def edge_counts(
    sources: np.ndarray, targets: np.ndarray, weights: np.ndarray, forward: np.ndarray, ahead: np.ndarray
) -> np.ndarray:
    """Each edge's expected count, from log forward values and log (evidence times backward) values."""
    counts, terms = np.zeros(len(weights)), np.empty(len(weights))
    for time in range(len(forward) - 1):
        peak, total = -np.inf, 0.0
        for edge in range(len(weights)):
            terms[edge] = forward[time, sources[edge]] + weights[edge] + ahead[time + 1, targets[edge]]
            peak = max(peak, terms[edge])
        for edge in range(len(weights)):
            terms[edge] = np.exp(terms[edge] - peak)
            total += terms[edge]
        for edge in range(len(weights)):
            counts[edge] += terms[edge] / total
    return counts
