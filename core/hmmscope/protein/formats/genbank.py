"""NCBI's GenPept and GenBank records, named as in NCBI's own FASTA. Their features are not read."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import dropwhile, takewhile

from hmmscope.data.records import Record
from hmmscope.data.source import Source
from hmmscope.protein.formats import _flat_files as flat_files

TITLE = "GenBank or GenPept entries"

_LOCUS = flat_files.first_line(r"LOCUS (?P<name>\S+) (?:\S+ )*?(?P<length>\d{1,12}) (?P<unit>aa|bp)\b")
_KEYWORD = re.compile(r"(?:ACCESSION|VERSION|DBLINK|DBSOURCE|KEYWORDS|SOURCE|REFERENCE|COMMENT|FEATURES|ORIGIN)\b")

recognises = partial(flat_files.starts_with, start=_LOCUS)


def _field(keyword: str, lines: list[str]) -> list[str]:
    """Its words. It runs to the next keyword, since a paste may have lost the indent of its further lines."""
    rest = dropwhile(lambda line: not line.startswith(keyword), map(str.strip, lines))
    return " ".join([next(rest, ""), *takewhile(lambda line: not _KEYWORD.match(line), rest)]).split()[1:]


def _record(entry: flat_files.FlatEntry) -> Record:
    names = _field("VERSION", entry.lines) or _field("ACCESSION", entry.lines) or [entry.start["name"]]
    # Plasmid editors write "." or "unknown" where they have no accession.
    name = entry.start["name"] if names[0] in (".", "unknown") else names[0]
    description = " ".join(_field("DEFINITION", entry.lines)).removesuffix(".")
    return Record(name, flat_files.sequence_after("ORIGIN", entry), description=description)


def read(source: Source) -> Iterator[Record]:
    example = "LOCUS NP_414877 417 aa"
    return flat_files.parsed_entries(source, _LOCUS, _record, TITLE, example)
