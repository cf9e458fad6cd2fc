"""Holding some records out of training, and scoring a model on them."""

from collections.abc import Sequence

import numpy as np

from hmmscope.data.records import Record
from hmmscope.errors import InputError
from hmmscope.inference.decoding import decode
from hmmscope.inference.encoding import true_classes
from hmmscope.model.hmm import HMM


def fold_numbers(records: Sequence[Record], folds: int, seed: int) -> list[int]:
    """A random fold for each record. Copies of a sequence share one, so that none is scored after being trained on."""
    distinct = list(dict.fromkeys(record.content for record in records))
    if len(distinct) < folds:
        raise InputError(f"{folds} folds need as many different sequences, but there are {len(distinct)}.")
    fold_of = dict(
        zip(distinct, (np.random.default_rng(seed).permutation(len(distinct)) % folds).tolist(), strict=True)
    )
    return [fold_of[record.content] for record in records]


def split(records: Sequence[Record], folds: int, fold: int, seed: int) -> tuple[list[Record], list[Record]]:
    """The records outside one fold, and those in it."""
    numbered = list(zip(fold_numbers(records, folds, seed), records, strict=True))
    return [each for own, each in numbered if own != fold], [each for own, each in numbered if own == fold]


def labels_right(model: HMM, records: Sequence[Record]) -> tuple[int, int]:
    """How many known labels the model predicts, and how many there are."""
    truth = np.concatenate(true_classes(model, records))
    predicted = np.concatenate([each.classes for each in decode(model, records, note_forbidden=False)])
    return int((truth == predicted)[truth >= 0].sum()), int((truth >= 0).sum())
