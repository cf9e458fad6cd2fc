"""UniProt flat files, in the feature syntax from before 2019 or since."""

import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, takewhile
from typing import NamedTuple

import numpy as np

from hmmscope.data.records import UNKNOWN, Record
from hmmscope.data.source import Source
from hmmscope.errors import InputError
from hmmscope.protein.formats import _flat_files as flat_files
from hmmscope.protein.labels import STRUCTURE_NAMES, TOPOLOGY_NAMES

TITLE = "UniProt entries"

_ID_LINE = flat_files.first_line(r"ID (?P<name>[^\s;]+);? (?:\S+ )*?(?P<length>\d{1,12}) (?P<unit>AA)\b")
_SQUEEZED_FEATURE = re.compile(r"([A-Z_]+) (?:([<?\d]+) ([>?\d]+)(?: (.*))?|(\S*[?\d]))")
_STRUCTURE = {"HELIX": "H", "STRAND": "E", "TURN": "T"}
_TOPOLOGY = ("TRANSMEM", "TOPO_DOM", "SIGNAL")
_INSIDE = ("cytoplasmic", "mitochondrial matrix", "stromal", "intravirion", "nuclear")
_OUTSIDE = ("extracellular", "periplasmic", "lumenal", "virion surface", "vesicular", "vacuolar", "intragranular")
_OUTSIDE_ELSEWHERE = ("intermembrane", "perinuclear space", "exoplasmic", "peroxisomal")


class _Feature(NamedTuple):
    kind: str
    begin: int | None  # None where UniProt does not know it.
    end: int | None
    note: str


class _Entry(NamedTuple):
    name: str
    description: str
    sequence: str
    features: list[_Feature]

    def of_kind(self, *kinds: str) -> list[_Feature]:
        return [feature for feature in self.features if feature.kind in kinds]


recognises = partial(flat_files.starts_with, start=_ID_LINE)


def _in_columns(line: str) -> str:
    """A feature line as UniProt sets it out, after a web page or an editor has squeezed its spaces."""
    text = " ".join(line.split()[1:])
    if not (found := _SQUEEZED_FEATURE.fullmatch(text)):
        return f"FT{'':{19 if text.startswith('/') else 32}}{text}"
    kind, begin, end, note, place = found.groups("")
    return f"FT   {kind:<16}{place}" if place else f"FT   {kind:<8} {begin:>6} {end:>6}       {note}"


def _for_biopython(flat: flat_files.FlatEntry) -> str:
    """Only the lines that matter here, so an oddity in a reference or a comment cannot stop the parser."""
    sequence = flat_files.sequence_after("SQ", flat)
    lines = [f"ID   {flat.start['name']} Reviewed; {len(sequence)} AA."]
    is_wanted = False
    for line in takewhile(lambda line: line.split()[:1] != ["SQ"], map(str.lstrip, flat.lines)):
        if line.startswith(("AC", "DE")):
            lines.append(f"{line[:2]}   {' '.join(line[2:].split())}")
        elif line.startswith("FT"):
            placed = line if line.startswith("FT   ") else _in_columns(line)
            if kind := placed[2:13].split():
                is_wanted = kind[0] in _STRUCTURE or kind[0] in _TOPOLOGY
            if is_wanted:
                lines.append(placed)
    return "\n".join([*lines, f"SQ   SEQUENCE {len(sequence)} AA; 0 MW; 0 CRC64;", f"     {sequence}", "//"])


def _parsed(flat: flat_files.FlatEntry) -> _Entry:
    from Bio import SwissProt

    where = flat.where
    if not flat.is_closed:
        raise InputError(f"{where} has no closing // line. The file may have been cut short.")
    text = _for_biopython(flat)
    try:
        entry = SwissProt.read(io.StringIO(text))
    except (ValueError, AssertionError, IndexError, KeyError, TypeError) as error:
        raise InputError(
            f"{where} is not a readable UniProt entry: {str(error).rstrip('.')}. Keep the columns as UniProt has them."
        ) from None
    features = []
    for each in entry.features:
        if each.location.ref is None:  # Otherwise its positions are those of another isoform.
            begin, end = (int(at) if isinstance(at, int) else None for at in (each.location.start, each.location.end))
            if any(at is not None and not 0 <= at <= len(entry.sequence) for at in (begin, end)):
                raise InputError(f"{where} has a {each.type} feature outside its {len(entry.sequence):,} residues.")
            note = each.qualifiers.get("note") or each.qualifiers.get("description", "")
            features.append(_Feature(each.type, begin, end, note.lower()))
    title = re.sub(r"^\w+: Full=", "", re.split(r" \{|;", entry.description)[0])
    return _Entry(entry.entry_name, " ".join([*entry.accessions[:1], title]).strip(), entry.sequence, features)


def _structure(entry: _Entry) -> str | None:
    features = entry.of_kind(*_STRUCTURE)
    if not features:
        return None
    labels = ["C"] * len(entry.sequence)
    for kind, begin, end, _ in features:
        if begin is not None and end is not None:
            labels[begin:end] = _STRUCTURE[kind] * (end - begin)
    for _, begin, end, _ in features:
        if (begin is None) != (end is None):  # It may reach as far as the next feature.
            for at in range(begin, len(labels)) if begin is not None else reversed(range(end or 0)):
                if labels[at] != "C":
                    break
                labels[at] = UNKNOWN
    return "".join(labels)


def _side(note: str, is_barrel: bool) -> str:
    # A barrel spans the outer membrane, whose inner side is the periplasm.
    if note.startswith(_INSIDE) or (is_barrel and ("periplasmic" in note or "intermembrane" in note)):
        return "i"
    return "o" if any(place in note for place in _OUTSIDE + _OUTSIDE_ELSEWHERE) else UNKNOWN


def _topology(entry: _Entry) -> str | None:
    features = entry.of_kind(*_TOPOLOGY)
    is_barrel = any(each.note.startswith("beta") for each in features) and not any(
        each.note.startswith(_INSIDE) for each in features
    )
    labels = [UNKNOWN] * len(entry.sequence)
    for kind, begin, end, note in sorted(features, key=lambda feature: feature.kind != "TOPO_DOM"):
        if begin is not None and end is not None:
            labels[begin:end] = {"TRANSMEM": "M", "SIGNAL": "S"}.get(kind, _side(note, is_barrel)) * (end - begin)
    return "".join(labels) if set(labels) - {UNKNOWN} else None


def read(source: Source) -> Iterator[Record]:
    """Labels are those of the model. With no model they are structure, unless no entry in the file has any."""
    entries = flat_files.parsed_entries(source, _ID_LINE, _parsed, TITLE, "ID   LACY_ECOLI Reviewed; 417 AA.")
    if source.model is None:
        ahead = []
        for entry in entries:
            ahead.append(entry)
            if entry.of_kind(*_STRUCTURE):
                break
        wants_structure = any(entry.of_kind(*_STRUCTURE) for entry in ahead[-1:])
        wants_topology, entries = not wants_structure, chain(ahead, entries)
    else:
        classes = set(source.model.classes)
        wants_structure, wants_topology = classes <= STRUCTURE_NAMES.keys(), classes <= TOPOLOGY_NAMES.keys()
    for entry in entries:
        labels = _structure(entry) if wants_structure else _topology(entry) if wants_topology else None
        tracks = {"unannotated": np.array(list(labels)) == "C"} if labels and wants_structure else {}
        yield Record(entry.name, entry.sequence, labels, entry.description, tracks=tracks)
