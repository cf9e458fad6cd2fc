"""From expected counts to probabilities."""

import numpy as np

from hmmscope.kernels.compiling import kernel


@kernel
def normalise_counts(current: np.ndarray, counts: np.ndarray, size: int, pseudocount: float) -> np.ndarray:
    """EM's update for flat rows of `size` entries. Zeros stay zeros, and a row with no counts stays as it was."""
    result = np.empty(len(current))
    for first in range(0, len(current), size):
        seen = total = 0.0
        for at in range(first, first + size):
            result[at] = counts[at] + pseudocount if current[at] > 0 else 0.0
            seen += counts[at]
            total += result[at]
        for at in range(first, first + size):
            result[at] = result[at] / total if seen > 0 else current[at]
    return result
