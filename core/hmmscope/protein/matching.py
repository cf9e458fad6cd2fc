"""Two structures compared through their letters: a string alignment, and the superposition that it implies."""

from typing import Any

import numpy as np

from hmmscope.protein.backbone import Motion, superposition

GAP_OPENING, GAP_EXTENSION = 5.0, 0.7  # Bits.
_REWEIGHTINGS = 8


def aligner_for(scores: np.ndarray, gap_opening: float, gap_extension: float) -> Any:
    """A local aligner for strings whose characters are `as_text` of state indices."""
    from Bio.Align import PairwiseAligner, substitution_matrices

    matrix = substitution_matrices.Array(as_text(np.arange(len(scores))), dims=2, data=np.array(scores))
    return PairwiseAligner(
        mode="local", substitution_matrix=matrix, open_gap_score=-gap_opening, extend_gap_score=-gap_extension
    )


def as_text(states: np.ndarray) -> str:
    """One character for each state, whatever the letters are called."""
    return "".join(map(chr, (states + ord("A")).tolist()))


def aligned_pairs(aligner: Any, query: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
    """The best score, and (pairs, 2) indices into the two state paths."""
    found = aligner.align(as_text(query), as_text(target))
    best = next(iter(found), None)
    if best is None:
        return 0.0, np.empty((0, 2), int)
    return float(found.score), best.indices.T[(best.indices >= 0).all(axis=0)]


def closeness(distances: np.ndarray, length: int) -> np.ndarray:
    """Each pair's term of the TM-score (Zhang and Skolnick 2004) for a chain of this length: 1 where they coincide."""
    scale = max(1.24 * np.cbrt(length - 15) - 1.8, 0.5)
    return 1 / (1 + (distances / scale) ** 2)


def core_superposition(moving: np.ndarray, fixed: np.ndarray, length: int) -> Motion:
    """Least squares, reweighted to raise the TM-score, so that a few wrongly paired residues cannot spoil the rest."""
    motion = superposition(moving, fixed)
    for _ in range(_REWEIGHTINGS):
        motion = superposition(moving, fixed, closeness(np.linalg.norm(motion(moving) - fixed, axis=1), length) ** 2)
    return motion
