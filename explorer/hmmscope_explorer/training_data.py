"""What the Train page trains on, and the size of model that it suggests."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import hmmscope as hs
from hmmscope.api.files import in_memory
from hmmscope.errors import InputError
from hmmscope.io.reading import read_records
from hmmscope.training.search import Size

MOST_SYMBOLS = 5_000_000
_MOST_RECORDS = 50_000
_DRAWN, _DRAWN_LENGTH = 300, 200
_SUGGESTED_STATES = 4  # At most, for a class: few enough for the graph to be read as it changes.


class TrainingData(NamedTuple):
    records: Sequence[hs.Record]
    classes: tuple[str, ...]  # Empty where there are no labels.

    @classmethod
    def of(cls, records: Sequence[hs.Record]) -> "TrainingData":
        if len(records) > _MOST_RECORDS or sum(len(each.sequence) for each in records) > MOST_SYMBOLS:
            raise InputError(
                f"This page trains on up to {_MOST_RECORDS:,} sequences and {MOST_SYMBOLS:,} symbols. "
                "Use hmmscope train for more."
            )
        if not records:
            raise InputError("There are no sequences to train on.")
        is_labelled = any(each.labels and each.labels.strip("?") for each in records)
        return cls(records, hs.initial_model(records).classes if is_labelled else ())

    @classmethod
    def parse(cls, content: bytes, name: str) -> "TrainingData":
        """Read without the current model, which may be of quite another kind."""
        return cls.of(list(islice(read_records(in_memory(content, name)), _MOST_RECORDS + 1)))

    @classmethod
    def drawn_from(cls, model: hs.HMM, seed: int) -> "TrainingData":
        """Labelled samples. Refused where they are not plain sequences, or cannot be that long."""
        if model.alphabet is not None and model.encoder.kind == "letters":
            try:
                return cls.of(hs.sample(model, n=_DRAWN, length=_DRAWN_LENGTH, seed=seed))
            except InputError:
                pass
        raise InputError(f"Samples of {model.name} cannot be trained on here. Choose other data.")

    def suggested_size(self, model: hs.HMM) -> Size:
        """The model's own size, cut down."""
        if not self.classes:
            return min(len(model.states), 2 * _SUGGESTED_STATES)
        return {label: min(model.printed_labels.count(label) or 1, _SUGGESTED_STATES) for label in self.classes}
