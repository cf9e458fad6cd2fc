"""Gaussians at positions that lack some of their features."""

import numpy as np

from hmmscope.kernels.compiling import kernel


@kernel
def _factorise(covariance: np.ndarray, order: np.ndarray, factor: np.ndarray) -> None:
    """The Cholesky factor of the covariance, with its features in this order."""
    for row in range(len(order)):
        for column in range(row + 1):
            rest = covariance[order[row], order[column]]
            for earlier in range(column):
                rest -= factor[row, earlier] * factor[column, earlier]
            factor[row, column] = np.sqrt(max(rest, 1e-300)) if row == column else rest / factor[column, column]


@kernel
def partly_observed(
    values: np.ndarray,
    positions: np.ndarray,
    means: np.ndarray,
    covariances: np.ndarray,
    logs: np.ndarray,
    weights: np.ndarray,
    centre: np.ndarray,
    moments: np.ndarray,
) -> None:
    """Visit the `positions`, of which those that lack the same features should stand together.

    Without `weights`, fill their rows of `logs` with the marginal log density of what they have. With them, add to the
    lower triangles of `moments` the expected y y', where y is 1 followed by the position less `centre`.

    With the observed features ordered first, the top left of the Cholesky factor is the marginal's, the bottom left
    gives the conditional mean of the rest, and the bottom right is the factor of their conditional covariance.
    """
    size = values.shape[1]
    order, factor, white, filled = np.empty(size, np.int64), np.zeros((size, size)), np.empty(size), np.ones(size + 1)
    first = 0
    while first < len(positions):
        is_missing = np.isnan(values[positions[first]])
        stop = first + 1
        while stop < len(positions):
            is_alike = True
            for feature in range(size):
                is_alike &= np.isnan(values[positions[stop], feature]) == is_missing[feature]
            if not is_alike:
                break
            stop += 1
        seen, unseen = 0, size
        for feature in range(size):
            if is_missing[feature]:
                unseen -= 1
                order[unseen] = feature
            else:
                order[seen] = feature
                seen += 1
        for state in range(len(means)):
            _factorise(covariances[state], order, factor)
            constant, total = -seen / 2 * np.log(2 * np.pi), 0.0
            for row in range(seen):
                constant -= np.log(factor[row, row])
            for position in positions[first:stop]:
                squares = 0.0
                for row in range(size):
                    feature, expected = order[row], means[state, order[row]]
                    for column in range(min(row, seen)):
                        expected += factor[row, column] * white[column]
                    if row < seen:
                        white[row] = (values[position, feature] - expected) / factor[row, row]
                        squares += white[row] * white[row]
                    filled[feature + 1] = (values[position, feature] if row < seen else expected) - centre[feature]
                if not len(weights):
                    logs[position, state] = constant - squares / 2
                elif seen:
                    total += weights[position, state]
                    for row in range(size + 1):
                        for column in range(row + 1):
                            moments[state, row, column] += weights[position, state] * filled[row] * filled[column]
            for row in range(seen, size if total else seen):
                for column in range(seen, row + 1):
                    low, high = min(order[row], order[column]), max(order[row], order[column])
                    for shared in range(seen, column + 1):
                        moments[state, high + 1, low + 1] += total * factor[row, shared] * factor[column, shared]
        first = stop
