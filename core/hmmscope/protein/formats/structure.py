"""PDB and mmCIF files: a record for each protein chain of the first model, with the residues that have a C-alpha."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from hmmscope.data.records import Record
from hmmscope.data.source import Source
from hmmscope.errors import InputError
from hmmscope.protein.backbone import LONGEST_BOND
from hmmscope.protein.formats import dssp
from hmmscope.protein.formats._chains import chain_id
from hmmscope.protein.surface import ChainTracks, Surface

_CIF = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+\s*data_\S*\s+(?:#.*\s+)*+(?:_\w|loop_)", re.IGNORECASE)
_PDB = re.compile(
    r"^(?:(?:ATOM  |HETATM).{24}[ \d.-]{16}|HEADER    |COMPND    |REMARK [ \d]{3} |CRYST1 )", re.MULTILINE
)
_USED_COLUMNS = 72  # Old PDB files number their lines in the rest.
_LONGEST_PEPTIDE_BOND = 2.5  # DSSP's limit, in angstrom.
_LONGEST_BARE_BOND = 4.3  # Between C-alphas, where the peptide's own atoms are missing.
_FORCE_FIELD_NAMES = dict.fromkeys(["HID", "HIE", "HIP", "HSD", "HSE", "HSP"], "H") | {
    "CYX": "C",
    "CYM": "C",
    "ASH": "D",
    "GLH": "E",
    "LYN": "K",
}

Span = tuple[str, str, str, str]  # Chain, first residue number, last residue number, label.


def recognises(source: Source) -> bool:
    if source.head.lstrip()[:1] == ">" or dssp.recognises(source):
        return False
    return bool(_CIF.match(source.head) or _PDB.search(source.head))


def _span(start: Any, end: Any, label: str) -> Span:
    return start.chain_name, str(start.res_id.seqid), str(end.res_id.seqid), label


def _cif_spans(block: Any) -> Iterator[Span]:
    """Files annotated by DSSP, such as AlphaFold's, list strands and polyproline helices beside the true helices."""
    ends = [tag for end in ("beg", "end") for tag in (f"{end}_auth_seq_id", f"?pdbx_{end}_PDB_ins_code")]
    for row in block.find("_struct_conf.", ["conf_type_id", "beg_auth_asym_id", *ends, "?pdbx_PDB_helix_class"]):
        kind, chain, first, first_code, last, last_code, form = (row.str(at) if row.has(at) else "" for at in range(7))
        is_helix = kind.startswith("HELX") and "_PP_" not in kind and form != "10"
        label = "H" if is_helix else "E" if kind == "STRN" else "C"
        yield chain, first + first_code, last + last_code, label


def _parsed(source: Source) -> tuple[Any, list[Span]]:
    import gemmi

    text = source.text().encode("ascii", "replace")  # One byte for each letter keeps the columns in place.
    try:
        if _CIF.match(source.head):
            block = gemmi.cif.read_string(text.rstrip(b"\x1a"))[0]
            structure, spans = gemmi.make_structure_from_block(block), list(_cif_spans(block))
        else:
            structure = gemmi.read_pdb_string(text + b"\n", max_line_length=_USED_COLUMNS)
            polyproline = gemmi.Helix.HelixClass.HelixPolyProlineNone
            spans = [
                _span(helix.start, helix.end, "C" if helix.pdb_helix_class == polyproline else "H")
                for helix in structure.helices
            ]
    except (RuntimeError, ValueError, IndexError) as error:
        reason = " ".join(re.sub(r"^\w+:(\d+)\S*", r"line \1:", str(error)).split())[:200]
        raise InputError(f"{source.name} is a damaged or incomplete structure file: {reason}") from None
    strands = [_span(strand.start, strand.end, "E") for sheet in structure.sheets for strand in sheet.strands]
    structure.merge_chain_parts()
    return structure, sorted(spans + strands, key=lambda span: "CEH".index(span[3]))


