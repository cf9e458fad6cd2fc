"""What the readers and the writer of structures share: plain text, and a chain's name and labels."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from itertools import chain, count

from hmmscope.data.records import UNKNOWN
from hmmscope.data.source import Source
from hmmscope.errors import InputError
from hmmscope.protein.labels import DSSP_LABELS, STRUCTURE_NAMES, table_for

_SUFFIXES = re.compile(r"(\.(pdb\d*|ent|cif|mmcif|dssp|txt|gz))+$", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"|[?.]|(.)\1{3}|none|null|unk|unkn|unknown", re.IGNORECASE)


def with_plain_spaces(text: str) -> str:
    """Text that was copied from a web page keeps its columns with no-break spaces."""
    return text.replace("\xa0", " ")


def chain_ids(entry: str, chains: Sequence[tuple[str, str]], source: Source) -> list[str]:
    """A distinct ENTRY_CHAIN, such as 2HHB_A, for each chain's (name, segment).

    A file that states no entry lends its own name. Chains that share a name go by their segments. Failing that, they
    are A, A2 and so on, and those with no name take the free letters.
    """
    if _PLACEHOLDER.fullmatch(entry.strip()):
        entry = _SUFFIXES.sub("", source.name)
    uses, names = Counter(name for name, _ in chains), list[str]()
    for name, segment in chains:
        own = segment if segment and uses[name] > 1 else name
        numbered = (f"{own or 'A'}{number}" for number in count(2))
        choices = chain([own] if own else string.ascii_uppercase, numbered)
        names.append(next(each for each in choices if each not in names and (each == name or each not in uses)))
    return ["_".join(f"{entry} {name}".split()) for name in names]


def entry_and_chain(name: str) -> tuple[str, str]:
    """The inverse of `chain_ids`."""
    entry, _, chain = name.rpartition("_")
    return (entry, chain) if entry and chain else (name, "A")


def with_plain_bends(labels: str) -> str:
    """Labels in DSSP's code, with the bend S written as C where nothing else in them shows which code they are in."""
    if set(labels) <= DSSP_LABELS | {UNKNOWN}:
        try:
            table_for(set(labels) - {UNKNOWN}, STRUCTURE_NAMES)
        except InputError:
            return labels.replace("S", "C")
    return labels
