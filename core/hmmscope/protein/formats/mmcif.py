"""mmCIF files: a record for each protein chain."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from hmmscope.data.records import Record
from hmmscope.data.source import Source
from hmmscope.errors import InputError
from hmmscope.protein.formats._chains import with_plain_spaces
from hmmscope.protein.formats._structures import Span, chain_records, explaining_damage, restarts, sheet_spans

TITLE = "mmCIF structure"

_BLOCK = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+\s*data_\S*\s+(?:#.*\s+)*+(?:_\w|loop_)", re.IGNORECASE)
_DSSP_KIND = re.compile(r"STRN|BEND|TURN_TY1_P|HELX_[LR]H_\w+")  # Authors' rows are HELX_P and TURN_P.


def recognises(source: Source) -> bool:
    return _BLOCK.match(source.head) is not None


def _structure(block: Any) -> Any:
    """Chains that share a name and residue numbers get names of their own while gemmi reads them."""
    import gemmi

    def rows(*tags: str) -> Iterator[tuple[str, ...]]:
        columns = (block.find_values(f"_atom_site.{tag}") for tag in tags)
        return zip(*filter(len, columns), strict=False)

    residues = rows("pdbx_PDB_model_num", "auth_asym_id", "auth_seq_id", "label_seq_id", "pdbx_PDB_ins_code")
    starts = restarts(zip(residues, rows("label_atom_id", "auth_atom_id", "label_alt_id"), strict=False))
    column, names = block.find_values("_atom_site.auth_asym_id"), {}
    for begin, end in pairwise([*starts, len(column)]):
        for at in range(begin, end):
            own = f"{column.str(at)}~{begin}"
            names[own], column[at] = column.str(at), gemmi.cif.quote(own)
    structure = gemmi.make_structure_from_block(block)
    for chain in structure[0] if len(structure) else ():
        chain.name = names.get(chain.name, chain.name)
    return structure


def _spans(block: Any, structure: Any) -> list[Span]:
    """DSSP lists strands beside the helices, as in AlphaFold's files. The author's sheets then do not count."""
    ends = [tag for end in ("beg", "end") for tag in (f"{end}_auth_seq_id", f"?pdbx_{end}_PDB_ins_code")]
    spans, is_by_dssp = [], False
    for row in block.find("_struct_conf.", ["conf_type_id", "beg_auth_asym_id", *ends, "?pdbx_PDB_helix_class"]):
        kind, chain, first, first_code, last, last_code, form = (row.str(at) if row.has(at) else "" for at in range(7))
        is_helix = kind.startswith("HELX") and "_PP_" not in kind and form != "10"
        label = "H" if is_helix else "E" if kind == "STRN" else "C"
        spans.append(Span(chain, first + first_code, last + last_code, label))
        is_by_dssp = is_by_dssp or _DSSP_KIND.fullmatch(kind) is not None
    return spans if is_by_dssp else spans + sheet_spans(structure)


def read(source: Source) -> Iterator[Record]:
    import gemmi

    if not recognises(source):
        raise InputError(f"{source.name} is not an mmCIF file, whose first line starts with data_.")
    text = with_plain_spaces(source.text()).encode("ascii", "replace").rstrip(b"\x1a")
    with explaining_damage(source):
        blocks = gemmi.cif.read_string(text)
        # Refinement programs may put a block of restraints first.
        block = next((each for each in blocks if each.find_values("_atom_site.Cartn_x")), blocks[0])
        structure = _structure(block)
        spans = _spans(block, structure)
    return chain_records(structure, spans, source)
