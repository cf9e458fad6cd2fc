"""What the readers and the writer of structures share: how a chain is named."""

import re

from hmmscope.data.source import Source

_SUFFIXES = re.compile(r"(\.(pdb\d*|ent|cif|mmcif|dssp|txt|gz))+$", re.IGNORECASE)


def chain_id(entry: str, chain: str, source: Source) -> str:
    """ENTRY_CHAIN, such as 2HHB_A. A file that states no entry lends its own name; a blank chain is called A."""
    return "_".join(f"{entry.strip() or _SUFFIXES.sub('', source.name)} {chain.strip() or 'A'}".split())


def entry_and_chain(name: str) -> tuple[str, str]:
    """The inverse of `chain_id`."""
    entry, _, chain = name.rpartition("_")
    return (entry, chain) if entry and chain else (name, "A")
