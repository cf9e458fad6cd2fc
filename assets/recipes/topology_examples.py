"""The examples on the cards of the membrane models."""

import hmmscope as hs
from hmmscope.model.card import Example
from recipes.common import ASSETS

EXAMPLES_CREDIT = "Examples: UniProt Consortium, CC BY 4.0"


def examples(model: hs.HMM) -> list[Example]:
    """The bundled Swiss-Prot entries that have a topology, rhodopsin first."""
    records = hs.read(ASSETS / "hmmscope_assets" / "examples" / "uniprot.dat.gz", model)
    labelled = [each for each in reversed(records) if each.labels]
    return [Example(id=each.id, sequence=each.sequence, labels=each.labels) for each in labelled]
