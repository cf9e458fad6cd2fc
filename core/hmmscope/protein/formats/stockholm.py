"""Stockholm files, read as their rows without gaps. Their secondary structure lines are the rows' labels."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from hmmscope.data.records import UNKNOWN
from hmmscope.data.source import Source
from hmmscope.errors import InputError
from hmmscope.protein.formats._rows import Row, parsed_alignments, ungapped_records
from hmmscope.protein.labels import in_a_dialect

TITLE = "Stockholm alignment"

_HEADER = re.compile(r"\s*#\s*STOCKHOLM")
_STRUCTURE = re.compile(r"#=(?:GR \S+ SS|GC SS_cons) ")


def recognises(source: Source) -> bool:
    return _HEADER.match(source.head) is not None


def _needed_lines(source: Source) -> Iterator[str]:
    """Biopython is strict about spaces, and the other annotation would only add ways to fail."""
    for raw in source.lines():
        line = " ".join(raw.lstrip("\ufeff").split())
        if _HEADER.match(line):
            yield "# STOCKHOLM 1.0"
        elif line and (not line.startswith("#") or _STRUCTURE.match(line)):
            yield line


def _rows(alignment: Any) -> list[Row]:
    """The consensus is only inferred for a row, so it counts where no row has a structure of its own."""
    structures = [row.letter_annotations.get("secondary_structure", "") for row in alignment]
    consensus = alignment.column_annotations.get("secondary_structure", "")
    # The consensus has a dot where it says nothing, and that of an RNA has brackets in place of letters.
    if not any(structures) and re.search("[A-Za-z]", consensus):
        structures = [consensus.replace(".", UNKNOWN)] * len(structures)
    labels = (structure.replace("X", UNKNOWN) for structure in structures)
    return [
        Row(row.id, str(row.seq), own if in_a_dialect(own) else "") for row, own in zip(alignment, labels, strict=True)
    ]


def alignments(source: Source) -> list[list[Row]]:
    if not recognises(source):
        raise InputError(f"{source.name} is not a Stockholm alignment, whose first line is '# STOCKHOLM 1.0'.")
    return [_rows(each) for each in parsed_alignments(_needed_lines(source), "stockholm", source.name)]


read = partial(ungapped_records, alignments)
