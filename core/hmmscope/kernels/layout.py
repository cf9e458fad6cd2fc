"""The arrays that the recursions take."""

from typing import NamedTuple

import numpy as np

from hmmscope.kernels.compiling import inlined
from hmmscope.kernels.vectors import WIDTH, aligned_zeros, padded

LANES = 8  # Sequences that advance together, sharing each load of the transitions.

# The work array holds, for each lane, a step's input, its output, and the forward values that counting pairs with the
# input. It is ordered by (block of states, row, place in the block), so lanes lie a fixed distance apart.
INPUT, OUTPUT, PARTNER = 0, LANES, 2 * LANES
WORK_ROWS = 3 * LANES

# Kernels take an `Operator` or `Evidence` as a plain tuple, `operator[:]`: numba is slow to recognise a named one.
Plain = tuple[np.ndarray, ...]


class Operator(NamedTuple):
    """A transition matrix cut into strips: one source state's weights into a block of `WIDTH` target states.

    Strips that are all zero are left out, so a sparse model costs in proportion to its transitions. Strips are sorted
    by block and then by source, so a range of sources is a range of strips.
    """

    weights: np.ndarray  # (strips, WIDTH)
    sources: np.ndarray  # (strips,)
    slots: np.ndarray  # (strips,): where the source lies in the work array's first row
    first_strip: np.ndarray  # (blocks, states + 1): a block's first strip from this source or a later one
    boundary: np.ndarray  # (2, padded states): weights of the first position, and of the last


class Evidence(NamedTuple):
    """What the observations say: position p weighs the states by `table[rows[p]] * masks[mask_rows[p]]`.

    Values lie between 0 and 1. Kernels that work in logs take the same fields in logs.
    """

    table: np.ndarray  # (rows, padded states)
    rows: np.ndarray  # (positions,) int32
    masks: np.ndarray  # (masks, padded states)
    mask_rows: np.ndarray  # (positions,) int32, or empty where nothing is masked
    spans: np.ndarray  # (masks, 2): the range of states that a mask allows, or empty to visit every state


def build_operator(matrix: np.ndarray, first: np.ndarray, last: np.ndarray, absent: float = 0.0) -> Operator:
    """Cut `matrix` (source, target) into strips. `absent` marks a missing transition: 0, or -inf in logs."""
    states = len(matrix)
    strips = padded(matrix, absent).reshape(states, -1, WIDTH).transpose(1, 0, 2)
    used = (strips != absent).any(axis=2) | (states <= WIDTH)
    weights = aligned_zeros(int(used.sum()) * WIDTH).reshape(-1, WIDTH)
    weights[:] = strips[used]
    running = np.concatenate([[0], used.cumsum()]).astype(np.uint32)
    first_strip = running[np.arange(len(used))[:, None] * states + np.arange(states + 1)]
    sources = used.nonzero()[1].astype(np.uint32)
    slots = sources // WIDTH * (WIDTH * WORK_ROWS) + sources % WIDTH
    return Operator(weights, sources, slots, first_strip, padded(np.stack([first, last]), absent))


@inlined
def slot(row: int, state: int) -> int:
    """Where the vector that begins at `state` lies in the work array."""
    return state * WORK_ROWS + row * WIDTH


@inlined
def is_narrow(evidence: Evidence) -> bool:
    """Whether nothing is masked and the states fit one vector, so that a position needs no loop over them."""
    return evidence.table.shape[1] == WIDTH and len(evidence.mask_rows) == 0


@inlined
def is_tiny(evidence: Evidence, pieces: np.ndarray) -> bool:
    """Whether this is one unmasked sequence whose states fit one vector.

    Its speed is set by the wait from one position to the next. Each recursion is therefore compiled a second time
    with `tiny` as a constant, which takes away its inner loops and keeps its values in registers.
    """
    return len(pieces) == 1 and is_narrow(evidence)


@inlined
def span_at(evidence: Evidence, position: int, states: int, tiny: bool) -> tuple[int, int]:
    """The states worth visiting at a position."""
    if tiny or len(evidence.spans) == 0:
        return 0, states
    mask = np.uint32(evidence.mask_rows[position])
    return evidence.spans[mask, 0], evidence.spans[mask, 1]


@inlined
def vector_starts(span: tuple[int, int], tiny: bool) -> range:
    return range(0 if tiny else span[0] & -WIDTH, 1 if tiny else span[1], WIDTH)


@inlined
def lanes_for(evidence: Evidence) -> int:
    """Sequences that visit different states cannot advance together."""
    return 1 if len(evidence.spans) else LANES
