"""What PSIPRED's two formats share."""

import numpy as np

from hmmscope.errors import InputError, listing
from hmmscope.inference.decoders import Decoding
from hmmscope.inference.results._numbers import numbering_remark
from hmmscope.protein.labels import is_structure_model

ORDER = "CHE"


def heading(kind: str, decoding: Decoding) -> str:
    """The first line. It holds any remark too, since programs that read these formats skip a fixed number of lines."""
    remark = numbering_remark(decoding)
    return f"# PSIPRED {kind} (hmmscope) {' '.join(decoding.id.split())}" + (f" ({remark})\n" if remark else "\n")


def three_classes(decoding: Decoding) -> tuple[str, np.ndarray]:
    """The labels, and the (positions, 3) posteriors of coil, helix and strand. Turns count as coil."""
    model = decoding.model
    if not is_structure_model(model):
        raise InputError(
            f"PSIPRED's formats hold a protein's H, E and C, but this model's classes are {listing(model.classes)}."
        )
    assert decoding.class_posteriors is not None
    merging = np.eye(3)[[ORDER.index(label.replace("T", "C")) for label in model.classes]]
    return decoding.labels.replace("T", "C"), decoding.class_posteriors @ merging
