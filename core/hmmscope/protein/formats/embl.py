"""EMBL nucleotide entries. Their features are not read."""

import re
from collections.abc import Iterator
from functools import partial

from hmmscope.data.records import Record
from hmmscope.data.source import Source
from hmmscope.protein.formats import _flat_files as flat_files

TITLE = "EMBL entries"

_ID_LINE = flat_files.first_line(r"ID (?P<name>[^\s;]+);? (?:\S+ )*?(?P<length>\d{1,12}) (?P<unit>BP)\b")

recognises = partial(flat_files.starts_with, start=_ID_LINE)


def _record(entry: flat_files.FlatEntry) -> Record:
    version = re.search(r";\s+SV\s+(\d+);", entry.lines[0])
    name = entry.start["name"] + (f".{version[1]}" if version else "")
    words = (word for parts in map(str.split, entry.lines) if parts[:1] == ["DE"] for word in parts[1:])
    return Record(name, flat_files.sequence_after("SQ", entry), description=" ".join(words).removesuffix("."))


def read(source: Source) -> Iterator[Record]:
    example = "ID   X56734; SV 1; linear; mRNA; STD; PLN; 1859 BP."
    return flat_files.parsed_entries(source, _ID_LINE, _record, TITLE, example)
