"""Telling a record's label lines from its wrapped sequence, though H, E and C are amino acids too."""

from enum import IntEnum
from operator import ne
from typing import Any, NamedTuple

from hmmscope.data.alphabet import AMINO_ACIDS
from hmmscope.data.records import UNKNOWN
from hmmscope.protein.labels import in_a_dialect

_RESIDUES = frozenset(AMINO_ACIDS + "XBZJU*")
_BASES = frozenset("ACGTUN")
_TELLING_LENGTH = 12  # From here on, a line's letters say what it is.


class Verdict(IntEnum):
    SEQUENCE = 0
    UNSURE = 1
    LIKELY = 2  # Labels, though a sequence could be spelt so.
    CERTAIN = 3


class Split(NamedTuple):
    """A reading of a record's lines as sequence lines and one label for each symbol."""

    verdict: Verdict
    sequence: list[str]
    labels: str


def _mean_run(text: str) -> float:
    text = text[:400]
    return len(text) / (1 + sum(map(ne, text, text[1:])))


def _judge_known_labels(sequence: str, labels: str, are_the_models: bool) -> Verdict:
    letters = set(labels.upper())
    if not letters <= _RESIDUES or (sequence.isupper() and not labels.isupper()) or not sequence.rstrip("*").isalpha():
        return Verdict.CERTAIN
    is_long_with_coil = "C" in letters and len(labels) >= _TELLING_LENGTH
    if are_the_models or letters <= set("HEC") or letters <= set("IM") or is_long_with_coil or _mean_run(labels) >= 2.5:
        return Verdict.LIKELY
    # A linker and a histidine tag, as in GSGSHHHHHH, are spelt like DSSP.
    return Verdict.UNSURE if "H" in letters and _mean_run(labels) >= 1.5 else Verdict.SEQUENCE


def _judge_strange_labels(sequence: str, labels: str, symbols: set[str], marks: set[str]) -> Verdict:
    """Labels of a user's own share nothing with the sequence, or come in a few long runs."""
    is_long = len(sequence.split()) >= 4 if " " in sequence else len(labels) >= _TELLING_LENGTH
    if not symbols & marks:
        is_other_kind = sequence[0].isalpha() != labels[0].isalpha() and marks != {"*"}
        if is_other_kind or (is_long and not (symbols <= _RESIDUES and len(marks) == 1 and " " not in sequence)):
            return Verdict.LIKELY
    has_long_runs = 2 <= len(marks - {"X"}) <= 8 and _mean_run(labels) >= 3 > 2 * _mean_run(sequence)
    return Verdict.LIKELY if is_long and has_long_runs else Verdict.SEQUENCE


def _are_blocks_of_ten(lines: list[str]) -> bool:
    """A database's layout, with or without numbers, and not words that each have a label."""
    blocks = [word for line in lines for word in line.split() if word.strip("0123456789/") not in ("", "ORIGIN")]
    return (
        len(blocks) > 1
        and sum(len(block) != 10 for block in blocks) <= 1
        and all(block.rstrip("*").isalpha() for block in blocks)
    )


def judge(sequence: str, labels: str, model: Any) -> Verdict:
    """Whether `labels` label `sequence` or continue it. Words are separated by spaces, and letters are not."""
    alphabet = model and model.alphabet
    if alphabet and alphabet.kind == "text":
        continues = set(alphabet.split(alphabet.clean(labels))) <= set(alphabet.codes)
        return Verdict.SEQUENCE if continues else Verdict.CERTAIN
    symbols, marks = (set(text.upper().split() if " " in text else text.upper()) for text in (sequence, labels))
    if "-" in symbols or "." in symbols or symbols | marks <= _BASES:  # An alignment's row, or plain DNA.
        return Verdict.SEQUENCE
    are_the_models = model is not None and set(labels.split() if " " in labels else labels) <= {*model.classes, UNKNOWN}
    if are_the_models or (in_a_dialect(labels) and " " not in sequence):
        return _judge_known_labels(sequence, labels, are_the_models)
    return _judge_strange_labels(sequence, labels, symbols, marks)


def _paired(sequence_lines: list[str], label_lines: list[str]) -> tuple[str, str] | None:
    """The sequence and the labels, each as letters or as words, if there is then one label for each symbol."""

    def readings(lines: list[str]) -> list[tuple[str, int]]:
        words = " ".join(lines).split()
        letters = "".join(words)
        return [(letters, len(letters)), *([(" ".join(words), len(words))] if len(words) > len(lines) else [])]

    pairs = (
        (sequence, labels)
        for sequence, symbols in readings(sequence_lines)
        for labels, count in readings(label_lines)
        if count in (symbols, symbols - sequence.endswith("*"))
    )
    return next(pairs, None)


def best_split(lines: list[str], model: Any) -> Split | None:
    """The likeliest way to read some of the lines as labels: as a second block, or as every other line."""
    layouts = [(lines[:-1], lines[-1:])] if len(lines) > 1 else []
    if len(lines) > 2:
        half = len(lines) // 2
        layouts += [(lines[:1], lines[1:]), (lines[:half], lines[half:]), (lines[::2], lines[1::2])]
    pairs = [(own, pair) for own, labels in layouts if (pair := _paired(own, labels))]
    if pairs and not (model and model.alphabet and model.alphabet.kind == "text") and _are_blocks_of_ten(lines):
        pairs = [(own, pair) for own, pair in pairs if " " not in "".join(pair)]
    splits = (Split(judge(*pair, model), own, pair[1]) for own, pair in pairs)
    return max(splits, key=lambda split: split.verdict, default=None)


def is_stray_label_line(lines: list[str], model: Any, among_labelled: bool) -> bool:
    """Whether the last line is labels of the wrong length, which must not pass for more sequence."""
    if len(lines) < 2 or not (among_labelled or len(lines) == 2) or not in_a_dialect(last := lines[-1]):
        return False
    verdict = judge("".join(lines[:-1]), last, model)
    if verdict is Verdict.CERTAIN or among_labelled:
        return verdict is not Verdict.SEQUENCE
    is_unlike_a_tail = len(last) > len(lines[0]) or (len(last) >= 8 and "C" in last and _mean_run(last) >= 2)
    return verdict is Verdict.LIKELY and is_unlike_a_tail


def with_blanks_as_coil(sequence: str, line: str) -> str | None:
    """DSSP writes coil as a space. Gives the line with dashes in their place, if it is such a line."""
    is_gappy = " " in line.strip() or (" " in line and len(line) == len(sequence))
    fits = is_gappy and len(line) <= len(sequence) and sequence.isalpha() and not line.strip("HGIEBTSP ")
    return line.ljust(len(sequence)).replace(" ", "-") if fits else None
