"""Which alphabet and which chains the Structure page and its sections show."""

from collections.abc import Sequence

import hmmscope as hs
from hmmscope_explorer.shell.store import Store

USUAL_ALPHABET = "sa27"
LONGEST_CHAIN = 5_000  # Residues drawn and rebuilt in the browser.
MOST_CHAINS = 200
WHAT_IS_DRAWN = (
    f"this page needs {hs.protein.FRAGMENT} residues in a row, "
    f"and takes up to {LONGEST_CHAIN:,} (hmmscope rebuild takes more)"
)


def reads_proteins(model: hs.HMM) -> bool:
    return hs.is_structural_alphabet(model) or model.reads_amino_acids


def alphabet_for(model: hs.HMM) -> hs.HMM:
    """The model itself, or for a model of sequences the bundled alphabet."""
    return model if hs.is_structural_alphabet(model) else hs.load(USUAL_ALPHABET)


def holds_structures(store: Store) -> bool:
    return store.record is not None and "ca" in store.record.tracks


def chains_in_hand(store: Store) -> list[hs.Record]:
    """The visitor's records if they are structures, and otherwise the bundled ones."""
    return (
        list(store.records[: max(MOST_CHAINS, store.index + 1)]) if holds_structures(store) else hs.example_structures()
    )


def can_show(chain: hs.Record) -> bool:
    try:
        return len(chain.sequence) <= LONGEST_CHAIN and bool(hs.protein.unbroken_pieces(chain))
    except hs.InputError:
        return False


def first_to_show(chains: Sequence[hs.Record], name: str) -> int:
    """The index of the first chain that can be drawn, in the file called `name`."""
    if not any("ca" in chain.tracks for chain in chains):
        raise hs.InputError(f"{name} has no coordinates. Give a PDB, mmCIF or DSSP file.")
    for index, chain in enumerate(chains):
        if can_show(chain):
            return index
    raise hs.InputError(f"No chain in {name} can be drawn: {WHAT_IS_DRAWN}. Give another file.")


def chain_options(chains: list[hs.Record]) -> dict[str, int]:
    options: dict[str, int] = {}
    for index, chain in enumerate(chains):
        name = f"{chain.id[:30]}, {len(chain.sequence):,} residues"
        options[f"{name} (#{index + 1})" if name in options else name] = index
    return options
