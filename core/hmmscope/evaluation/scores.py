"""How well predicted classes match true ones. Classes are packed indices, and -1 in the truth is left out."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hmmscope.inference.segments import find_segments
from hmmscope.model.hmm import HMM

RESAMPLES = 2_000
_CELLS_AT_ONCE = 2_000_000


class Estimate(NamedTuple):
    """A value and its 95% interval. NaN where there was nothing to measure."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        if np.isnan(self.value):
            return "-"
        interval = "" if np.isnan(self.low) else f" ({self.low:{spec}} to {self.high:{spec}})"
        return f"{self.value:{spec}}{interval}"


class ScoringOption(NamedTuple):
    """A field's own `keyword` of `evaluate`, as a control: a switch, one of some `choices`, or a whole number."""

    keyword: str
    title: str
    default: bool | str | int
    suits: Callable[[HMM], bool]
    choices: dict[str, str] | None = None  # By their titles.
    bounds: tuple[int, int] | None = None
    meaning: str = ""


def ratio(top: np.ndarray, bottom: np.ndarray, otherwise: float = np.nan) -> np.ndarray:
    """The quotient, or `otherwise` where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.full(np.shape(top), otherwise), where=bottom != 0)


@lru_cache(maxsize=1)  # Drawing is most of the work, and every score of an evaluation needs the same draws.
def _resamples(count: int, seed: int) -> list[np.ndarray]:
    """Blocks of (resamples, records): how often each record is drawn."""
    random, step = np.random.default_rng(seed), max(_CELLS_AT_ONCE // count, 1)
    sizes = [min(step, RESAMPLES - done) for done in range(0, RESAMPLES, step)]
    return [random.multinomial(count, np.full(count, 1 / count), size).astype(np.uint8) for size in sizes]


def resampled(tallies: np.ndarray, statistic: Callable[[np.ndarray], np.ndarray], seed: int = 0) -> list[Estimate]:
    """Percentile bootstrap intervals over records, whose positions are far from independent.

    `tallies` is (records, counts), and `statistic` turns (resamples, counts) totals into (resamples, values).
    """
    tallies = tallies.astype(float)
    values = statistic(tallies.sum(axis=0, keepdims=True))[0]
    if len(tallies) < 2:
        return [Estimate(float(value), np.nan, np.nan) for value in values]
    draws = np.vstack([statistic(times.astype(float) @ tallies) for times in _resamples(len(tallies), seed)])
    estimates = []
    for value, column in zip(values.tolist(), draws.T, strict=True):
        defined = column[~np.isnan(column)]
        interval = np.percentile(defined, [2.5, 97.5]).tolist() if len(defined) else [np.nan, np.nan]
        estimates.append(Estimate(value, *interval))
    return estimates


def bootstrap(numerators: np.ndarray, denominators: np.ndarray | None = None, seed: int = 0) -> Estimate:
    """The ratio of two sums over records or, without denominators, the mean.

    >>> bootstrap(np.array([1, 3]), np.array([4, 4]))
    Estimate(value=0.5, low=0.25, high=0.75)
    """
    tallies = np.column_stack([numerators, np.ones(len(numerators)) if denominators is None else denominators])
    return resampled(tallies, lambda totals: ratio(totals[:, :1], totals[:, 1:]), seed)[0]


def pass_rate(passed: np.ndarray, seed: int = 0) -> Estimate:
    """The percentage of records that pass. If all or none do, the bootstrap sees no doubt: use the exact bound."""
    bound = 100 * 0.025 ** (1 / len(passed))
    if passed.all():
        return Estimate(100.0, bound, 100.0)
    if not passed.any():
        return Estimate(0.0, 0.0, 100 - bound)
    return bootstrap(100.0 * passed, seed=seed)


def tally(
    owners: np.ndarray, classes: np.ndarray, shape: tuple[int, int], weights: np.ndarray | None = None
) -> np.ndarray:
    """(records, classes) counts, or sums of `weights`."""
    return np.bincount(owners * shape[1] + classes, weights, shape[0] * shape[1]).reshape(shape)


def class_rates(totals: np.ndarray) -> np.ndarray:
    """Each class's sensitivity, precision, Matthews correlation and SOV, side by side in a row for each resample.

    `totals` has five blocks of a column for each class: right, observed, predicted, and SOV's sums and normalisers.
    """
    right, observed, predicted, sums, normalisers = np.split(totals, 5, axis=1)
    total = observed.sum(axis=-1, keepdims=True)
    spread = np.sqrt(observed * predicted * (total - observed) * (total - predicted))
    matthews = ratio(right * total - observed * predicted, spread)
    rates = [100 * ratio(right, observed), 100 * ratio(right, predicted), matthews, 100 * ratio(sums, normalisers)]
    return np.stack(rates, axis=2).reshape(len(totals), -1)


def segment_overlap(
    truth: np.ndarray, predicted: np.ndarray, offsets: Sequence[int], owners: np.ndarray, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """The (records, classes) sums and normalisers of SOV, as Zemla, Venclovas, Fidelis and Rost (1999) define it.

    `owners` is each position's record. Segments end at `offsets`, and on either side of an unknown position.
    """
    predicted = np.where(truth < 0, -1, predicted)
    observed, guessed = find_segments(truth, offsets), find_segments(predicted, offsets)
    # Between neighbouring cuts lies the whole overlap of one observed and one predicted segment.
    cuts = np.union1d(observed.begins, guessed.begins)
    agree = (truth[cuts] == predicted[cuts]) & (truth[cuts] >= 0)
    overlap, cuts = np.diff(cuts, append=len(truth))[agree], cuts[agree]
    segment = np.searchsorted(observed.begins, cuts, side="right") - 1
    own, other = observed.lengths[segment], guessed.lengths[np.searchsorted(guessed.begins, cuts, side="right") - 1]
    extent = own + other - overlap
    allowance = np.minimum.reduce([extent - overlap, overlap, own // 2, other // 2])
    sums = tally(owners[cuts], truth[cuts], shape, (overlap + allowance) / extent * own)
    # An observed segment counts once for each partner, and once if it has none.
    weights = observed.lengths * np.maximum(np.bincount(segment, minlength=len(observed.begins)), 1)
    known = observed.classes >= 0
    return sums, tally(owners[observed.begins[known]], observed.classes[known], shape, weights[known])
