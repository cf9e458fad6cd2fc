"""Clustal files, as Clustal, MUSCLE, MAFFT and T-Coffee write them, read as their rows without gaps."""

import re
from functools import partial

from hmmscope.data.source import Source
from hmmscope.errors import InputError
from hmmscope.protein.formats._rows import Row, parsed_alignments, ungapped_records

TITLE = "Clustal alignment"

_HEADER = re.compile(r"^[\ufeff \t]*(?:CLUSTAL|MUSCLE \(|PROBCONS|MSAPROBS|Kalign \(|Biopython \d).*", re.MULTILINE)


def recognises(source: Source) -> bool:
    return _HEADER.match(source.head.lstrip()) is not None


def _rows(blocks: str, name: str) -> list[Row]:
    # The marks of conservation are left out: they lose their columns when an editor trims the ends of lines.
    words = [line.split() if line.strip("*:. \t") else [] for line in blocks.split("\n")]
    if not any(words):
        raise InputError(f"{name} ends at a Clustal header, with no sequences after it. It may have been cut short.")
    width = max(len(each[0]) for each in words if each)  # Biopython needs the rows to start in one column.
    lines = [" ".join([each[0].ljust(width), *each[1:]]) if each else "" for each in words]
    return [
        Row(row.id, str(row.seq))
        for alignment in parsed_alignments(["CLUSTAL", *lines], "clustal", name)
        for row in alignment
    ]


def alignments(source: Source) -> list[list[Row]]:
    if not recognises(source):
        raise InputError(f"{source.name} is not a Clustal alignment, whose first line starts with CLUSTAL.")
    return [_rows(blocks, source.name) for blocks in _HEADER.split(source.text())[1:]]


read = partial(ungapped_records, alignments)
