"""FASTA, three-line records and pasted symbols, which differ only in what follows a header."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from hmmscope.errors import InputError
from hmmscope.io.label_lines import Split, Verdict, in_a_dialect, is_stray_label_line, splits
from hmmscope.io.source import Source
from hmmscope.records import Record

_LOOK_AHEAD = 64  # Records that settle whether a file is labelled.
_BLOCKS_OF_TEN = re.compile(r"(?:\d+ )?(?:[A-Za-z]{10} )*[A-Za-z*]{1,10}(?: \d+)?|//|ORIGIN")


class _Entry(NamedTuple):
    header: str
    line_number: int
    lines: list[str]
    marked: list[str]  # Lines after "#": labels as TMHMM writes them, or comments.


def _entries(source: Source) -> Iterator[_Entry]:
    entry = _Entry("sequence", 0, [], [])
    for number, raw in enumerate(source.lines(), 1):
        line = raw.strip().lstrip("\ufeff")  # Joined files keep their byte-order marks.
        if line.startswith(">"):
            if entry.line_number:
                yield entry
            elif entry.lines:
                raise InputError(
                    f"{source.name} has text before its first header, on line {number}: {entry.lines[0][:30]!r}. "
                    "Give it a line that starts with >, or start it with # if it is a comment."
                )
            entry = _Entry(line[1:].strip(), number, [], [])
        elif line.startswith("#"):
            entry.marked.append(line[1:].strip())
        elif line and line[0] != ";":
            entry.lines.append(line if line.isalpha() else re.sub(r"\s", " ", line))
    if entry.line_number or entry.lines:
        yield entry


def _joined(lines: list[str], source: Source) -> str:
    if source.model is not None and source.model.alphabet is not None:
        alphabet = source.model.alphabet
        letters = "".join(lines)
        if alphabet.kind != "text" and letters.isalpha() and not letters.startswith("ORIGIN"):
            return letters.upper()
        return alphabet.clean(" ".join(line for line in lines if line != "ORIGIN"))
    if not any(" " in line for line in lines):
        return "".join(lines)
    lines = [" ".join(line.split()) for line in lines]
    if all(map(_BLOCKS_OF_TEN.fullmatch, lines)):
        return re.sub(r"ORIGIN|[\d /]", "", " ".join(lines))
    return " ".join(lines)


def _marked_labels(entry: _Entry) -> str | None:
    labels = "".join(line for line in entry.marked if in_a_dialect(line))
    size = sum(len(line) - line.count(" ") for line in entry.lines)
    return labels if labels and (len(labels) == size or len(labels) > max(size // 2, 20)) else None


def _best_split(entry: _Entry, source: Source) -> Split | None:
    return next(iter(splits(entry.lines, source.model)), None) if entry.line_number else None


def _record(entry: _Entry, source: Source, labelled_lead: int) -> Record:
    """`labelled_lead` is how many more of the file's first records look labelled than look merely wrapped."""
    name, description = [*entry.header.split(maxsplit=1), "", ""][:2]
    name = name or f"line{entry.line_number}"
    where = f"{name} ({source.name}, line {entry.line_number})"
    lines, labels = entry.lines, _marked_labels(entry)
    if labels is not None:
        if len(labels) != len(_joined(lines, source)):
            raise InputError(f"{where} has {len(_joined(lines, source)):,} symbols but {len(labels):,} labels.")
    elif split := _best_split(entry, source):
        if split.verdict is Verdict.UNSURE and labelled_lead == 0:
            raise InputError(
                f"{where}: its last line could be labels or more sequence. If it is labels, start it with '# '. "
                "If it is sequence, join it to the line above."
            )
        one_run = len(set(split.labels)) == 1 or in_a_dialect(split.labels)
        if (
            split.verdict is Verdict.CERTAIN
            or (labelled_lead >= 0 and split.verdict is Verdict.LIKELY)
            or (labelled_lead > 0 and (one_run or split.verdict is Verdict.UNSURE))
        ):
            lines, labels = split.sequence, split.labels
    elif (
        entry.line_number
        and labelled_lead >= -1
        and lines
        and is_stray_label_line(lines, source.model, labelled_lead > 0)
    ):
        raise InputError(
            f"{where} has {sum(map(len, lines[:-1])):,} symbols but {len(lines[-1]):,} labels. "
            "If that last line is more sequence, join it to the line above."
        )
    return Record(name, _joined(lines, source), labels, description)


def _vote(entry: _Entry, source: Source) -> int:
    if len(entry.lines) < 2:
        return 0
    split = _best_split(entry, source)
    verdict = split.verdict if split else Verdict.SEQUENCE
    return (
        {Verdict.SEQUENCE: -1, Verdict.UNSURE: 0}.get(verdict, 1)
        if split or len(entry.lines) > 2 or not in_a_dialect(entry.lines[-1])
        else 0
    )


def read(source: Source) -> Iterator[Record]:
    entries = _entries(source)
    first = list(islice(entries, _LOOK_AHEAD))
    labelled_lead = sum(_vote(entry, source) for entry in first)
    return (_record(entry, source, labelled_lead) for entry in chain(first, entries))


def header(name: str, description: str = "") -> str:
    """A header line. Whatever the name holds, it stays one line."""
    return ">" + " ".join(f"{name} {description}".split()) + "\n"


def write(records: Iterable[Record], with_labels: bool = True) -> Iterator[str]:
    """Three-line records, or FASTA where there are no labels or they are not wanted."""
    for record in records:
        labels = f"{record.labels}\n" if with_labels and record.labels is not None else ""
        yield f"{header(record.id, record.description)}{record.sequence}\n{labels}"
