"""A record's numbers as one model reads them: its columns by name, or spelt out as symbols."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hmmscope.data.alphabet import Alphabet
from hmmscope.data.cells import plain_name
from hmmscope.data.numbers import row_values
from hmmscope.data.records import MISSING_WORD, Record
from hmmscope.errors import InputError, counted, listing
from hmmscope.numeric import format_values


def default_features(count: int) -> tuple[str, ...]:
    """What columns are called that were given no names."""
    return tuple(f"x{number + 1}" for number in range(count))


def features_of(record: Record) -> tuple[str, ...]:
    """What a model that is trained on this record's numbers calls them."""
    return record.features or default_features(values_of(record).shape[1])


def columns_for(features: Sequence[str], names: Sequence[str], count: int, owner: str) -> list[int] | slice:
    """Which of `count` columns hold a model's `features`: by name if both sides have names, or else all in order."""
    if tuple(names) == tuple(features):
        return slice(None)
    for spell in (str, plain_name):
        own, wanted = list(map(spell, names)), list(map(spell, features))
        if len(set(wanted)) == len(wanted) and set(wanted) <= set(own):
            return list(map(own.index, wanted))
    if count == len(features) and (not names or tuple(features) == default_features(count)):
        return slice(None)
    if names:
        raise InputError(
            f"{owner} has the columns {listing(names)}, and the model reads {listing(features)}. "
            "Give its columns those names, or list those to use, in the model's order, with --columns."
        )
    raise InputError(f"This model reads {counted(len(features), 'number')} at each position, but {owner} has {count}.")


def values_of(record: Record, features: Sequence[str] = ()) -> np.ndarray:
    """The record's (positions, features) numbers. Without `features`, they are all that it has."""
    if (values := record.values) is None:
        try:
            return row_values(record.sequence, len(features) or None)
        except InputError as error:
            raise InputError(f"{record.id} {error}") from None
    if not len(values):
        raise InputError(f"{record.id} is empty.")
    values = np.asarray(values, np.float64).reshape(len(values), -1)
    return values[:, columns_for(features, record.features, values.shape[1], record.id)] if features else values


def with_symbols(record: Record, alphabet: Alphabet | None = None) -> Record:
    """The record with its numbers spelt out, for a model that takes them as symbols."""
    if record.values is None:
        return record
    if record.values.shape[1] != 1:
        raise InputError(
            f"{record.id} has {record.values.shape[1]} numbers at each position, but this model reads one symbol."
        )
    if record.sequence and not (alphabet and (alphabet.has_words or alphabet.kind != "text")):
        return record
    words = format_values(record.values)
    strange = (
        next((word for word in words if word != MISSING_WORD and word not in alphabet), None) if alphabet else None
    )
    if alphabet and strange and not alphabet.has_words:  # Its digits would be taken one by one, or dropped.
        raise InputError(
            f"{record.id} has the number {strange}, but this model reads the symbols {listing(alphabet.symbols, 24)}."
        )
    return replace(record, sequence=" ".join(words))
