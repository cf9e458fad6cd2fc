"""Recording on a model's card what its training data looked like, and finding examples for it."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from hmmscope.analysis.segments import find_segments, length_counts
from hmmscope.api.encoding import Sequences, encode, encoder_hook, listed, packed_classes
from hmmscope.api.files import ASSETS, read
from hmmscope.api.loops import loop_tables
from hmmscope.api.sampling import sample
from hmmscope.errors import InputError
from hmmscope.model.card import SegmentLengths, fingerprints
from hmmscope.model.hmm import HMM
from hmmscope.protein.labels import STRUCTURE_NAMES
from hmmscope.records import Record

_STRUCTURES = ("1ubi.pdb", "2hhb.pdb", "1a8o.cif", "1gbt.cif", "3enl.pdb")


class Composition(NamedTuple):
    """What a set of sequences is made of."""

    symbols: np.ndarray  # The share of each column of the model's emission table; empty if sequences have none.
    segment_lengths: np.ndarray  # (classes, lengths from 1) numbers of runs; the last length includes longer ones.
    content: np.ndarray  # Each class's share of the labelled positions.


def composition(model: HMM, sequences: Sequences, use_labels: bool = True) -> Composition:
    """Symbol frequencies, segment lengths and class content."""
    items = listed(sequences)
    batch = encode(model, items)
    display = model.emissions.display()
    symbols = np.empty(0)
    if display.is_distribution and batch.texts:
        text = " ".join(batch.texts)
        words = text.split() if model.alphabet and model.alphabet.has_words else None
        symbols = np.array([(words or text).count(column) for column in display.columns], float)
    classes = packed_classes(model, items if use_labels else [None] * len(items), batch)
    content = np.bincount(classes + 1, minlength=len(model.classes) + 1)[1:]
    lengths = length_counts(find_segments(classes, batch.offsets), len(model.classes))
    return Composition(symbols / max(symbols.sum(), 1), lengths, content / max(content.sum(), 1))


def with_training_card(model: HMM, records: Sequence[Record], use_labels: bool = True) -> HMM:
    """The model, with a card that holds the records' composition, segment lengths, loop tables and fingerprints."""
    found = composition(model, records, use_labels)
    lengths = zip(model.classes, found.segment_lengths.tolist(), strict=True)
    size = sum(len(model.alphabet.split(each.sequence) if model.alphabet else each.sequence) for each in records)
    card = model.card.updated(
        trained_on=f"{len(records):,} sequences, {size:,} {model.alphabet.unit if model.alphabet else 'position'}s",
        background=found.symbols.tolist(),
        segment_lengths=[SegmentLengths(label=label, counts=counts) for label, counts in lengths if any(counts)],
        tables=loop_tables(model, records) if use_labels else (),
        fingerprints=fingerprints(record.sequence for record in records),
    )
    return model.with_(card=card)


@cache
def _example_proteins() -> tuple[Record, ...]:
    return tuple(read(ASSETS / "examples" / "proteins.3line"))


@cache
def _example_structures() -> tuple[Record, ...]:
    return tuple(record for name in _STRUCTURES for record in read(ASSETS / "examples" / f"{name}.gz"))


def example_structures() -> list[Record]:
    """The chains of the bundled structures, with their coordinates.

    >>> example_structures()[0].tracks["ca"].shape
    (76, 3)
    """
    return list(_example_structures())


def needs_structure(model: HMM) -> bool:
    """Whether a sequence alone is not enough for this model."""
    asks = encoder_hook(model, "needs_structure")
    return bool(model.encoder.settings.get("tracks") or (asks and asks(model)))


def _examples(model: HMM) -> tuple[Record, ...]:
    if model.card.examples:
        return tuple(Record(each.id, each.sequence, each.labels) for each in model.card.examples)
    if needs_structure(model):
        return _example_structures()
    if model.alphabet is not None and model.alphabet.kind == "protein":
        if set("HEC") <= set(model.classes) <= STRUCTURE_NAMES.keys():
            return _example_proteins()
        return tuple(Record(each.id, each.sequence, None, each.description) for each in _example_proteins())
    for length in (120, 30, 8, 3, 2, 1):  # A model with required end states may have short paths only.
        try:
            drawn = sample(model, n=12, length=length)
        except InputError:
            continue
        return tuple(
            Record(each.id, each.sequence, each.labels, "drawn from the model", tracks=each.tracks) for each in drawn
        )
    return ()


def examples(model: HMM) -> list[Record]:
    """Sequences to try a model on: its card's, the bundled proteins or structures, or failing those its own samples."""
    return list(model.derived(_examples))
