"""Telling a record's label lines from its wrapped sequence, though H, E and C are amino acids too."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from hmmscope.data.alphabet import AMINO_ACIDS
from hmmscope.data.records import UNKNOWN, split_labels
from hmmscope.data.source import Reader
from hmmscope.data.spelling import BIOLOGICAL, LONGEST_WORD, Spelling, words_of
from hmmscope.errors import InputError
from hmmscope.registry import LABEL_DIALECTS

_SEQUENCE_LETTERS = {"protein": frozenset(AMINO_ACIDS + "XU*.:-"), "dna": frozenset("ACGTUNRYSWKMBDHV.-")}
_MOST_KINDS = 9  # Of label on a protein or DNA: DSSP's eight, and unknown.
_NARROWEST_WRAP = 50


class Split(NamedTuple):
    """A reading of a record's lines as sequence lines, and one label for each of their symbols."""

    lines: list[str]
    symbols: Sequence[str]
    labels: str

    @property
    def marks(self) -> set[str]:
        return {self.labels} if len(self.symbols) == 1 else set(split_labels(self.labels))


def labels_for(count: int, lines: Sequence[str], keeps_punctuation: bool = False) -> str | None:
    """The lines as so many labels, which are words or else letters, if there are that many."""
    words = words_of(" ".join(lines), keeps_punctuation)
    letters = "".join(words)
    if len(letters) == count:
        return letters
    return " ".join(words) if len(words) == count and (len(words) > len(lines) or count == 1) else None


