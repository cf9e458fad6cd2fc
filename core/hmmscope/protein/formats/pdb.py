"""PDB files, from the archive or from a simulation: a record for each protein chain."""

import re
from collections.abc import Iterator

from hmmscope.data.records import Record
from hmmscope.data.source import Source
from hmmscope.protein.formats import dssp, mmcif
from hmmscope.protein.formats._chains import with_plain_spaces
from hmmscope.protein.formats._structures import (
    FORCE_FIELD_NAMES,
    chain_records,
    explaining_damage,
    restarts,
    sheet_spans,
    span_of,
)

TITLE = "PDB structure"

_RECORD = re.compile(
    r"^(?:(?:ATOM  |HETATM).{24}[ \d.-]{16}|HEADER    |COMPND    |REMARK [ \d]{3} |CRYST1 )", re.MULTILINE
)
_ATOM = ("ATOM", "HETATM")
_USED_COLUMNS = 72  # The rest holds a segment, or an old file's line numbers, or a docking program's charges.
_SEGMENT = re.compile(r" *\d*[A-Za-z]\w* *")
_LINE_NUMBER = re.compile(r"(?:\d\w{3}[A-Z ]| ) *\d+|\d\w{3}\d{4}")
_NEVER_CHARGED = {"ALA", "GLY", "ILE", "LEU", "MET", "PHE", "PRO", "VAL"}


def recognises(source: Source) -> bool:
    if source.head.lstrip()[:1] == ">" or dssp.recognises(source) or mmcif.recognises(source):
        return False
    return _RECORD.search(with_plain_spaces(source.head)) is not None


def _three_letters(name: str) -> str:
    """Force fields add a letter after a residue's name for its charge (HISE), or before it at an end (NMET)."""
    from Bio.Data.PDBData import protein_letters_3to1

    is_terminal = name[0] in "NC " and (name[1:] in protein_letters_3to1 or name[1:] in FORCE_FIELD_NAMES)
    return name[1:] if is_terminal else name[:3]


def _for_gemmi(lines: list[str]) -> Iterator[str]:
    """The lines with names of three letters, and with a TER wherever gemmi would fuse two chains."""
    atoms = {at: line for at, line in enumerate(lines) if line.startswith(_ATOM)}
    places = list(atoms)
    starts = {places[at] for at in restarts((line[20:27], line[12:17]) for line in atoms.values())}
    # Column 21 is the fourth letter of a residue, or in a large structure the first of a chain's two.
    wide_chains = {line[20:22] for line in atoms.values() if line[17:20] in _NEVER_CHARGED}
    for at, line in enumerate(lines):
        if at not in atoms:
            is_whole = line.startswith("TITLE") and not _LINE_NUMBER.fullmatch(line[_USED_COLUMNS:80])
            yield line if is_whole else line[:_USED_COLUMNS]
            continue
        if at in starts:
            yield "TER"
        if line[20:21].strip() and line[20:22] not in wide_chains:
            line = f"{line[:17]}{_three_letters(line[17:21])} {line[21:]}"
        yield line[:76] if _SEGMENT.fullmatch(line[_USED_COLUMNS:76]) else line[:_USED_COLUMNS]


def read(source: Source) -> Iterator[Record]:
    import gemmi

    text = "\n".join(_for_gemmi(with_plain_spaces(source.text()).split("\n"))) + "\n"
    with explaining_damage(source):
        # One byte for each letter keeps the columns in place.
        structure = gemmi.read_pdb_string(text.encode("ascii", "replace"), split_chain_on_ter=True)
    polyproline = gemmi.Helix.HelixClass.HelixPolyProlineNone
    helices = [span_of(helix, "C" if helix.pdb_helix_class == polyproline else "H") for helix in structure.helices]
    return chain_records(structure, helices + sheet_spans(structure), source)
