"""Stockholm and Clustal files, read as their rows without gaps."""

from collections.abc import Iterator

from hmmscope.data.records import Record
from hmmscope.data.source import Source
from hmmscope.protein.formats import _rows as alignments


def recognises(source: Source) -> bool:
    return alignments.block_format(source.head) is not None


def read(source: Source) -> Iterator[Record]:
    for rows in alignments.block_alignments(source.text(), source.name):
        for number, row in enumerate(rows, 1):
            yield alignments.as_record(number, row, alignments.keeps_case(source))
