"""Telling words and accessions from residues, though nearly any word can be spelt in amino acids."""

import re
from collections.abc import Iterable

_LONGEST_WORD = 20
_RARE_LETTERS = frozenset("BJOUZ")  # Common in words, and all but absent from proteins.
# What database pages put around a sequence. None is under five letters, which a real last line could spell by chance.
_PAGE_TEXT = """
    ACCESSION ALIGN BASKET BLAST CANONICAL CHAIN CHECKSUM CLIPBOARD DESCRIPTION DISPLAY DOWNLOAD ENTRY FASTA FEATURES
    FEEDBACK FORMAT GENBANK GENPEPT GRAPHICS HIGHLIGHT IDENTICAL ISOFORM LENGTH PRINT PROTEIN PROTEINS QUERY RESULTS
    SEARCH SEQUENCE SEQUENCES SHARE SUBMIT SUMMARY TOOLS TRANSLATION UNIPROT
"""
_PAGE_WORDS = frozenset(_PAGE_TEXT.split())
_PUNCTUATION = ".,:;()[]'\"!?"
_ACCESSION = re.compile(
    r"(?:[a-z]{2,3}\|)?"
    r"(?:[A-Z]{1,7}_?\d{5,}|[A-Z]{2}_[A-Z]+\d{5,}|UPI[\dA-F]{10}"  # NCBI, Ensembl, Pfam and UniParc.
    r"|[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})"  # UniProt.
    r"(?:[.-]\d+)?(?:\|\w*)?",
    re.IGNORECASE,
)
_CODE = re.compile(r"(?=.*[A-Za-z])(?=.*[\d_])(?!.*[A-Za-z]{7})[\w.|:-]{2,30}")  # TP53, 1PV6 or LACY_ECOLI.
_NUMBERED = re.compile(r"\d+[A-Za-z]{4,}\d*|[A-Za-z]{5,}\d*0")
_BLOCKS_OF_TEN = re.compile(r"[\d ]*(?:[A-Za-z]{10} +)+[A-Za-z]{10}[\d ]*")
_UNSAYABLE = re.compile(r"^[^aeiouy]*$|^(?!s|.h)[^aeiouy]{3}|[^aeiouy]{5}|(.)\1\1", re.IGNORECASE)
_CAPITALISED = re.compile(r"(?:[A-Z][a-z]{2,})+[A-Z]?")
_MASKED = re.compile(r"[A-Z]{3}[a-z]{2}|[a-z]{3}[A-Z]{3}")
_LONG_RUN = re.compile(rf"[A-Za-z.-]{{{_LONGEST_WORD + 1},}}")
_PROTEIN_LINE = re.compile(r"[\d ]*(?:[A-Z]{10} ?){2,}[A-Z*]{0,10}[\d ]*")
_MARKS = ("[a-z]", "[A-Z]", r"[A-Za-z]\d", "[A-Za-z] [A-Za-z]")  # Of a style of writing.


def _words(line: str) -> list[str]:
    return [word for part in line.split() if (word := part.strip(_PUNCTUATION)) and not word.isdigit()]


def _is_sayable(word: str) -> bool:
    return word.isalpha() and len(word) <= _LONGEST_WORD and not _UNSAYABLE.search(word)


def _are_blocks(words: list[str]) -> bool:
    return len(set(map(len, words[:-1]))) <= 1 and len(words[-1]) <= len(words[0])


def mixes_case(lines: Iterable[str]) -> bool:
    """Whether there is soft masking or an A3M insertion, so that a change of case says nothing."""
    mixed = (line for line in lines if line not in (line.upper(), line.lower()))
    return any(_LONG_RUN.search(line) or _MASKED.search(line) for line in mixed)


def looks_like_protein(lines: list[str]) -> bool:
    """For when no model says so. Other alphabets seldom have this many capital letters."""
    letters = set("".join(filter(_PROTEIN_LINE.fullmatch, lines[:20]))) - set("0123456789 ")
    return len(letters) >= 12 and len(letters & _RARE_LETTERS) <= 1


def is_plainly_wrapped(lines: list[str], letters: str) -> bool:
    """A quick pass for the usual record of a large file. `letters` is its lines joined."""
    last = lines[-1]
    return (
        len(letters) - len(last) == len(lines[0]) * (len(lines) - 1)
        and len(lines[0]) > _LONGEST_WORD
        and " " not in letters
        and (last.isupper() or letters.islower())
        and (len(last) > _LONGEST_WORD or (last.rstrip("*").isalpha() and last.upper() not in _PAGE_WORDS))
    )


