"""GFF3, with a feature for each run of one label, scored by its reliability."""

from collections.abc import Iterable, Iterator
from urllib.parse import quote

from hmmscope.analysis.regions import regions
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


def _types(model: HMM) -> dict[str, str]:
    if is_topology_model(model):
        return _TOPOLOGY_TYPES
    return _STRUCTURE_TYPES if is_structure_model(model) else {}


def write(decodings: Iterable[Decoding]) -> Iterator[str]:
    heading = "##gff-version 3\n"  # Held back, so that input of which nothing can be decoded prints nothing.
    for each in decodings:
        name, model, types = quote(each.id, safe=":^*$@!+?|").replace("~", "%7E"), each.model, _types(each.model)
        notes = {
            label: f"Name={quote(model.class_name(label), safe=' ')};label={quote(label)}" for label in model.classes
        }
        yield heading + "".join(
            f"{name}\thmmscope\t{types.get(label, 'region')}\t{start}\t{end}\t{reliability:.3f}\t.\t.\t{notes[label]}\n"
            for label, start, end, reliability in regions(each)
        )
        heading = ""
    yield heading
