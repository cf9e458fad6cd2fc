"""Telling a record's label lines from its wrapped sequence, though H, E and C are amino acids too."""

from enum import Enum
from itertools import groupby
from typing import NamedTuple

from hmmscope.alphabet import AMINO_ACIDS
from hmmscope.model.hmm import HMM
from hmmscope.protein.labels import DSSP_LABELS, TOPOLOGY_LABELS
from hmmscope.records import UNKNOWN

_RESIDUES = frozenset(AMINO_ACIDS + "XBZJUO*")
_BASES = frozenset("ACGTUN")
_DIALECTS = (DSSP_LABELS, TOPOLOGY_LABELS, frozenset("hec-"), frozenset("HSTN"))
_TELLING_LENGTH = 12  # From here on, a line's letters say what it is.


class Verdict(Enum):
    SEQUENCE = "the lines hold nothing that marks them as labels"
    UNSURE = "they could be either"
    LIKELY = "labels, though a sequence could be spelt so"
    CERTAIN = "labels: a sequence could not be spelt so"


class Split(NamedTuple):
    sequence: list[str]
    labels: str
    verdict: Verdict


def _mean_run(text: str) -> float:
    return len(text) / sum(1 for _ in groupby(text))


def in_a_dialect(labels: str) -> bool:
    letters = set(labels) - {UNKNOWN}
    return any(letters <= dialect for dialect in _DIALECTS)


def judge(sequence: str, labels: str, model: HMM | None) -> Verdict:
    """Whether `labels` label `sequence` or continue it."""
    is_wordy = " " in sequence or " " in labels
    first, second = (set(text.split() if " " in text else text) for text in (sequence.upper(), labels))
    upper = {item.upper() for item in second}
    if model is not None and model.alphabet is not None and model.alphabet.kind == "text":
        typed = model.alphabet.clean(labels)
        return Verdict.SEQUENCE if set(model.alphabet.split(typed)) <= set(model.alphabet.codes) else Verdict.CERTAIN
    if "-" in first or "." in first or (first | upper) <= _BASES:  # An alignment's row, or plain DNA.
        return Verdict.SEQUENCE
    spells_residues = upper <= _RESIDUES - {"O"} and not (sequence.isupper() and second & set("iohe"))
    is_own = model is not None and second - {UNKNOWN} <= set(model.classes)
    if is_own or (in_a_dialect(labels) and not is_wordy):
        if not spells_residues or not sequence.rstrip("*").isalpha():
            return Verdict.CERTAIN
        if is_own or second <= set("HEC") or second <= set("IM") or _mean_run(labels) >= 2.5:
            return Verdict.LIKELY
        if "C" in second and len(labels) >= _TELLING_LENGTH:
            return Verdict.LIKELY
        return Verdict.UNSURE if "H" in second and _mean_run(labels) >= 1.5 else Verdict.SEQUENCE
    if not first & upper:
        other_kind = sequence[0].isalpha() != labels[0].isalpha() and second != {"*"}
        long_enough = min(len(sequence.split()), len(sequence)) >= 4 if is_wordy else len(labels) >= _TELLING_LENGTH
        if other_kind or (long_enough and not (first <= _RESIDUES and len(upper) == 1)):
            return Verdict.LIKELY
    few_long_runs = 2 <= len(upper - {"X"}) <= 8 and _mean_run(labels) >= 3 > 2 * _mean_run(sequence)
    return Verdict.LIKELY if few_long_runs and len(labels) >= _TELLING_LENGTH else Verdict.SEQUENCE


def _fitted(sequence_lines: list[str], label_lines: list[str]) -> str | None:
    """The labels as one string, if there is one for each symbol."""
    tokens, label_tokens = " ".join(sequence_lines).split(), " ".join(label_lines).split()
    letters, label_letters = "".join(tokens), "".join(label_tokens)
    is_spaced = len(tokens) > len(sequence_lines)
    if len(label_letters) in (len(letters), len(letters.removesuffix("*")), len(tokens) if is_spaced else -1):
        return label_letters
    if len(label_tokens) > len(label_lines) and len(label_tokens) in (len(tokens) if is_spaced else -1, len(letters)):
        return " ".join(label_tokens)
    blanks_as_coil = "".join(label_lines).replace(" ", "-")  # As DSSP itself writes it.
    return blanks_as_coil if len(blanks_as_coil) == len(letters) and set(blanks_as_coil) <= DSSP_LABELS else None


def splits(lines: list[str], model: HMM | None) -> list[Split]:
    """The ways to read some of the lines as one label for each symbol: as a second block, or every other line."""
    layouts = [(lines[:-1], lines[-1:])] if len(lines) > 1 else []
    if len(lines) > 2:
        half = len(lines) // 2
        layouts += [(lines[:1], lines[1:]), (lines[:half], lines[half:]), (lines[::2], lines[1::2])]
    found = []
    for sequence_lines, label_lines in layouts:
        # Most wrapped FASTA ends here, at the cost of two sums.
        if " " not in lines[0] + lines[-1] and abs(sum(map(len, sequence_lines)) - sum(map(len, label_lines))) > 1:
            continue
        if labels := _fitted(sequence_lines, label_lines):
            spaced = any(" " in line.strip() for line in sequence_lines) and len(labels) != len(
                "".join(" ".join(sequence_lines).split())
            )
            sequence = (" " if spaced or " " in labels else "").join(" ".join(sequence_lines).split())
            found.append(Split(sequence_lines, labels, judge(sequence, labels, model)))
    return sorted(found, key=lambda split: -list(Verdict).index(split.verdict))


def is_stray_label_line(lines: list[str], model: HMM | None, among_labelled: bool) -> bool:
    """Whether the last line is labels of the wrong length, which must not pass for more sequence."""
    last = lines[-1].strip()
    if len(lines) < 2 or not (among_labelled or len(lines) == 2) or not in_a_dialect(last):
        return False
    verdict = judge("".join(lines[:-1]), last, model)
    if verdict is not Verdict.LIKELY or among_labelled:
        return verdict is not Verdict.SEQUENCE
    return len(last) > len(lines[0]) or (len(last) >= 8 and "C" in last and _mean_run(last) >= 2)
