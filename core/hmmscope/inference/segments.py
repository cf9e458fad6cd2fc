"""Runs of one class, and the states that runs use between different neighbours."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmscope.defaults import LENGTH_BINS


class Segments(NamedTuple):
    """Runs in packed classes, where -1 is unknown. `before` and `after` are -1 at an end or a chain break too."""

    begins: np.ndarray
    lengths: np.ndarray
    classes: np.ndarray
    before: np.ndarray
    after: np.ndarray


def find_segments(classes: np.ndarray, offsets: Sequence[int]) -> Segments:
    """The runs of one class. `offsets` are where sequences begin, and where the last one ends."""
    edge = np.zeros(len(classes) + 1, bool)
    edge[list(offsets)] = True
    begins = np.flatnonzero(edge[:-1] | (classes != np.roll(classes, 1)))
    ends = np.append(begins[1:], len(classes))
    before = np.where(edge[begins], -1, classes[begins - 1])
    after = np.where(edge[ends], -1, classes[ends % len(classes)])
    return Segments(begins, ends - begins, classes[begins], before, after)


def length_counts(segments: Segments, class_count: int, bin_width: int = 1) -> np.ndarray:
    """(classes, LENGTH_BINS) numbers of runs, in bins of lengths from 1. The last includes all longer runs."""
    counts = np.zeros((class_count, LENGTH_BINS), np.int64)
    known = segments.classes >= 0
    np.add.at(
        counts, (segments.classes[known], np.minimum((segments.lengths[known] - 1) // bin_width, LENGTH_BINS - 1)), 1
    )
    return counts


def count_loop_states(
    segments: Segments, path: np.ndarray, loop_class: int, state_count: int
) -> tuple[np.ndarray, list[tuple[int, int]]]:
    """(states, loop types) visits, and each type's (class before, class after).

    A loop is a run of `loop_class` with a known class on both sides.
    """
    is_loop = (segments.classes == loop_class) & (segments.before >= 0) & (segments.after >= 0)
    flanks = np.column_stack([segments.before, segments.after])[is_loop]
    types, type_of = np.unique(flanks, axis=0, return_inverse=True)
    counts = np.zeros((state_count, len(types)), np.int64)
    in_loop = np.repeat(is_loop, segments.lengths)
    np.add.at(counts, (path[in_loop], np.repeat(type_of.ravel(), segments.lengths[is_loop])), 1)
    return counts, [tuple(pair) for pair in types.tolist()]
