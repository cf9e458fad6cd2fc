"""FASTA, three-line records and pasted symbols, which differ only in what follows a header."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from hmmscope.data.alphabet import AMINO_ACIDS
from hmmscope.data.records import Record
from hmmscope.data.source import Source
from hmmscope.errors import InputError
from hmmscope.io import stray_text
from hmmscope.io.label_lines import Verdict, best_split, in_a_dialect, is_stray_label_line, with_blanks_as_coil
from hmmscope.io.number_lines import look_like_numbers, numbers_and_labels

_LOOK_AHEAD = 64  # Records that settle whether a file is labelled.
_BLOCKS_OF_TEN = re.compile(r"(?:\d+ )?(?:[A-Za-z]{10} )*[A-Za-z*]{1,10}(?: \d+)?|//|ORIGIN")


class _Entry(NamedTuple):
    header: str
    line_number: int
    lines: list[str]
    marked: list[str]  # Lines after "#": labels as TMHMM writes them, or comments.
    skipped: list[int]  # For each blank line or comment, how many of `lines` come before it.

    def quoted(self, line: str) -> str:
        """One of `lines` and its number in the file, which is worked out only when a message needs it."""
        index = self.lines.index(line)
        number = self.line_number + 1 + index + sum(before <= index for before in self.skipped)
        return f"{line if len(line) <= 60 else f'{line[:25]}...{line[-25:]}'!r} on line {number}"


def _entries(source: Source) -> Iterator[_Entry]:
    entry = _Entry("sequence", 0, [], [], [])
    for number, raw in enumerate(source.lines(), 1):
        line = raw.strip().lstrip("\ufeff")  # Joined files keep their byte-order marks.
        if line.startswith(">"):
            if entry.line_number:
                yield entry
            elif entry.lines:
                raise InputError(
                    f"{source.name} has text before its first header: {entry.quoted(entry.lines[0])}. "
                    "Give it a line that starts with >, or start it with # if it is a comment."
                )
            entry = _Entry(line[1:].strip(), number, [], [], [])
        elif not line or line[0] in "#;":
            entry.skipped.append(len(entry.lines))
            if line.startswith("#"):
                entry.marked.append(line[1:].strip())
        else:
            if " " in raw and len(entry.lines) == 1:
                line = with_blanks_as_coil(entry.lines[0], raw.rstrip("\n")) or line
            entry.lines.append(line if line.isprintable() else " ".join(line.split()))
    if entry.line_number or entry.lines:
        yield entry


def _joined(lines: list[str], letters: str, source: Source) -> str:
    """`letters` is the lines run together, which is all that most records need."""
    if source.model is not None and source.model.alphabet is not None:
        alphabet = source.model.alphabet
        # Bytes are tested several times faster than text.
        if alphabet.kind != "text" and letters.encode().isalpha() and not letters.startswith("ORIGIN"):
            return letters.upper()
        return alphabet.clean(" ".join(line for line in lines if line != "ORIGIN"))
    if " " not in letters:
        return letters
    lines = [" ".join(line.split()) for line in lines]
    if all(map(_BLOCKS_OF_TEN.fullmatch, lines)):
        return re.sub(r"ORIGIN|[\d /]", "", " ".join(lines))
    return " ".join(lines)


def _marked_labels(entry: _Entry) -> str | None:
    labels = "".join(line for line in entry.marked if in_a_dialect(line))
    size = sum(len(line) - line.count(" ") for line in entry.lines)
    return labels if labels and (len(labels) == size or len(labels) > max(size // 2, 20)) else None


def _vote(entry: _Entry, source: Source) -> int:
    """1 if the record looks labelled, -1 if it looks merely wrapped, and 0 if it does not say."""
    if split := best_split(entry.lines, source.model):
        return {Verdict.SEQUENCE: -1, Verdict.UNSURE: 0}.get(split.verdict, 1)
    return -1 if len(entry.lines) > 2 or (len(entry.lines) == 2 and not in_a_dialect(entry.lines[1])) else 0


def _sequence_and_labels(entry: _Entry, source: Source, lead: int) -> tuple[list[str], str | None]:
    """`lead` is the sum of the first records' votes, which settles what one record alone leaves open."""
    lines = entry.lines
    if entry.marked and (labels := _marked_labels(entry)):
        if len(labels) != (length := len(_joined(lines, "".join(lines), source))):
            raise InputError(f"has {length:,} symbols but {len(labels):,} labels.")
        return lines, labels
    # The usual records of a large file are settled without weighing each.
    if (
        len(lines) < 2
        or not entry.line_number
        or (lead < -1 and lines[-1].isalpha() and not lines[-1].strip(AMINO_ACIDS))
    ):
        return lines, None
    if lead > 0 and len(lines) == 2 and len(lines[0]) == len(lines[1]) and in_a_dialect(lines[1]):
        return lines[:1], lines[1]
    split = best_split(lines, source.model)
    if split is None:
        is_masked_tail = lead < -1 and not lines[-1].strip(AMINO_ACIDS.lower())
        if not is_masked_tail and is_stray_label_line(lines, source.model, among_labelled=lead > 0):
            counts = f"has {sum(map(len, lines[:-1])):,} symbols but {len(lines[-1]):,} labels."
            raise InputError(f"{counts} If that last line is more sequence, join it to the line above.")
        return lines, None
    if split.verdict is Verdict.UNSURE and lead == 0:
        raise InputError(
            "has a last line that could be labels or more sequence. If it is labels, start it with '# '. "
            "If it is sequence, join it to the line above."
        )
    needed = Verdict.CERTAIN if lead < 0 else Verdict.LIKELY if lead == 0 else Verdict.UNSURE
    is_one_run = lead > 0 and len(set(split.labels)) == 1
    return (split.sequence, split.labels) if split.verdict >= needed or is_one_run else (lines, None)


