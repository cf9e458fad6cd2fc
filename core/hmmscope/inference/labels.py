"""From a record's own labels to a model's classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hmmscope.data.records import UNKNOWN, join_symbols, split_labels
from hmmscope.errors import InputError, listing
from hmmscope.inference.batch import Batch, Mask
from hmmscope.model.hmm import HMM
from hmmscope.registry import LABEL_DIALECTS


def class_mask(model: HMM, classes: np.ndarray) -> Mask:
    """Hold each position to its class, or leave it free where the class is -1."""
    return Mask(np.vstack([np.ones(len(model.states)), model.membership]), (classes + 1).astype(np.int32))


def label_text(model: HMM, classes: np.ndarray) -> str:
    """One record's classes in the model's own letters, with `?` for -1."""
    return join_symbols((UNKNOWN, *model.classes), classes + 1, [0, len(classes)])[0]


def _meanings(model: HMM, labels: set[str], mapping: str | None) -> dict[str, str]:
    """Each label's class, or unknown. Where no dialect translates a label, it must be a class as it stands."""
    table = LABEL_DIALECTS.ask("translation", model, labels, mapping) or {}
    meanings = {label: table.get(label, label) for label in (*sorted(labels), UNKNOWN)}
    if foreign := [label for label, meaning in meanings.items() if meaning not in (*model.classes, UNKNOWN)]:
        raise InputError(
            f"The labels include {listing(foreign)}, but the model's classes are {listing(model.classes)}."
        )
    return meanings


def packed_classes(model: HMM, items: Sequence[Any], batch: Batch, mapping: str | None = None) -> np.ndarray:
    """The true class at each of the batch's positions, as an index into `model.classes`, or -1 where unknown."""
    texts = [getattr(item, "labels", None) for item in items]
    if labels_for := model.encoder.hook("labels_for"):
        texts = [text and labels_for(model, text) for text in texts]
    are_words = any(len(label) > 1 for label in model.classes) or any(" " in text for text in texts if text)
    labels = [
        text and ([text] if text in model.classes else split_labels(text)) if are_words else text for text in texts
    ]
    bounds = batch.bounds
    lengths = np.diff(bounds).tolist() if batch.places is None else list(map(len, batch.texts))
    for record, (own, length) in enumerate(zip(labels, lengths, strict=True)):
        if own is not None and len(own) != length:
            raise InputError(f"{batch.name(record)} has {length:,} symbols but {len(own):,} labels.")
    filled = [UNKNOWN * length if own is None else own for own, length in zip(labels, lengths, strict=True)]
    if are_words:
        used, codes = np.unique([label for own in filled for label in own], return_inverse=True)
        present = dict(enumerate(used.tolist()))
    else:
        codes = np.frombuffer("".join(filled).encode("utf-32-le", "replace"), np.int32)  # type: ignore[arg-type]
        present = {code: chr(code) for code in np.flatnonzero(np.bincount(codes)).tolist()}
    meaning = _meanings(model, set(present.values()) - {UNKNOWN}, mapping)
    lookup = np.full(max(present) + 1, -1, np.int32)
    for code, label in present.items():
        lookup[code] = -1 if meaning[label] == UNKNOWN else model.classes.index(meaning[label])
    if batch.places is not None:
        codes = codes[batch.places + np.repeat(np.cumsum([0, *lengths[:-1]]), np.diff(bounds))]
    return lookup[codes]
