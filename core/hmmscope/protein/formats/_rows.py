"""Families: A3M, aligned FASTA, Stockholm and Clustal, or plain sequences that are not aligned."""

import io
import json
import re
import string
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from hmmscope.data.records import UNKNOWN, Record
from hmmscope.data.source import Source
from hmmscope.errors import InputError
from hmmscope.inference.family import Family
from hmmscope.protein.labels import in_a_dialect

Row = tuple[str, ...]  # A header, a sequence with its gaps, and perhaps a label for each column.

MOST_CELLS = 50_000_000  # Rows times the query's length.

_NO_GAPS = str.maketrans("", "", "-.~")
_NO_INSERTIONS = str.maketrans("", "", string.ascii_lowercase + ".")
_HEADER = re.compile(r"\s*(?:(# STOCKHOLM)|(CLUSTAL|MUSCLE \(|PROBCONS|MSAPROBS|Kalign \()).*")
_CLUSTAL_TITLE = re.compile(r"\s*(?:CLUSTALW?|MUSCLE|PROBCONS|MSAPROBS|Kalign|Biopython)(?:\s|$)")
_FINAL_STOP = re.compile(r"\*(?=[-.]*$)")
_STRUCTURE = re.compile(r"^#=GR[ \t]+(\S+)[ \t]+SS[ \t]+(\S+)", re.MULTILINE)
_ANNOTATION = re.compile(r"(?:ss_(?:pred|conf|dssp)|sa_dssp|aa_(?:pred|conf))\b")  # HH-suite's extra rows.


def block_format(text: str) -> str | None:
    """Biopython's name for the format, if the text begins as Stockholm or Clustal."""
    match = _HEADER.match(text)
    return match and ("stockholm" if match[1] else "clustal")


def block_alignments(text: str, name: str) -> list[list[Row]]:
    """The alignments in a Stockholm or Clustal file."""
    from Bio import AlignIO

    kind = block_format(text)
    assert kind is not None
    # Biopython is strict about spaces and needs none of the annotation, which would only add ways to fail.
    lines = (line.replace("\t", " ").rstrip() for line in text.strip().splitlines() if not line.startswith("#="))
    if kind == "stockholm":
        lines = (line.strip() for line in lines)
    kept = "\n".join(lines).rstrip()
    if kind == "clustal" and _CLUSTAL_TITLE.match(kept.rpartition("\n")[2]):  # Biopython would wait for rows forever.
        raise InputError(f"{name} ends at a Clustal header, with no sequences after it. It may have been cut short.")
    try:
        alignments = list(AlignIO.parse(io.StringIO(kept + "\n"), kind))
    except (ValueError, AssertionError, IndexError) as error:
        reason = " ".join(str(error).split())[:160].rstrip(".") or "its blocks do not line up"
        raise InputError(f"{name} cannot be read as a {kind.capitalize()} alignment: {reason}.") from None
    structures: defaultdict[str, str] = defaultdict(str)
    for row_name, part in _STRUCTURE.findall(text):
        structures[row_name] += part.replace("X", UNKNOWN)
    return [[(row.id, str(row.seq), structures[row.id]) for row in alignment] for alignment in alignments]


def fasta_rows(text: str) -> list[Row]:
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    lines = (line.strip().lstrip("\ufeff") for line in text.splitlines())
    kept = "\n".join(line for line in lines if line and line[0] not in "#;\0")
    if not kept.startswith(">"):
        return []
    rows = SimpleFastaParser(io.StringIO(kept))
    return [(header, "".join(row.split())) for header, row in rows if not _ANNOTATION.match(header)]


