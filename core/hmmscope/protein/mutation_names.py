"""Substitutions as people write them: A23P, p.Ala23Pro, or 6:23:1 where symbols are digits or words."""

import re
from collections.abc import Sequence

from hmmscope.data.alphabet import Alphabet
from hmmscope.errors import InputError, listing

_SEPARATORS = re.compile(r"[\s,;/+]+")
_WITH_COLONS = re.compile(r"(.+?):(-?\d+[A-Za-z]?):(.+)")
_THREE_LETTER = re.compile(r"([A-Za-z]{3})(-?\d+[A-Za-z]?)([A-Za-z]{3})")
_ONE_LETTER = re.compile(r"(\D)(-?\d+[A-Za-z]?)(\D)")


def mutation_name(old: str, number: object, new: str) -> str:
    is_plain = len(old) == len(new) == 1 and (old + new).isalpha()
    return f"{old}{number}{new}" if is_plain else f"{old}:{number}:{new}"


def _parts(word: str, alphabet: Alphabet) -> tuple[str, str, str]:
    bare = word.removeprefix("p.").strip("()")
    found = _WITH_COLONS.fullmatch(word) or _ONE_LETTER.fullmatch(bare)
    if not found and alphabet.kind == "protein" and (long := _THREE_LETTER.fullmatch(bare)):
        from Bio.Data.IUPACData import protein_letters_3to1_extended as letters

        return letters.get(long[1].title(), long[1]), long[2], letters.get(long[3].title(), long[3])
    if not found:
        example = mutation_name(alphabet.symbols[0], 23, alphabet.symbols[-1])
        raise InputError(
            f"{word[:40]!r} is not a substitution. Write the old {alphabet.unit}, its position and the new one, "
            f"as in {example}."
        )
    case = str if alphabet.kind == "text" else str.upper
    return case(found[1]), found[2], case(found[3])


def parse_mutations(text: str, alphabet: Alphabet, symbols: Sequence[str], numbers: Sequence[object]) -> dict[int, str]:
    """The new symbol at each changed index. `numbers` are what the positions are called."""
    index_of = {str(number).upper(): index for index, number in enumerate(numbers)}
    changes: dict[int, str] = {}
    for word in filter(None, _SEPARATORS.split(text)):
        old, number, new = _parts(word, alphabet)
        name, index = word[:40], index_of.get(number.upper())
        if index is None:
            raise InputError(
                f"{name}: there is no position {number[:20]}. They run from {numbers[0]} to {numbers[-1]}."
            )
        if symbols[index] != old:
            raise InputError(f"{name}: position {number} holds {symbols[index]}, not {old[:20]}.")
        if new not in alphabet.codes:
            raise InputError(f"{name}: the model's symbols are {listing(alphabet.symbols, 24)}.")
        if changes.setdefault(index, new) != new:
            raise InputError(f"{name}: position {number} is changed twice.")
    if not changes:
        raise InputError("Name at least one substitution, as in A23P.")
    return changes
