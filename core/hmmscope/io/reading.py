"""Choosing the reader for a file by its contents."""

from collections.abc import Iterator

from hmmscope.data.records import Record
from hmmscope.data.source import Source
from hmmscope.errors import InputError
from hmmscope.io import sequences
from hmmscope.plugins import module_named, module_names
from hmmscope.protein import formats


def read_records(source: Source) -> Iterator[Record]:
    readers = (module_named(formats, name, "format") for name in module_names(formats))
    reader = next((each for each in readers if each.recognises(source)), sequences)
    found = False
    for record in reader.read(source):
        found = True
        yield record
    if not found:
        raise InputError(f"{source.name} holds no sequences.")
