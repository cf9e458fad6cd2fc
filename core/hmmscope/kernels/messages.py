"""Forward or backward values before each position's own evidence, in plain numbers, for one sequence.

Posteriors cannot give these: dividing the evidence out fails where it is zero or tiny.
"""

import numpy as np

from hmmscope.kernels.compiling import kernel

# Factors that are not zero are raised to LEAST_FACTOR, so nothing underflows, and values above FLOOR are not affected.
LEAST_FACTOR = 1e-100
FLOOR = 1e-80
_RESCALE_BELOW = 1e-15


@kernel
def sweep(
    steps: np.ndarray, spans: np.ndarray, table: np.ndarray, rows: np.ndarray, values: np.ndarray, shifts: np.ndarray
) -> bool:
    """Fill `values` and their log factors `shifts` from their first row on. False if a value sank below `FLOOR`.

    `spans` bounds the entries that are not zero in each row of `steps`. Reverse everything for backward values.
    """
    states = len(steps)
    current, arriving = values[0].copy(), np.zeros(states)
    for time in range(1, len(rows)):
        row = rows[time - 1]
        for source in range(states):
            weight = current[source] * table[row, source]
            if weight > 0.0:
                for target in range(spans[source, 0], spans[source, 1]):
                    arriving[target] += weight * steps[source, target]
        total, is_lost = 0.0, False
        for state in range(states):
            total += arriving[state]
            is_lost |= (arriving[state] > 0.0) & (arriving[state] < FLOOR)
        if is_lost:
            return False
        scale, shifts[time] = 1.0, shifts[time - 1]
        if total > 0.0 and not _RESCALE_BELOW < total < 1e3:
            scale = 1.0 / total
            shifts[time] += np.log(total)
        for state in range(states):
            current[state] = values[time, state] = arriving[state] * scale
            arriving[state] = 0.0
    return True
