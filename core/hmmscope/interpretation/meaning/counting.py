"""Running totals of each state's weight on the values of each annotation."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from hmmscope.data.records import UNKNOWN, Record, label_array
from hmmscope.errors import InputError, note
from hmmscope.interpretation.meaning.weighing import Weighed
from hmmscope.kernels.tallies import sums_by_code
from hmmscope.model.hmm import HMM
from hmmscope.registry import SUBJECTS

LABELS = "labels"
ANGLE_STEP = 15  # Degrees.
ANGLE_BINS = pd.interval_range(-180, 180, freq=ANGLE_STEP, closed="left")
_MOST_BINS = 32
_MOST_VALUES = 2_000


class Categories:
    """Each state's weight on each distinct value."""

    def __init__(self) -> None:
        self._totals: dict[Any, np.ndarray] = {}
        self.has_too_many = False

    def _merge(self, keys: list[Any], totals: Any) -> None:
        for key, row in zip(keys, totals, strict=True):
            self._totals[key] = self._totals.get(key, 0.0) + row

    def add(self, values: np.ndarray, weights: np.ndarray) -> None:
        if self.has_too_many:
            return
        if values.dtype == "U1":  # Letters are far quicker to tell apart as numbers.
            codes, points = pd.factorize(values.view(np.uint32))
            keys = [chr(point) if point else "" for point in points.tolist()]
        else:
            codes, distinct = pd.factorize(values)
            keys = distinct.tolist()
        self.has_too_many = len(self._totals.keys() | keys) > _MOST_VALUES
        if not self.has_too_many:
            self._merge(keys, sums_by_code(weights, codes, len(keys)))

    def columns(self) -> dict[Any, np.ndarray]:
        known = [] if self.has_too_many else [key for key in self._totals if key not in (UNKNOWN, "")]
        return {key: self._totals[key] for key in sorted(known, key=lambda key: (isinstance(key, str), key))}

    def mean(self) -> np.ndarray | None:
        return None