def _refuse_a_name(entry: _Entry, source: Source) -> None:
    """An accession would lose its digits, and "Lactose permease" would become 15 more residues."""
    lines, is_bare = entry.lines, not entry.line_number
    alphabet = source.model and source.model.alphabet
    is_biological = bool(alphabet and alphabet.kind != "text")
    if (is_biological or (source.model is None and is_bare)) and stray_text.are_accessions(lines, is_biological):
        raise InputError(
            f"has {entry.quoted(lines[0])}, which looks like an accession or a name. The sequence itself is needed: "
            "copy it from the database, for instance as FASTA."
        )
    if is_biological and is_bare and len(lines) == 1 and stray_text.is_a_name(lines[0]):
        raise InputError(
            f"has only {entry.quoted(lines[0])}, which looks like an accession or a name. The sequence itself is "
            "needed. If this is the sequence, put a line that starts with > above it."
        )
    if is_biological and is_bare and stray_text.starts_with_a_name(lines):
        raise InputError(f"starts with {entry.quoted(lines[0])}, which looks like a name. Put > before it.")


def _refuse_stray_text(entry: _Entry, lines: list[str], source: Source, may_mix_case: bool) -> None:
    if source.model is None:
        is_biological = stray_text.looks_like_protein(lines)
    else:
        is_biological = source.model.alphabet is not None and source.model.alphabet.kind != "text"
    if is_biological and (line := stray_text.stray_line(lines, may_mix_case)):
        raise InputError(
            f"has {entry.quoted(line)}, which looks like text and not sequence. Delete the words. "
            "If they are sequence, join them to the rest with no space or line break."
        )


def _record(entry: _Entry, source: Source, lead: int, may_mix_case: bool) -> Record:
    name, description, *_ = [*(entry.header.split(maxsplit=1) or [f"line{entry.line_number}"]), ""]
    try:
        if getattr(source.model, "reads_numbers", False) if source.model else look_like_numbers(entry.lines):
            return Record(name, *numbers_and_labels(entry.lines, source.model), description)
        if entry.lines and not (entry.line_number and entry.lines[0][:8].isalpha()):
            _refuse_a_name(entry, source)
        lines, labels = _sequence_and_labels(entry, source, lead)
        letters = "".join(lines)
        if lines and labels is None and not stray_text.is_plainly_wrapped(lines, letters):
            _refuse_stray_text(entry, lines, source, may_mix_case)
    except InputError as error:
        place = f"{name} ({source.name}, line {entry.line_number})" if entry.line_number else source.name
        raise InputError(f"{place} {error}") from None
    return Record(name, _joined(lines, letters, source), labels, description)


def read(source: Source) -> Iterator[Record]:
    entries = _entries(source)
    first = list(islice(entries, _LOOK_AHEAD))
    lead = sum(_vote(entry, source) for entry in first)
    may_mix_case = stray_text.mixes_case(line for entry in first for line in entry.lines)
    return (_record(entry, source, lead, may_mix_case) for entry in chain(first, entries))


def header(name: str, description: str = "") -> str:
    """A header line. Whatever the name holds, it stays one line."""
    return ">" + " ".join(f"{name} {description}".split()) + "\n"


def write(records: Iterable[Record], with_labels: bool = True) -> Iterator[str]:
    """Three-line records, or FASTA where there are no labels or they are not wanted."""
    for record in records:
        labels = f"{record.labels}\n" if with_labels and record.labels is not None else ""
        yield f"{header(record.id, record.description)}{record.text}\n{labels}"
