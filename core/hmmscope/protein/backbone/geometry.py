"""The geometry of a C-alpha trace. Lengths are in angstrom."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hmmscope.data.records import Record
from hmmscope.errors import InputError

DESCRIPTORS = ("d1", "d2", "d3", "P4")
FRAGMENT = 4  # Residues.
OWNER = 2  # A fragment's letter belongs to its third residue.
BOND = 3.8  # From one C-alpha to the next.
LONGEST_BOND = 5.0  # Beyond this two C-alphas are not neighbours, whatever else a file says.
_FARTHEST = 1e6


def trace_of(record: Record) -> np.ndarray:
    """The record's (residues, 3) C-alpha coordinates, checked."""
    if "ca" not in record.tracks:
        raise InputError(
            f"{record.id} has no coordinates. This model reads the shape of a backbone, not a sequence: "
            "give it a PDB, mmCIF or DSSP file."
        )
    trace = np.asarray(record.tracks["ca"], np.float64)
    if trace.shape != (len(record.sequence), 3):
        raise InputError(f"{record.id} has {len(record.sequence):,} residues, but coordinates of shape {trace.shape}.")
    if not (usable := np.abs(trace) < _FARTHEST).all():
        raise InputError(
            f"{record.id} has a missing or absurd coordinate at residue {usable.all(axis=1).argmin() + 1}."
        )
    return trace


def bond_lengths(trace: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.diff(trace, axis=0), axis=1)


def unbroken_pieces(record: Record, fewest: int = FRAGMENT) -> list[slice]:
    """The runs between chain breaks that have at least `fewest` residues."""
    trace = trace_of(record)
    gaps = (np.flatnonzero(bond_lengths(trace) > LONGEST_BOND) + 1).tolist()
    cuts = sorted({0, len(trace), *gaps, *(at for at in record.breaks if 0 < at < len(trace))})
    return [slice(begin, end) for begin, end in pairwise(cuts) if end - begin >= fewest]


def unit(vectors: np.ndarray) -> np.ndarray:
    """Vectors of length 1. A zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def descriptors(trace: np.ndarray) -> np.ndarray:
    """(residues - 3, 4): for each run r1..r4, |r3-r1|, |r4-r1|, |r4-r2|, and r4's signed height over the others' plane.

    >>> turns = np.radians(100) * np.arange(4)  # A right-handed alpha helix.
    >>> descriptors(np.column_stack([2.3 * np.cos(turns), 2.3 * np.sin(turns), 1.5 * np.arange(4)])).round(1).tolist()
    [[5.4, 5.1, 5.4, 2.9]]
    """
    first, second, third, fourth = trace[:-3], trace[1:-2], trace[2:-1], trace[3:]
    height = (unit(np.cross(second - first, third - second)) * (fourth - third)).sum(axis=1)
    return np.column_stack([*np.linalg.norm([third - first, fourth - first, fourth - second], axis=2), height])


def fragments_from(values: np.ndarray) -> np.ndarray:
    """(rows, 4, 3) fragments with standard bonds for rows of descriptors: the inverse of `descriptors`.

    The third atom is at the origin, the second on the negative x axis, and the first in the xy plane at positive y.
    Three descriptors would be enough, so d2 and P4 settle the torsion together.
    """
    near, across, far, height = values.T
    back_cosine, on_cosine = (np.clip(each**2 / (2 * BOND**2) - 1, -0.98, 0.98) for each in (near, far))
    back_sine, on_sine = np.sqrt(1 - back_cosine**2), np.sqrt(1 - on_cosine**2)
    reach = (1 + back_cosine + on_cosine) ** 2 + back_sine**2 + on_sine**2
    torsion = np.arctan2(height / BOND, (reach - (across / BOND) ** 2) / (2 * back_sine))
    fragments = np.zeros((len(values), FRAGMENT, 3))
    fragments[:, 0, :2] = np.column_stack([-1 - back_cosine, back_sine])
    fragments[:, 1, 0] = -1
    fragments[:, 3] = np.column_stack([on_cosine, on_sine * np.cos(torsion), on_sine * np.sin(torsion)])
    return BOND * fragments


class Motion(NamedTuple):
    """A rotation and then a shift. Call it on (points, 3) coordinates."""

    rotation: np.ndarray
    shift: np.ndarray

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return points @ self.rotation.T + self.shift


def superposition(moving: np.ndarray, fixed: np.ndarray, weights: np.ndarray | None = None) -> Motion:
    """The rigid motion that brings paired points closest (Kabsch). Unlike gemmi's, it copes with points on a line."""
    shares = np.full(len(moving), 1 / len(moving)) if weights is None else weights / weights.sum()
    start, end = shares @ moving, shares @ fixed
    left, _, right = np.linalg.svd((fixed - end).T * shares @ (moving - start))
    left[:, -1] *= np.linalg.det(left @ right)  # Never a mirror image.
    return Motion(left @ right, end - left @ right @ start)


def root_mean_square(distances: np.ndarray) -> float:
    return float(np.sqrt(np.nanmean(distances**2)))