class Numbers(Categories):
    """Up to 32 distinct numbers are kept apart. More go into bins whose width is a power of two.

    Such bins nest, so they can widen as more data come, and the result does not depend on the data's order.
    """

    def __init__(self) -> None:
        super().__init__()
        self._width, self._sum, self._low, self._high = 0.0, np.zeros(1), math.inf, -math.inf

    def _widen(self) -> None:
        width = self._width or 2.0 ** math.floor(math.log2((self._high - self._low) / _MOST_BINS))
        while self._high // width - self._low // width >= _MOST_BINS:
            width *= 2
        narrow, self._totals, self._width = self._totals, {}, width
        self._merge([key // width * width for key in narrow], narrow.values())

    def add(self, values: np.ndarray, weights: np.ndarray) -> None:
        is_known = np.isfinite(values)
        if not is_known.any():
            return
        known = values[is_known]
        self._sum = self._sum + np.where(is_known, values, 0.0) @ weights
        self._low, self._high = min(self._low, float(known.min())), max(self._high, float(known.max()))
        if not self._width:
            codes, distinct = pd.factorize(np.where(is_known, values, np.nan))
            if len(distinct) <= _MOST_BINS and len(self._totals.keys() | distinct.tolist()) <= _MOST_BINS:
                self._merge(distinct.tolist(), sums_by_code(weights, codes, len(distinct)))
                return
        self._widen()
        first = self._low // self._width
        codes = np.where(is_known, np.floor(values / self._width) - first, -1).astype(np.intp)
        count = int(self._high // self._width - first) + 1
        self._merge([(first + at) * self._width for at in range(count)], sums_by_code(weights, codes, count))

    def columns(self) -> dict[Any, np.ndarray]:
        columns = super().columns()
        if self._width:
            return {pd.Interval(low, low + self._width, "left"): row for low, row in columns.items()}
        are_whole = all(key.is_integer() for key in columns)
        return {int(key): row for key, row in columns.items()} if are_whole else columns

    def mean(self) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return self._sum / sum(self._totals.values())


class Flags(Categories):
    """True or false. The mean is the share that is true."""

    def add(self, values: np.ndarray, weights: np.ndarray) -> None:
        self._merge([False, True], sums_by_code(weights, np.nan_to_num(values, nan=-1).astype(np.intp), 2))

    def mean(self) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return self._totals[True] / sum(self._totals.values())


def _angle_codes(degrees: np.ndarray) -> np.ndarray:
    is_known = np.isfinite(degrees)
    steps = np.floor((np.where(is_known, degrees, 0.0) + 180) / ANGLE_STEP).astype(np.intp)
    return np.where(is_known, steps % len(ANGLE_BINS), -1)


class Angles(Categories):
    """Degrees, in fixed bins around the circle. The mean is a direction, so that 170 and -170 give 180."""

    def __init__(self) -> None:
        super().__init__()
        self._sums = np.zeros((2, 1))

    def add(self, values: np.ndarray, weights: np.ndarray) -> None:
        self._merge(list(range(len(ANGLE_BINS))), sums_by_code(weights, _angle_codes(values), len(ANGLE_BINS)))
        radians = np.radians(values, dtype=np.float32)  # Whose sines are several times quicker.
        self._sums = self._sums + np.where(np.isfinite(radians), [np.sin(radians), np.cos(radians)], 0.0) @ weights

    def columns(self) -> dict[Any, np.ndarray]:
        return dict(zip(ANGLE_BINS, self._totals.values(), strict=True))

    def mean(self) -> np.ndarray:
        return np.where(self._sums.any(axis=0), np.degrees(np.arctan2(*self._sums)), np.nan)


def annotations_of(record: Record, length: int) -> dict[str, np.ndarray]:
    """All that the record has one of for each position, or one of for all. Coordinates and the like are left out."""
    found = {LABELS: label_array(record.labels, length)} if record.labels else {}
    for source in (record.tracks, record.annotations):
        for name in source:
            given: Any = source[name]
            values = label_array(given, length) if isinstance(given, str) else np.asarray(given)
            if name != "values" or source is record.annotations:
                found[name] = values[:, 0] if values.shape[1:] == (1,) else values
    return {name: values for name, values in found.items() if values.ndim < 2}


def _packed(group: Weighed) -> dict[str, list[tuple[slice, np.ndarray]]]:
    """Each annotation's values, with the batch's positions that they belong to."""
    batch, bounds = group.batch, group.batch.bounds
    parts: dict[str, list[tuple[slice, np.ndarray]]] = {}
    for at, record in enumerate(group.records):
        part = slice(bounds[at], bounds[at + 1])
        length = part.stop - part.start if batch.places is None else len(batch.texts[at])
        for name, values in annotations_of(record, length).items():
            if values.ndim == 0:
                values = np.full(length, values)
            if len(values) != length:
                raise InputError(f"{record.id} has {length:,} positions but {len(values):,} values of {name}.")
            parts.setdefault(name, []).append((part, values if batch.places is None else values[batch.places[part]]))
    return parts


def _joined(parts: list[tuple[slice, np.ndarray]], length: int) -> tuple[np.ndarray, type[Categories]]:
    """One value for each position, which is missing where its record has none, and the tally that suits them."""
    values = np.concatenate([own for _, own in parts])
    if values.dtype.kind in "SMm":
        values = values.astype(str)
    kind = pd.api.types.infer_dtype(values)
    tally: type[Categories] = Categories
    if kind in ("boolean", "integer", "floating", "mixed-integer-float", "empty"):
        values, tally = values.astype(np.float64, copy=False), Flags if kind == "boolean" else Numbers
    if len(values) == length:
        return values, tally
    whole = np.full(length, "" if tally is Categories else np.nan, values.dtype)
    whole[np.concatenate([np.arange(part.start, part.stop) for part, _ in parts])] = values
    return whole, tally


class Annotations:
    """A tally for each annotation that the records have, and the joint counts of their subject's pair of angles."""

    def __init__(self, model: HMM) -> None:
        self.tallies: dict[str, Categories] = {}
        self.angles: tuple[str, ...] = SUBJECTS.ask("angle_pair", model) or ()
        self.angle_counts: np.ndarray | None = None

    def _add_angles(self, first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> None:
        across, up, count = _angle_codes(first), _angle_codes(second), len(ANGLE_BINS)
        totals = sums_by_code(weights, np.where((across < 0) | (up < 0), -1, up * count + across), count**2)
        self.angle_counts = totals if self.angle_counts is None else self.angle_counts + totals

    def jobs(self, group: Weighed) -> Iterator[Callable[[], None]]:
        """The work of adding a group, in parts that can run side by side."""
        angles = {}
        for name, parts in _packed(group).items():
            values, kind = _joined(parts, len(group.weights))
            if kind is Numbers and np.isnan(values).all():
                continue
            if name in self.angles and kind is Numbers:
                angles[name], kind = values, Angles
            if type(self.tallies.setdefault(name, kind())) is not kind:
                raise InputError(f"The annotation {name} has numbers for some sequences and other values for others.")
            yield partial(self.tallies[name].add, values, group.weights)
        if len(angles) == 2:
            yield partial(self._add_angles, angles[self.angles[0]], angles[self.angles[1]], group.weights)

    def note_omissions(self) -> None:
        for name, tally in self.tallies.items():
            if tally.has_too_many:
                note(f"The annotation {name} is left out, because it has more than {_MOST_VALUES:,} different values.")
