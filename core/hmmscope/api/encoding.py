"""From what a user hands over to the packed arrays that a model reads."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from hmmscope import numeric
from hmmscope.api.labels import class_mask, packed_classes
from hmmscope.data.records import Record
from hmmscope.errors import LONGEST_SEQUENCE, InputError
from hmmscope.inference.batch import Batch
from hmmscope.model.hmm import HMM
from hmmscope.plugins import module_named
from hmmscope.protein import encoders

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
        elif isinstance(item, list | tuple | np.ndarray):
            return Record(name := f"sequence {number}", "", tracks={"values": _values(item, name, None)})
        if not isinstance(item, str):
            raise InputError(f"sequence {number} must be text or a record, not {type(item).__name__}.")
        return Record(f"sequence {number}", item)

    return [as_record(number, item) for number, item in enumerate(listed(sequences), 1)]


def _values(item: Any, name: str, size: int | None) -> np.ndarray:
    if isinstance(item, Record):
        item = item.tracks.get("values", item.sequence)
    try:
        array = numeric.parsed(item, size, name) if isinstance(item, str) else np.asarray(item, np.float64)
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(f"This model reads numbers, but {name} is not an array of them.") from None
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2 or not array.size:
        raise InputError(f"{name} must have the shape (length, features), not {array.shape}.")
    if size not in (None, array.shape[1]):
        raise InputError(f"This model reads {size} numbers at each position, but {name} has {array.shape[1]}.")
    if not np.isfinite(array).all():
        position = np.flatnonzero(~np.isfinite(array).all(axis=1))[0] + 1
        raise InputError(f"{name} has a missing or infinite value at position {position}.")
    return array


def number_batch(items: Sequence[Any], size: int | None = None) -> Batch:
    """Arrays, or text and records that hold numbers. Without a `size`, all must be as wide as the first."""
    ids = [getattr(item, "id", f"sequence {number}") for number, item in enumerate(items, 1)]
    size = size or _values(items[0], ids[0], None).shape[1]
    arrays = [_values(item, name, size) for item, name in zip(items, ids, strict=True)]
    return Batch(np.concatenate(arrays), np.cumsum([0, *map(len, arrays)]).tolist(), ids=ids)


def _holds_numbers(item: Any) -> bool:
    return "values" in item.tracks if isinstance(item, Record) else not isinstance(item, str)


def _observations(model: HMM, items: list[Any]) -> Batch:
    alphabet, kind = model.emissions.alphabet, model.encoder.kind
    if kind == "letters" and alphabet is not None and set(map(type, items)) == {str}:
        return Batch(*alphabet.encode(items))
    if alphabet is None and (kind == "letters" or all(map(_holds_numbers, items))):
        return number_batch(items, len(model.emissions.display().columns))
    records = as_records(items)
    if numbers := next((each for each in records if not each.sequence and "values" in each.tracks), None):
        raise InputError(f"{numbers.id} must be text or a record of text: this model does not read plain numbers.")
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


def is_usable(model: HMM, record: Record) -> bool:
    """Whether the model can read the record. It may still find it impossible."""
    try:
        encode(model, [record])
    except InputError:
        return False
    return True


def true_classes(model: HMM, records: Sequences, mapping: str = "EHL") -> list[np.ndarray]:
    """Each record's labels as indices into `model.classes`, with -1 where unknown. `mapping` is EHL or CK."""
    items = listed(records)
    batch = encode(model, items)
    return batch.split(packed_classes(model, items, batch, mapping)) if items else []