def _letter(residue: Any) -> str | None:
    """The amino acid, or a modified one's parent. None for whatever is no amino acid or has no C-alpha."""
    import gemmi

    if residue.find_atom("CA", "*") is None:
        return None
    known = gemmi.find_tabulated_residue(residue.name)
    if residue.name in _FORCE_FIELD_NAMES:
        return _FORCE_FIELD_NAMES[residue.name]
    if known is not None and known.is_amino_acid():
        return known.one_letter_code.strip().upper() or "X"
    return "X" if residue.find_atom("N", "*") and residue.find_atom("C", "*") else None


def _position(residue: Any, name: str = "CA") -> Any:
    """Of the first alternate location."""
    atom = residue.find_atom(name, "*")
    return atom and atom.pos


def _are_bonded(before: Any, after: Any) -> bool:
    apart, carbon, nitrogen = _position(before).dist(_position(after)), _position(before, "C"), _position(after, "N")
    if carbon is None or nitrogen is None:
        return apart <= _LONGEST_BARE_BOND
    return apart <= LONGEST_BOND and carbon.dist(nitrogen) <= _LONGEST_PEPTIDE_BOND


def _residues(chain: Any) -> list[Any]:
    """The chain's amino acids, without those that are bound as ligands."""
    amino_acids = (residue for residue in chain if _letter(residue))
    found = [next(alternatives) for _, alternatives in groupby(amino_acids, lambda residue: str(residue.seqid))]
    bonds = [False, *(_are_bonded(*pair) for pair in pairwise(found)), False]
    return [residue for at, residue in enumerate(found) if residue.het_flag != "H" or bonds[at] or bonds[at + 1]]


def _labels(chain: str, numbers: tuple[str, ...], spans: list[Span]) -> str:
    places = {number: at for at, number in enumerate(numbers)}
    labels = np.full(len(numbers), "C")
    for _, first, last, label in (span for span in spans if span[0] == chain):
        if first in places and last in places:
            labels[places[first] : places[last] + 1] = label
        elif all(ends := [re.match(r"-?\d+", end) for end in (first, last)]):  # An end has no coordinates.
            low, high = (int(end[0]) for end in ends if end)
            labels[[low <= int(re.sub(r"[^\d-]", "", number) or 0) <= high for number in numbers]] = label
    return "".join(labels)


def _heavy_atoms(residue: Any) -> list[tuple[str, list[float]]]:
    return [(atom.name, atom.pos.tolist()) for atom in residue.first_conformer() if not atom.is_hydrogen()]


def read(source: Source) -> Iterator[Record]:
    structure, spans = _parsed(source)
    if not len(structure) or not structure[0].count_atom_sites():
        raise InputError(f"{source.name} looks like a structure file, but holds no atoms.")
    chains = {chain.name: residues for chain in structure[0] if (residues := _residues(chain))}
    if not chains:
        raise InputError(f"{source.name} holds no protein chain, only nucleic acids or other molecules.")
    traces = {name: np.array([_position(each).tolist() for each in residues]) for name, residues in chains.items()}
    if not all(np.isfinite(trace).all() for trace in traces.values()):
        raise InputError(f"{source.name} has a C-alpha atom whose coordinates are not numbers.")
    facts, end = dict(structure.info), 0
    surface = Surface([_heavy_atoms(residue) for residues in chains.values() for residue in residues])
    for name, residues in chains.items():
        sequence = "".join(_letter(residue) or "" for residue in residues)
        numbers = tuple(str(residue.seqid) for residue in residues)
        begin, end = end, end + len(residues)
        yield Record(
            chain_id(facts.get("_entry.id", ""), name, source),
            sequence,
            _labels(name, numbers, spans) if spans else None,
            " ".join(facts.get("_struct.title", "").split()),
            tuple(at for at, pair in enumerate(pairwise(residues), 1) if not _are_bonded(*pair)),
            numbers,
            ChainTracks(sequence, traces[name], surface, slice(begin, end)),
        )
