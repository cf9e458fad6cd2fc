"""A visitor's data, as it came. Every upload or paste of sequences is read here, and nowhere else."""

import io
import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import hmmscope as hs
from hmmscope.api.encoding import encode, is_usable
from hmmscope.api.files import LARGEST_UNPACKED, in_memory
from hmmscope.data.reading import read_records
from hmmscope.data.source import unpacked
from hmmscope.errors import InputError, note, notes_to
from hmmscope_explorer.shell.limits import MOST_RECORDS

Records = tuple[hs.Record, ...]
_RECORDS_TRIED = 50


class _Reading(NamedTuple):
    model: hs.HMM | None
    records: Records
    notes: list[str]
    refusal: str


@dataclass(frozen=True, eq=False)
class Data:
    """Sequences for any page.

    Attributes:
        name: The file's name.
        content: Its bytes or, for samples and a notebook's sequences, the records themselves.
        options: How the visitor wants it read.
    """

    name: str
    content: bytes | Records
    options: Mapping[str, Any] = field(default_factory=dict)
    # The latest reading with a model, and the one without. Each may be large, so no more are kept.
    _readings: dict[bool, _Reading] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, content: bytes | str, name: str) -> "Data":
        return cls(name, content.encode(errors="replace") if isinstance(content, str) else content)

    def size(self) -> int:
        """Bytes, once unpacked."""
        if isinstance(self.content, bytes):
            return sum(map(len, unpacked(io.BytesIO(self.content), self.name, LARGEST_UNPACKED)))
        return len(pickle.dumps(self.content))

    def is_same(self, other: "Data") -> bool:
        if (self.name, self.options, self.content) != (other.name, other.options, other.content):
            return False
        # Records are equal whatever their tracks hold.
        return isinstance(self.content, bytes) or pickle.dumps(self.content) == pickle.dumps(other.content)

    def records(self, model: hs.HMM | None = None) -> Records:
        """What `hs.parse` gives for this model or for none, with the same notes and refusals each time."""
        if not isinstance(self.content, bytes):
            return self.content
        reading = self._readings.get(model is None)
        if reading is None or reading.model is not model:
            reading = self._readings[model is None] = self._read(self.content, model)
        if reading.refusal:
            raise InputError(reading.refusal)
        for text in reading.notes:
            note(text)
        return reading.records

    def _read(self, content: bytes, model: hs.HMM | None) -> _Reading:
        notes: list[str] = []
        try:
            with notes_to(notes.append):
                records = tuple(islice(read_records(in_memory(content, self.name, model)), MOST_RECORDS + 1))
            if len(records) > MOST_RECORDS:
                raise InputError(f"{self.name} has more than {MOST_RECORDS:,} sequences. Use the command line for it.")
        except InputError as error:
            return _Reading(model, (), [], str(error))
        return _Reading(model, records, notes, "")

    def is_readable(self) -> bool:
        """Whether it holds records, whatever the model."""
        try:
            return bool(self.records())
        except InputError:
            return False


def first_usable(model: hs.HMM, records: Records) -> int:
    """The index of the first record that the model can read. If there is none near the top, the refusal says why."""
    for index, record in enumerate(records[:_RECORDS_TRIED]):
        if is_usable(model, record):
            return index
    encode(model, records[:1])
    raise InputError("There are no sequences.")
