"""From what a user hands over to the packed arrays that a model reads."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hmmscope.errors import LONGEST_SEQUENCE, InputError
from hmmscope.inference.batch import Batch, Mask
from hmmscope.model.hmm import HMM
from hmmscope.plugins import module_named
from hmmscope.protein import encoders
from hmmscope.protein.labels import translation
from hmmscope.records import UNKNOWN, Record, split_labels

Sequences = Iterable[str | Record | np.ndarray | Sequence[str]] | str | Record


def listed(sequences: Sequences) -> list[Any]:
    """A lone string or record is one sequence, not many."""
    if type(sequences) is list:
        return sequences
    if isinstance(sequences, str | Record):
        return [sequences]
    if not isinstance(sequences, Iterable):
        raise InputError(f"Sequences must be a list of strings or records, not {type(sequences).__name__}.")
    return list(sequences)


def as_records(sequences: Sequences) -> list[Record]:
    def as_record(number: int, item: Any) -> Record:
        if isinstance(item, Record):
            return item
        if isinstance(item, list | tuple | np.ndarray) and all(isinstance(symbol, str) for symbol in item):
            item = " ".join(item)
        if not isinstance(item, str):
            raise InputError(f"sequence {number} must be text or a record, not {type(item).__name__}.")
        return Record(f"sequence {number}", item)

    return [as_record(number, item) for number, item in enumerate(listed(sequences), 1)]


def _parsed(text: str, size: int) -> Any:
    """Numbers as text: a space between positions and a comma between features. Anything else is left to be refused."""
    rows = [row.strip(",").split(",") for row in text.split()]
    if size > 1 and len(rows) % size == 0 and all(len(row) == 1 for row in rows):  # Spaces between features too.
        return np.reshape(rows, (-1, size))
    return rows


def _numbers(items: list[Any]) -> Batch:
    arrays: list[np.ndarray] = []
    for number, item in enumerate(items, 1):
        try:
            array = np.asarray(item, np.float64)
        except (TypeError, ValueError):
            raise InputError(f"This model reads numbers, but sequence {number} is not an array of them.") from None
        array = array[:, None] if array.ndim == 1 else array
        if array.ndim != 2 or not array.size or (arrays and array.shape[1] != arrays[0].shape[1]):
            raise InputError(
                f"sequence {number} must have the shape (length, features) of the rest, not {array.shape}."
            )
        if not np.isfinite(array).all():
            position = np.flatnonzero(~np.isfinite(array).all(axis=1))[0] + 1
            raise InputError(f"sequence {number} has a missing or infinite value at position {position}.")
        arrays.append(array)
    return Batch(np.concatenate(arrays), np.cumsum([0, *map(len, arrays)]).tolist())


def encoder_hook(model: HMM, name: str) -> Callable[..., Any] | None:
    """A function that the model's encoder may offer: `needs_structure(model)`, or `labels_for(model, labels)`."""
    kind = model.encoder.kind
    return None if kind == "letters" else getattr(module_named(encoders, kind, "encoder"), name, None)


def _observations(model: HMM, items: list[Any]) -> Batch:
    alphabet, kind = model.emissions.alphabet, model.encoder.kind
    if kind == "letters" and alphabet is not None and set(map(type, items)) == {str}:
        return Batch(*alphabet.encode(items))
    if alphabet is None and all(isinstance(item, Record) and "values" in item.tracks for item in items):
        return replace(_numbers([item.tracks["values"] for item in items]), ids=[item.id for item in items])
    if alphabet is None and (kind == "letters" or not isinstance(items[0], Record | str)):
        ids = [item.id for item in items] if all(isinstance(item, Record) for item in items) else []
        size = len(model.emissions.display().columns)
        texts = [item.sequence if isinstance(item, Record) else item for item in items]
        return replace(_numbers([_parsed(each, size) if isinstance(each, str) else each for each in texts]), ids=ids)
    records = as_records(items)
    if kind != "letters" or alphabet is None:
        batch = module_named(encoders, kind, "encoder").encode(model, records)
    else:
        batch = Batch.of_letters(alphabet, records)
    if any(record.numbering for record in records):
        batch.numberings = [record.numbering for record in records]
    return batch


def encode(model: HMM, sequences: Sequences, use_labels: bool = False) -> Batch:
    """Check and pack sequences. With `use_labels`, each position is held to the states that its label allows."""
    if not isinstance(model, HMM):
        raise InputError(f"The model must be an HMM, not {type(model).__name__}. Get one with hmmscope.load.")
    items = listed(sequences)
    if not items:
        return Batch(np.empty(0, np.int32), [0])
    batch = _observations(model, items)
    if batch.offsets[-1] > LONGEST_SEQUENCE and (lengths := np.diff(batch.bounds)).max() > LONGEST_SEQUENCE:
        name = batch.name(int(lengths.argmax()))
        raise InputError(f"{name} has {lengths.max():,} symbols, and the limit is {LONGEST_SEQUENCE:,}.")
    batch.values = model.emissions.prepare(batch.values, batch.offsets)
    if use_labels and any(getattr(item, "labels", None) for item in items):
        batch.mask = class_mask(model, packed_classes(model, items, batch))
    return batch


def class_mask(model: HMM, classes: np.ndarray) -> Mask:
    """Hold each position to its class, or leave it free where the class is -1."""
    return Mask(np.vstack([np.ones(len(model.states)), model.membership]), (classes + 1).astype(np.int32))


def packed_classes(model: HMM, items: Sequence[Any], batch: Batch, mapping: str = "EHL") -> np.ndarray:
    """The true class at each of the batch's positions, as an index into `model.classes`, or -1 where unknown."""
    texts = [getattr(item, "labels", None) for item in items]
    if labels_for := encoder_hook(model, "labels_for"):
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
    meaning = translation(set(present.values()), model.classes, mapping)
    lookup = np.full(max(present) + 1, -1, np.int32)
    for code, label in present.items():
        lookup[code] = -1 if meaning[label] == UNKNOWN else model.classes.index(meaning[label])
    if batch.places is not None:
        codes = codes[batch.places + np.repeat(np.cumsum([0, *lengths[:-1]]), np.diff(bounds))]
    return lookup[codes]


def true_classes(model: HMM, records: Sequences, mapping: str = "EHL") -> list[np.ndarray]:
    """Each record's labels as indices into `model.classes`, with -1 where unknown. `mapping` is EHL or CK."""
    items = listed(records)
    batch = encode(model, items)
    return batch.split(packed_classes(model, items, batch, mapping)) if items else []
