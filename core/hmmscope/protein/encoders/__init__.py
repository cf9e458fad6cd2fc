"""Ways in which a record becomes observations, other than by its letters.

A model file names one of these modules as its encoder. Each has `encode(model, records) -> Batch`.
"""

import sys
from collections.abc import Callable
from typing import Any

from hmmscope.model.hmm import HMM
from hmmscope.plugins import module_named


def encoder_hook(model: HMM, name: str) -> Callable[..., Any] | None:
    """A function that the model's encoder may offer: `needs_structure(model)`, or `labels_for(model, labels)`."""
    kind = model.encoder.kind
    return None if kind == "letters" else getattr(module_named(sys.modules[__name__], kind, "encoder"), name, None)
