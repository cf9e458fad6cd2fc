"""The label dialects of secondary structure and membrane topology, and how they map to a model's classes."""

from collections.abc import Collection, Set

from hmmscope.data.records import UNKNOWN
from hmmscope.errors import InputError, listing
from hmmscope.model.hmm import HMM

STRUCTURE_NAMES = {"H": "helix", "E": "strand", "T": "turn", "C": "coil"}
TOPOLOGY_NAMES = {"i": "inside", "M": "membrane", "o": "outside", "S": "signal peptide"}

# From DSSP's eight classes to three. Whatever is not listed is coil.
MAPPINGS = {"EHL": {"H": "H", "G": "H", "I": "H", "E": "E", "B": "E"}, "CK": {"H": "H", "E": "E"}}

DSSP_LABELS = frozenset("HGIEBTSPCL-~._")
TOPOLOGY_LABELS = frozenset("iMoSIOmP")
_TOPOLOGY = {"i": "i", "I": "i", "M": "M", "m": "M", "o": "o", "O": "o", "P": "o", "S": "S"}
_FOUR_STATE = {"H": "H", "S": "E", "T": "T", "N": "C"}
_DIALECTS = ["".join(labels) + UNKNOWN for labels in (DSSP_LABELS, TOPOLOGY_LABELS, "hec-", "HSTN")]


def in_a_dialect(labels: str) -> bool:
    """Whether these could be labels of secondary structure or of membrane topology."""
    return any(not labels.strip(dialect) for dialect in _DIALECTS)


def is_usual(labels: str) -> bool:
    """Whether these are labels as they mostly come: H, E and C; I, M and O; or DSSP's, with coil among them."""
    marks = set(labels) - {UNKNOWN}
    has_coil = has_segments(labels) and bool(marks & set("C-~")) and len(marks) > 2
    return marks <= set("HEC-") or marks <= set("IMO") or has_coil


def has_segments(labels: str) -> bool:
    """Whether these could be DSSP's labels with a helix or a strand. A linker and a histidine tag are spelt so too."""
    return in_a_dialect(labels) and ("HHH" in labels or "EE" in labels)


def with_blanks_as_coil(sequence: str, line: str) -> str | None:
    """DSSP writes coil as a space. Gives the line with dashes in their place, if it is such a line."""
    is_gappy = " " in line.strip() or (" " in line and len(line) == len(sequence))
    fits = is_gappy and len(line) <= len(sequence) and sequence.isalpha() and not line.strip("HGIEBTSP ")
    return line.ljust(len(sequence)).replace(" ", "-") if fits else None


def is_structure_model(model: HMM) -> bool:
    """Whether the model labels proteins with some of H, E, T and C."""
    return model.reads_amino_acids and set(model.classes) <= STRUCTURE_NAMES.keys()


def _structure_translation(labels: Set[str], classes: Collection[str], mapping: str) -> dict[str, str] | None:
    turn = {"T": "T" if "T" in classes else "C"}
    if "N" in labels and labels <= _FOUR_STATE.keys():
        return _FOUR_STATE | turn
    if labels <= set("hec-"):
        return {"h": "H", "e": "E", "c": "C", "-": "C"}
    if not labels <= DSSP_LABELS:
        return None
    if "S" in labels and not (labels & set("EGB") or labels >= {"T", "-"} or labels >= {"H", "I"}):
        raise InputError(
            f"The labels are {listing(sorted(labels))}, which leaves open whether S is a bend, a strand or a signal "
            "peptide. Write strands as E and bends as C."
        )
    if "I" in labels and labels <= TOPOLOGY_LABELS:
        raise InputError("The label I could be a pi-helix or the inside of a membrane. Write helices as H.")
    return dict.fromkeys(DSSP_LABELS, "C") | turn | MAPPINGS[mapping]


def translation(
    labels: Set[str], classes: Collection[str], mapping: str = "EHL", of_proteins: bool = True
) -> dict[str, str]:
    """Map each label that a file uses to one of `classes`, or to unknown. The whole set settles what S and I mean.

    Unless they are labels `of_proteins`, each must be a class as it stands.
    """
    if mapping not in MAPPINGS:
        raise InputError(f"The mapping {mapping!r} is unknown. Choose from {listing(MAPPINGS)}.")
    labels = labels - {UNKNOWN}
    table: dict[str, str] | None = None
    if labels <= set(classes):
        table = {label: label for label in labels}
    elif of_proteins and set(classes) <= STRUCTURE_NAMES.keys():
        table = _structure_translation(labels, classes, mapping)
    elif of_proteins and set(classes) <= TOPOLOGY_NAMES.keys() and labels <= TOPOLOGY_LABELS:
        table = _TOPOLOGY | ({} if "S" in classes else {"S": UNKNOWN})
    strangers = [label for label in sorted(labels) if (table or {}).get(label, label) not in (*classes, UNKNOWN)]
    if table is None or strangers:
        is_topology = of_proteins and table is None and labels <= TOPOLOGY_LABELS
        kind = " These look like membrane topology labels." if is_topology else ""
        raise InputError(
            f"The labels include {listing(strangers)}, but the model's classes are {listing(classes)}.{kind}"
        )
    return {label: table[label] for label in labels} | {UNKNOWN: UNKNOWN}


def natural_classes(labels: Set[str], is_protein: bool) -> dict[str, str]:
    """The classes, with their names, that a model trained on these labels would have."""
    labels = labels - {UNKNOWN}
    if is_protein and labels <= TOPOLOGY_LABELS and labels & set("iMoOm"):
        names = TOPOLOGY_NAMES
    elif is_protein and (labels <= DSSP_LABELS or labels <= set("hec-")) and labels & set("HEhe"):
        has_turns = "T" in labels and labels <= STRUCTURE_NAMES.keys()
        names = {label: name for label, name in STRUCTURE_NAMES.items() if has_turns or label != "T"}
    else:
        return dict.fromkeys(sorted(labels), "")
    used = set(translation(labels, names).values())
    return {label: name for label, name in names.items() if label in used}
