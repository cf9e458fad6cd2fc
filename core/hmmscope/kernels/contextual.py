"""Drawing symbols that depend on those already drawn."""

import numpy as np

from hmmscope.kernels.compiling import kernel
from hmmscope.kernels.sampling import _pick


@kernel
def draw(
    keep: np.ndarray, other: np.ndarray, context_free: np.ndarray, lags: np.ndarray, uniforms: np.ndarray
) -> np.ndarray:
    """(sequences, length) symbols. Each position's `context_free` row comes straight after its row for each context."""
    drawn = np.empty(uniforms.shape, np.int32)
    for sequence in range(uniforms.shape[0]):
        for time in range(uniforms.shape[1]):
            row, lag = context_free[sequence, time], lags[sequence, time]
            if time and lag:
                row += drawn[sequence, time - (lag if time >= lag else 1)] - keep.shape[1]
            drawn[sequence, time] = _pick(keep, other, row, uniforms[sequence, time])
    return drawn