def are_accessions(lines: list[str], or_codes: bool) -> bool:
    """Whether there is nothing but accessions or, with `or_codes`, other short names with digits in them."""
    words = [word for line in lines[:50] for word in _words(line.replace(",", " "))]
    return bool(words) and all(
        _ACCESSION.fullmatch(word) or (or_codes and _CODE.fullmatch(word) and not _NUMBERED.fullmatch(word))
        for word in words
    )


def is_a_name(line: str) -> bool:
    """Whether a line with nothing else around it is a name, such as "LacY", "insulin" or "Lactose permease"."""
    words = _words(line)
    if any(map(_ACCESSION.fullmatch, words[:1])):
        return True
    if any(len(word) > _LONGEST_WORD for word in words) or (len(words) > 1 and len(words[0]) == 10 == len(words[1])):
        return False
    sayable = list(filter(_is_sayable, words))
    is_nucleic = not "".join(words).upper().strip("ACGTUN")
    return (2 * len(sayable) >= len(words) and not is_nucleic) and any(
        _CAPITALISED.fullmatch(word) or (len(word) >= 5 and _RARE_LETTERS & set(word.upper())) for word in sayable
    )


def starts_with_a_name(lines: list[str]) -> bool:
    """Whether the first line is shorter than those below it, and written in another style."""
    if len(lines) < 2 or lines[0].startswith("ORIGIN"):
        return False
    first, rest = lines[0], "\n".join(lines[1:20])
    is_unlike = any(re.search(mark, first) and not re.search(mark, rest) for mark in _MARKS)
    return is_unlike and len(first) < max(map(len, lines[1:20]))


def _longest_run(line: str) -> int:
    """Blocks of ten count as one run, or a long word would outdo them."""
    return len(line) if _BLOCKS_OF_TEN.match(line) else max(map(len, line.split()), default=0)


class _Style:
    """How a record's longest lines are written. A stray line is one that departs from it."""

    def __init__(self, lines: list[str], may_mix_case: bool) -> None:
        self.width = max(map(len, lines))
        longest = sorted(lines, key=_longest_run, reverse=True)
        self.sample = longest[0]
        self.rare_letters = _RARE_LETTERS - set(self.sample.upper())
        self.is_one_case = not may_mix_case and (self.sample.isupper() or self.sample.islower())
        self.is_evenly_spaced = _are_blocks(_words(self.sample) or [""])
        self.ends_in_numbers = sum(bool(re.search(r"[A-Za-z]\d+$", line)) for line in longest[:2]) == 2

    def is_broken_by(self, line: str, continues: bool) -> bool:
        """`continues` is whether the line above is full, so that this one is where more sequence would be."""
        words = _words(line)
        if not words or (len(line) == self.width and line.isalpha() and continues):
            return False
        if any(word.upper() in _PAGE_WORDS for word in words):
            return True
        if not (self.ends_in_numbers and continues) and any(map(_ACCESSION.fullmatch, words)):
            return True
        if line is self.sample:
            return len(line) > _LONGEST_WORD and not _are_blocks(words) and is_a_name(line)
        sayable = list(filter(_is_sayable, words))
        if 2 * len(sayable) < len(words) or any(len(word) > _LONGEST_WORD for word in words):
            return False
        spelt = "".join(sayable)
        is_other_case = not (spelt.isupper() if self.sample.isupper() else spelt.islower())
        changes_case = is_other_case and self.is_one_case
        has_rare_letters = len(spelt) > 3 and bool(self.rare_letters & set(spelt.upper()))
        if len(words) > 1 and (" " not in self.sample or (self.is_evenly_spaced and not _are_blocks(words))):
            return is_other_case or has_rare_letters or len(sayable) > 2
        is_capitalised = any(map(_CAPITALISED.fullmatch, sayable))
        if not continues:
            return has_rare_letters or (is_capitalised and self.width > _LONGEST_WORD) or changes_case
        return changes_case and (has_rare_letters or is_capitalised)


def stray_line(lines: list[str], may_mix_case: bool) -> str | None:
    """The first of a sequence's lines that holds words or an accession."""
    style = None
    for index, line in enumerate(lines):
        is_one_run = len(line) > _LONGEST_WORD and " " not in line and "|" not in line
        if is_one_run or _BLOCKS_OF_TEN.fullmatch(line) or line in ("ORIGIN", "//"):
            continue
        if len(lines) == 1 and " " not in line:  # A short peptide has nothing to be compared with.
            return None
        style = style or _Style(lines, may_mix_case)
        # Numbers in the margin make full lines differ by a few characters.
        continues = index > 0 and len(lines[index - 1]) >= style.width - (0 if style.sample.isalpha() else 4)
        if style.is_broken_by(line, continues):
            return line
    return None