class LabelRules:
    """The rules for one file, whose sequences have this `spelling` and are cut into symbols by `symbols_of`."""

    def __init__(
        self,
        spelling: Spelling,
        model: Reader | None,
        symbols_of: Callable[[list[str]], Sequence[str]],
        keeps_punctuation: bool,
    ) -> None:
        self._spelling, self._symbols_of, self._keeps_punctuation = spelling, symbols_of, keeps_punctuation
        self._classes = {*model.classes, UNKNOWN} if model else set()
        self._is_biological = spelling in BIOLOGICAL
        alphabet = None if self._is_biological or model is None else model.alphabet
        self._known_symbols = set(alphabet.symbols) if alphabet else set()
        # A peptide can be too short to be known for one, so with no model the dialects apply to any letters.
        self._has_dialects = self._is_biological or (spelling == "letters" and alphabet is None)

    def _dialects_say(self, question: str, labels: str) -> bool:
        return self._has_dialects and any(LABEL_DIALECTS.answers(question, labels))

    def in_a_dialect(self, labels: str) -> bool:
        return self._dialects_say("in_a_dialect", labels)

    def are_known(self, labels: str) -> bool:
        """Whether these are the model's classes, or labels of a kind that other tools write."""
        return self.in_a_dialect(labels) or set(split_labels(labels)) <= self._classes

    def with_blanks_filled(self, sequence: str, line: str) -> str | None:
        """The line, if it is labels of which one is written as a space."""
        return LABEL_DIALECTS.ask("with_blanks_filled", sequence, line) if self._has_dialects else None

    def split(self, lines: list[str]) -> Split | None:
        """Labels are the last line, all but the first, the second half or every other line: whichever fits best."""
        layouts = [(lines[:-1], lines[-1:])] if len(lines) > 1 else []
        if len(lines) > 2:
            half = len(lines) // 2
            layouts += [(lines[:1], lines[1:]), (lines[:half], lines[half:]), (lines[::2], lines[1::2])]
        splits = []
        for own, others in layouts:
            symbols = self._symbols_of(own)
            labels = labels_for(len(symbols), others, self._keeps_punctuation)
            if labels is None and self._is_biological and own[-1].endswith(("*", ".")):
                labels = labels_for(len("".join(own).rstrip("*.")), others)
            # Numbers in a margin, or blocks of ten, can make any two lines the same length.
            is_laid_out = self._is_biological and not "".join(own).rstrip("*.").isalpha()
            if labels and (not is_laid_out or self.in_a_dialect(labels)):
                splits.append(Split(own, symbols, labels))
        return min(splits, key=lambda each: len(each.marks) + len(each.marks & set(each.symbols)), default=None)

    def is_certain(self, split: Split) -> bool:
        """Whether the labels could not be more sequence."""
        marks, symbols = split.marks, set(split.symbols)
        if self._known_symbols:
            # Punctuation is often its own tag.
            shared = {mark for mark in marks & self._known_symbols if self._spelling == "letters" or mark.isalnum()}
            return bool(marks - self._known_symbols - {UNKNOWN}) and (not shared or marks <= self._classes)
        if self._has_dialects and (self._is_biological or symbols <= _SEQUENCE_LETTERS["protein"]):
            letters = _SEQUENCE_LETTERS["dna" if self._spelling == "dna" else "protein"]
            if self.are_known(split.labels):
                is_telling = len(split.labels) >= LONGEST_WORD and len(marks - set("-.")) > 1
                foreign = marks - letters - (set() if split.lines[0].isupper() else set("".join(letters).lower()))
                return bool(foreign) or (is_telling and self._dialects_say("is_usual", split.labels))
            if self._is_biological:
                is_drawn = len(marks) > 1 and not any(map(str.isalpha, marks))
                return len(marks) <= _MOST_KINDS and (is_drawn or not {mark.upper() for mark in marks} <= letters)
        shared = {mark for mark in marks & symbols if mark.isalnum()}
        is_long = len(split.symbols) >= (3 if self._spelling == "words" else 10)
        return not shared and (is_long or split.lines[0][0].isdigit() != split.labels[0].isdigit())

    def could_be_labels(self, split: Split) -> bool:
        """In a file that is known to have labels."""
        return not self._is_biological or len(split.marks) <= _MOST_KINDS or self.are_known(split.labels)

    def is_file_labelled(self, records: Sequence[list[str]]) -> bool:
        """Settle the close calls, from the lines of a file's first records."""
        found = [(lines, self.split(lines)) for lines in records if len(lines) > 1]
        splits = [split for _, split in found if split]
        if not splits or sum(not (split or self.are_known(lines[-1])) for lines, split in found) > len(found) / 10:
            return False
        if any(map(self.is_certain, splits)):
            return True
        marks, symbols = set().union(*(each.marks for each in splits)), set().union(*(each.symbols for each in splits))
        labels = (" " if any(len(mark) > 1 for mark in marks) else "").join(each.labels for each in splits)
        are_classes, are_unlike = marks <= self._classes, 2 * len(marks) <= len(symbols) or len(marks - symbols) > 1
        are_unlike = are_unlike and all(map(self.could_be_labels, splits)) and len(set(labels)) < len(labels) / 4
        if (are_classes or are_unlike) and len({len(each.lines[0]) for each in splits if len(each.lines) == 1}) > 1:
            return True  # Wrapped lines would all have one width.
        if self.in_a_dialect("".join(symbols)) and not marks - symbols:
            return False
        is_usual = self._dialects_say("is_usual", labels)
        if len(marks) == 1 and len(splits[0].lines[0]) >= _NARROWEST_WRAP:  # Such as a tract of one residue.
            is_open = is_usual
        elif not self._known_symbols and (are_classes or is_usual):
            return True
        else:
            has_segments = self._dialects_say("has_segments", labels)
            is_open = (
                are_classes
                or has_segments
                or (are_unlike and len({each.labels for each in splits}) > min(len(marks) - 1, 2))
            )
        if not is_open:
            return False
        raise InputError(
            "has a last line that could be labels or more sequence. "
            "Say which with --input-format three-line or --input-format fasta."
        )

    def has_miscounted_labels(self, lines: list[str], among_labelled: bool) -> bool:
        """Whether the last line is labels of the wrong length, which must not pass for more sequence."""
        last = lines[-1]
        if len(lines) < 2 or not (among_labelled or len(lines) == 2) or not self.are_known(last):
            return False
        symbols = self._symbols_of(lines[:-1])
        if among_labelled or (len(last) > 3 and self.is_certain(Split(lines[:-1], symbols, last))):
            return True
        is_usual = self._dialects_say("is_usual", last)
        return is_usual and (len(last) > len(lines[0]) or (len(last) >= 8 and len(set(last)) > 2))
