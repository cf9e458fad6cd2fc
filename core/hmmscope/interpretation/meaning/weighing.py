"""Records a group at a time, with each position's posteriors held to its label where it has one."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hmmscope.data.records import Record, in_groups
from hmmscope.errors import InputError, counted, note
from hmmscope.inference import engine
from hmmscope.inference.batch import Batch
from hmmscope.inference.encoding import encode
from hmmscope.inference.labels import class_mask, packed_classes
from hmmscope.model.hmm import HMM

_CELLS, _MOST_POSITIONS = 1_000_000, 200_000  # In a group: enough to fill the threads, and 8 MB of posteriors.


class Weighed(NamedTuple):
    """A group of records. The arrays have a row for each of the batch's positions."""

    records: list[Record]
    batch: Batch
    weights: np.ndarray  # (positions, states) posteriors.
    classes: np.ndarray  # Indices into `model.classes`, or -1 where unknown.
    symbols: np.ndarray | None  # Indices into the alphabet's `codes`, if the model reads symbols.

    @property
    def offsets(self) -> np.ndarray:
        return np.array(self.batch.offsets)


class _Weigher:
    def __init__(self, model: HMM, use_labels: bool) -> None:
        self._model, self._use_labels, self._has_held = model, use_labels, False
        self.freed = 0

    def _classes(self, records: list[Record], batch: Batch) -> np.ndarray:
        """The first labels settle whether they are the model's classes or only an annotation."""
        if self._use_labels and any(record.labels for record in records):
            try:
                classes = packed_classes(self._model, records, batch)
            except InputError as error:
                if self._has_held:
                    raise
                self._use_labels = False
                note(f"{error} So the labels count only as an annotation.")
            else:
                self._has_held = True
                return classes
        return np.full(batch.offsets[-1], -1, np.int32)

    def _posteriors(self, batch: Batch, classes: np.ndarray) -> np.ndarray:
        model = self._model
        if classes.max() < 0:
            return engine.posteriors(model, batch)[0]
        held = batch.masked(class_mask(model, classes))
        try:
            return engine.posteriors(model, held)[0]
        except InputError:
            has_no_path = np.isneginf(engine.log_likelihoods(model, held))
        self.freed += int(has_no_path.sum())
        allowed = np.where(np.repeat(has_no_path, np.diff(batch.bounds)), -1, classes)
        return engine.posteriors(model, batch.masked(class_mask(model, allowed)))[0]

    def weigh(self, records: list[Record]) -> Weighed:
        batch, alphabet = encode(self._model, records), self._model.alphabet
        classes = self._classes(records, batch)
        symbols = None
        if alphabet is not None:  # A family that knows a symbol's context has several values for each position.
            symbols = batch.values if batch.values.ndim == 1 else alphabet.encode(list(batch.texts))[0]
        return Weighed(records, batch, self._posteriors(batch, classes), classes, symbols)


def weighed_groups(model: HMM, records: Iterable[Record], use_labels: bool) -> Iterator[Weighed]:
    weigher = _Weigher(model, use_labels)
    yield from map(weigher.weigh, in_groups(records, min(_CELLS // len(model.states), _MOST_POSITIONS)))
    if weigher.freed:
        note(f"No path follows the labels of {counted(weigher.freed, 'sequence')}, so their states were left free.")
