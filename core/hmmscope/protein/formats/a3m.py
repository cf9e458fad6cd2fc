"""A3M and A2M, as HH-suite, MMseqs2 and ColabFold write them, read as their rows without gaps."""

import re
from functools import partial
from itertools import accumulate

from hmmscope.data.source import Source
from hmmscope.errors import InputError
from hmmscope.protein.formats._rows import Row, fasta_rows, match_columns, ungapped_records

TITLE = "A3M alignment"

_SUFFIX = re.compile(r"\.a[23]m(\.gz)?$", re.IGNORECASE)
_FIRST_ROW = re.compile(r"(?:\s*[#;].*\n)*+\s*>")
_ANNOTATION = r"(?:ss_(?:pred|conf|dssp)|sa_dssp|aa_(?:pred|conf))(?!\S)"  # HH-suite's extra rows.
_CHAINS = r"#(\d+(?:,\d+)*)[ \t]+\d+(?:,\d+)*[ \t]*$"  # ColabFold's line: each chain's length, then its copies.
_OWN_LINE = re.compile(rf"^[ \t]*(?:#A3M#|{_CHAINS}|>{_ANNOTATION})", re.MULTILINE)


def recognises(source: Source) -> bool:
    return bool(_FIRST_ROW.match(source.head) and (_SUFFIX.search(source.name) or _OWN_LINE.search(source.head)))


def _rows(text: str, lengths: list[int], name: str) -> list[Row]:
    rows = [row for row in fasta_rows(text) if not re.match(_ANNOTATION, row.header)]
    if len(lengths) < 2:
        return rows
    *starts, width = accumulate(lengths)
    for number, row in enumerate(rows):
        columns = match_columns(row.text)
        if len(columns) != width:
            raise InputError(
                f"{name} says that its chains have {width:,} columns in all, but row {number + 1} has "
                f"{len(columns):,}. It may have been cut short."
            )
        rows[number] = row._replace(breaks=tuple(int(columns[start]) for start in starts if start < width))
    return rows


def alignments(source: Source) -> list[list[Row]]:
    if not _FIRST_ROW.match(source.head):
        raise InputError(f"{source.name} is not an A3M alignment, whose rows each follow a line that starts with >.")
    first, *rest = re.split(rf"^[\ufeff \t]*{_CHAINS}", source.text(), flags=re.MULTILINE)
    found = [_rows(first, [], source.name)]
    for lengths, text in zip(rest[::2], rest[1::2], strict=True):
        found.append(_rows(text, list(map(int, lengths.split(","))), source.name))
    return [rows for rows in found if rows]


read = partial(ungapped_records, alignments)
