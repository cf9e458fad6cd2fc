"""Cross-validation: cutting records into folds, and training a model's architecture afresh without one."""

import re
from collections.abc import Sequence

from hmmscope.data.records import Record
from hmmscope.errors import InputError, check_range
from hmmscope.inference.encoding import encode
from hmmscope.inference.sampling import generator
from hmmscope.model.card import Card
from hmmscope.model.hmm import HMM
from hmmscope.registry import ARCHITECTURES
from hmmscope.training import em
from hmmscope.training.held_out import fold_numbers

_FOLD = re.compile(r"(?:^|\s)fold=(\S+)")
_MOST_FOLDS = 100


def folds_of(records: Sequence[Record], count: int = 5, seed: int = 0) -> list[list[int]]:
    """The indices of the records in each fold: as `fold=` in their headers says, or else `count` random folds."""
    marks = [_FOLD.search(record.description) for record in records]
    names: Sequence[object] = [mark[1] for mark in marks if mark]
    if not names:
        check_range("The number of folds", count, 2, _MOST_FOLDS)
        names = fold_numbers(records, count, seed)
    elif len(names) < len(records):
        raise InputError(f"{records[marks.index(None)].id} has no fold= in its header, though other records do.")
    check_range("The number of different fold= values", len(set(names)), 2, _MOST_FOLDS)
    return [[index for index, own in enumerate(names) if own == name] for name in dict.fromkeys(names)]


def retrained(model: HMM, records: Sequence[Record], seed: int = 0) -> HMM:
    """A model of the same design that knows only these records.

    Unless an architecture knows the model for its own, the states, zeros and ties are kept, every probability is
    forgotten, and EM starts again.
    """
    for _, architecture in ARCHITECTURES.items():
        if result := architecture.retrained(model, records, seed):
            return result
    batch = encode(model, records, use_labels=True)
    start, steps = model.start > 0, model.transitions > 0
    blank = model.with_(
        start=start / start.sum(),
        transitions=steps / steps.sum(axis=1, keepdims=True),
        emissions=model.emissions.randomised(batch.values, generator(seed)),
        card=Card(),
    )
    return em.scouted_fit(blank, batch, em.Settings(seed=seed)).model
