"""GFF3, with a feature for each run of one label, scored by its reliability."""

from collections import Counter
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from hmmscope.analysis.regions import regions
from hmmscope.errors import note
from hmmscope.inference.decoders import Decoding
from hmmscope.model.hmm import HMM
from hmmscope.protein.labels import is_structure_model
from hmmscope.protein.topology import is_topology_model

SUFFIX = ".gff3"
NEEDS_POSTERIORS = True

# Terms of the Sequence Ontology, which the type column requires.
_TOPOLOGY_TYPES = {
    "i": "cytoplasmic_polypeptide_region",
    "M": "transmembrane_polypeptide_region",
    "o": "non_cytoplasmic_polypeptide_region",
    "S": "signal_peptide",
}
_STRUCTURE_TYPES = {"H": "peptide_helix", "E": "beta_strand", "T": "polypeptide_turn_motif", "C": "peptide_coil"}


def _kinds(model: HMM) -> dict[str, tuple[str, str]]:
    """Each label's type and attributes."""
    types = _TOPOLOGY_TYPES if is_topology_model(model) else _STRUCTURE_TYPES if is_structure_model(model) else {}
    return {
        label: (
            types.get(label, "region"),
            f"Name={quote(model.class_name(label), safe=' ')};label={quote(label)};model={quote(model.name)}",
        )
        for label in model.classes
    }


def write(decodings: Iterable[Decoding]) -> Iterator[str]:
    heading = "##gff-version 3\n"  # Held back, so that input of which nothing can be decoded prints nothing.
    uses = Counter[str]()
    for each in decodings:
        name, model = quote(each.id, safe=":^*$@!+?|").replace("~", "%7E"), each.model
        uses[name] += 1
        if uses[name] > 1:
            note(f"GFF3 needs ids to differ, so a repeat of {each.id} is numbered.")
            name += f"|{uses[name]}"
        kinds, length = model.derived(_kinds), len(each.classes if each.places is None else each.sequence)
        yield f"{heading}##sequence-region {name} 1 {length}\n" + "".join(
            f"{name}\thmmscope\t{kinds[label][0]}\t{start}\t{end}\t{reliability:.3f}\t.\t.\t{kinds[label][1]}\n"
            for label, start, end, reliability in regions(each)
        )
        heading = ""
    yield heading
