"""Telling names and accessions from residues, though nearly any word can be spelt in amino acids."""

import re
from collections.abc import Iterable, Sequence

from hmmscope.data.spelling import LONGEST_WORD, are_blocks_of_ten

_RARE_LETTERS = frozenset("BJOUZ")  # Common in words, and all but absent from proteins.
_PUNCTUATION = ".,:;()[]'\"!?*/"
_NUMBERED = re.compile(r"(\d*)([A-Za-z*]+)(\d*)")
_CODE = re.compile(r"(?=.*[A-Za-z]).*[\d_|]")
_ACCESSION = re.compile(r"(?=.*[A-Za-z])(?=(?:.*\d){4})\S{6,20}")
_CAPITALISED = re.compile(r"(?:[A-Z][a-z]{2,})+[A-Z]?")
_LONG_RUN = re.compile(rf"[A-Za-z*.:-]{{{LONGEST_WORD + 1},}}")
_MASKED = re.compile(r"[A-Z]{3}[a-z]{2}|[a-z]{3}[A-Z]{3}")


def mixes_case(lines: Iterable[str]) -> bool:
    """Whether there is soft masking or an A3M insertion, so that a change of case says nothing."""
    mixed = (line for line in lines if not line.isupper() and not line.islower())
    return any(_LONG_RUN.search(line) or _MASKED.search(line) for line in mixed)


def is_plainly_wrapped(lines: list[str], letters: str) -> bool:
    """A quick pass for the usual record of a large file. `letters` is its lines joined."""
    width, last = len(lines[0]), lines[-1]
    return (
        len(letters) - len(last) == width * (len(lines) - 1)
        and width > LONGEST_WORD
        and letters.encode().removesuffix(b"*").isalpha()  # Bytes are tested several times faster than text.
        and (len(last) > LONGEST_WORD or (last.isupper() and (len(lines) > 2 or width % 10 == 0)))
    )


def _words(line: str) -> list[str]:
    """Those that are too short to be taken for sequence on sight."""
    words = (part.strip(_PUNCTUATION) for part in line.split())
    return [word for word in words if word and not word.isdigit() and not _LONG_RUN.search(word)]


def is_code(word: str, among_numbered: bool = False) -> bool:
    """Whether it is like P02920 or TP53. Digits at the end of five letters or more, or at the start, are a position."""
    if numbered := _NUMBERED.fullmatch(word):
        digits = len(numbered[1] + numbered[3])
        return digits > 0 and not among_numbered and len(numbered[2]) <= max(4, digits)
    return _CODE.match(word) is not None


def are_accessions(lines: Sequence[str]) -> bool:
    """With no model: whether each line is another short word of letters and four digits or more."""
    return len(set(lines)) == len(lines) and all(map(_ACCESSION.fullmatch, lines))


def name_alone(lines: Sequence[str], is_bare: bool, is_masked: bool) -> bool:
    """Whether a record that has no long run of letters starts with an accession or a name."""
    words = _words(lines[0].replace(",", " "))
    if not words or any(map(_LONG_RUN.search, lines)) or (len(words[0]) == 10 and are_blocks_of_ten(lines)):
        return False
    if any(map(is_code, words)):
        return True
    if len(lines) == 1 == len(words) and not is_bare:  # A header says that a short word under it is a peptide.
        return False
    letters = set("".join(words).upper())
    is_wordy = bool(letters & _RARE_LETTERS) and not (letters <= _RARE_LETTERS | {"X"} or letters <= set("ACGTUN"))
    return (is_wordy and len(lines) == 1) or (not is_masked and any(map(_CAPITALISED.fullmatch, words)))


def starts_with_a_name(lines: Sequence[str]) -> bool:
    """With no header: whether a line of short words comes before lines of sequence."""
    if len(lines) < 2 or lines[0] == "ORIGIN" or _LONG_RUN.search(lines[0]) or are_blocks_of_ten(lines[:2]):
        return False
    return _LONG_RUN.search(lines[1]) is not None or (" " in lines[1] and are_blocks_of_ten(lines[1:2]))


def stray_line(lines: list[str], is_masked: bool) -> str | None:
    """The first line with a short word that is written unlike the record's long runs or blocks of ten."""
    is_blocked = [len(line) > 10 and " " in line and are_blocks_of_ten([line]) for line in lines]
    runs = [
        line if blocked else "".join(_LONG_RUN.findall(line)) for line, blocked in zip(lines, is_blocked, strict=True)
    ]
    body, width = "".join(runs), max(map(len, lines))
    rare_letters = _RARE_LETTERS - set(body.upper())
    is_wrapped = width % 10 == 0 or sum(len(line) == width for line in lines) > 1
    is_numbered = not lines[0].replace(" ", "").isalpha()
    for index, line in enumerate(lines):
        if is_blocked[index] or line == "ORIGIN" or not (words := _words(line)):
            continue
        # After a full line, one word is where more sequence would be.
        continues = index > 0 and is_wrapped and len(lines[index - 1]) == width and len(words) == 1 and not runs[index]
        if any(is_code(word, is_numbered and index > 0 and len(lines[index - 1]) > len(line)) for word in words):
            return line
        if not is_masked and (body or index) and any(map(_CAPITALISED.fullmatch, words)):
            return line
        if body:
            letters = "".join(words)
            changes_case = not is_masked and letters.isupper() != body.isupper()
            has_rare_letters = bool(rare_letters & set(letters.upper()))
            if continues and changes_case and has_rare_letters:
                return line
            if not continues and (changes_case or has_rare_letters or (len(words) > 1 and not runs[index])):
                return line
    return None
