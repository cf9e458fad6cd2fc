"""C-alpha traces as a PDB file."""

import re
import textwrap
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from hmmscope.data.records import Record
from hmmscope.errors import InputError
from hmmscope.protein.backbone.letters import letter_names
from hmmscope.protein.formats._chains import entry_and_chain

_MOST_CHAINS = 62  # One letter or digit names a chain.
_LOWEST, _HIGHEST = -999.999, 9999.999


def _chain(record: Record, name: str) -> Any:
    import gemmi

    chain = gemmi.Chain(name)
    numbers = record.residue_numbers
    trace, deviations = record.tracks["ca"], record.tracks.get("deviation", np.zeros(len(numbers)))
    if (trace < _LOWEST).any() or (trace > _HIGHEST).any():
        raise InputError(f"{record.id} has coordinates too large for the columns of a PDB file.")
    for at in np.flatnonzero(np.isfinite(trace).all(axis=1)).tolist():
        residue, atom = gemmi.Residue(), gemmi.Atom()
        residue.name = gemmi.expand_one_letter(record.sequence[at], gemmi.ResidueKind.AA) or "UNK"
        number = re.fullmatch(r"(-?\d{1,6})([A-Za-z]?)", numbers[at])
        residue.seqid = gemmi.SeqId(int(number[1]), number[2] or " ") if number else gemmi.SeqId(at + 1, " ")
        residue.het_flag, residue.entity_type = "A", gemmi.EntityType.Polymer
        atom.name, atom.element, atom.pos = "CA", gemmi.Element("C"), gemmi.Position(*trace[at])
        atom.occ, atom.b_iso = 1.0, min(deviations[at], 999.0)
        residue.add_atom(atom)
        chain.add_residue(residue)
    return chain


def pdb_text(records: Sequence[Record], remarks: Sequence[str] = ()) -> str:
    """One MODEL for each entry. Residues without coordinates are left out, and B holds the `"deviation"` track."""
    import gemmi

    structure = gemmi.Structure()
    for entry, members in groupby(records, lambda record: entry_and_chain(record.id)[0]):
        own = list(members)
        names = [entry_and_chain(record.id)[1] for record in own]
        if len(own) > _MOST_CHAINS:
            raise InputError(f"{entry} has {len(own)} chains, but a PDB file can name only {_MOST_CHAINS}.")
        if len(set(names)) < len(names) or not all(len(name) == 1 and name.isascii() for name in names):
            names = letter_names(len(own))
        model = gemmi.Model(len(structure) + 1)
        for record, name in zip(own, names, strict=True):
            model.add_chain(_chain(record, name))
        structure.add_model(model)
    lines = (line for remark in remarks for line in textwrap.wrap(remark.encode("ascii", "replace").decode(), 68))
    structure.raw_remarks = [f"REMARK 999 {line}" for line in lines]
    return structure.make_pdb_string(gemmi.PdbWriteOptions(cryst1_record=False))
