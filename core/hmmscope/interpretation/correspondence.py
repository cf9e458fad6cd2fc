"""Correspondence analysis: a map of how a table of counts departs from independence."""

from typing import NamedTuple

import numpy as np

from hmmscope.evaluation.scores import ratio


class Correspondence(NamedTuple):
    """The singular value decomposition of a table's standardised residuals.

    Coordinates are principal ones, with a column for each axis. An empty row or column sits at the origin.
    """

    inertia: np.ndarray  # Each axis's share of the total.
    total_inertia: float  # Chi-square over the grand total.
    row_coordinates: np.ndarray
    column_coordinates: np.ndarray
    row_contributions: np.ndarray  # Each row's share of each axis.
    column_contributions: np.ndarray
    residuals: np.ndarray  # Pearson's: (observed - expected) / sqrt(expected).


def correspondence_analysis(counts: np.ndarray) -> Correspondence:
    """Analyse a (rows, columns) table. One with a single row, or with no association, has no axes."""
    total = counts.sum()
    shares = counts / total
    row_mass, column_mass = shares.sum(axis=1), shares.sum(axis=0)
    expected = np.outer(row_mass, column_mass)
    standardised = ratio(shares - expected, np.sqrt(expected), otherwise=0.0)
    left, singular, right = np.linalg.svd(standardised, full_matrices=False)
    axes = singular > 1e-10
    left, singular, right = left[:, axes], singular[axes], right[axes].T
    # An axis's sign is arbitrary, so fix it: the first column in use lies on the positive side.
    signs = np.where(right[np.flatnonzero(column_mass)[0]] < 0, -1.0, 1.0)
    left, right = left * signs, right * signs
    return Correspondence(
        singular**2 / (singular**2).sum(),
        float((singular**2).sum()),
        ratio(left * singular, np.sqrt(row_mass)[:, None], otherwise=0.0),
        ratio(right * singular, np.sqrt(column_mass)[:, None], otherwise=0.0),
        left**2,
        right**2,
        standardised * np.sqrt(total),
    )