def may_be_labelled(rows: Sequence[Row]) -> bool:
    """Whether these could be three-line records, whose labels would be the second half of each row."""
    return all(in_a_dialect(text[(len(text) + 1) // 2 :]) for _, text in rows)


def as_record(number: int, row: Row, keep_case: bool = False) -> Record:
    """A row without its gaps."""
    name, description = [*row[0].split(maxsplit=1), "", ""][:2]
    sequence = row[1].translate(_NO_GAPS)
    labels = None
    if len(row) > 2 and len(row[2]) == len(row[1]) and in_a_dialect(row[2]):
        labels = "".join(label for symbol, label in zip(row[1], row[2], strict=True) if symbol not in "-.~")
    return Record(name or f"row{number}", sequence if keep_case else sequence.upper(), labels, description)


def _places(row: str, has_insertions: bool) -> np.ndarray:
    """For each column, the index of the row's symbol, or -1."""
    codes = np.frombuffer(row.encode("ascii", "replace"), np.uint8)
    is_symbol = (codes != ord("-")) & (codes != ord(".")) & (codes != ord("~"))
    places = np.where(is_symbol, is_symbol.cumsum(dtype=np.int32) - 1, -1)
    return places[~(((codes >= ord("a")) & (codes <= ord("z"))) | (codes == ord(".")))] if has_insertions else places


def aligned_family(rows: Sequence[Row], name: str, keep_case: bool = False) -> Family | None:
    """The rows as a family, or None if they are plain sequences of different lengths.

    Rows of one length are columns as they stand. Otherwise they are A3M, where lower case marks insertions.
    """
    texts = [row[1] for row in rows]
    if not keep_case and any("*" in text for text in texts):
        # A final stop either holds a column of its own or hangs off the end.
        stop = "-" if len(set(map(len, texts))) == 1 else ""
        texts = [_FINAL_STOP.sub(stop, text) for text in texts]
    has_insertions = len(set(map(len, texts))) > 1
    if has_insertions:
        widths = [len(text if keep_case else text.translate(_NO_INSERTIONS)) for text in texts]
        if len(set(widths)) > 1 or not widths[0]:
            if all(text == text.translate(_NO_GAPS) for text in texts):
                return None
            widths = widths if widths[0] else list(map(len, texts))
            odd = next(row for row, width in enumerate(widths) if width != widths[0])
            raise InputError(
                f"{name} is not a whole alignment: row {odd + 1} ({as_record(odd + 1, rows[odd]).id}) has "
                f"{widths[odd]:,} columns, and the first has {widths[0]:,}."
            )
    records = [as_record(row + 1, (rows[row][0], text, *rows[row][2:]), keep_case) for row, text in enumerate(texts)]
    length = len(records[0].sequence)
    if not length:
        raise InputError(f"The first row of {name}, which is the query, is empty.")
    if len(rows) * length > MOST_CELLS:
        raise InputError(f"{name} has {len(rows):,} rows. For a query this long the limit is {MOST_CELLS // length:,}.")
    query = _places(texts[0], has_insertions)
    places = np.full((len(rows), length), -1, np.int32)
    for row, text in enumerate(texts):
        places[row, query[query >= 0]] = _places(text, has_insertions)[query >= 0]
    places[0] = np.arange(length)
    used = np.flatnonzero((places >= 0).any(axis=1))
    return Family(tuple(records[row] for row in used), places[used])


def keeps_case(source: Source) -> bool:
    """Only proteins and DNA are the same in either case."""
    alphabet = source.model and source.model.alphabet
    return bool(alphabet and alphabet.kind == "text")


def listed_homologs(lines: Iterable[str], name: str) -> dict[str, list[Record]]:
    """JSON lines of `{"id": ..., "homologs": [{"id": ..., "sequence": ...}]}`."""
    found = {}
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                entry = json.loads(line)
                found[str(entry["id"])] = [
                    Record(str(each.get("id", "homolog")), each["sequence"].upper()) for each in entry["homologs"]
                ]
            except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
                raise InputError(
                    f"Families are a folder with a file for each record, or JSON lines with an id and its homologs. "
                    f"Line {number} of {name} is not such a line."
                ) from None
    return found
