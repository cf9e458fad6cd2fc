"""PSIPRED's horizontal format: blocks of 60 residues, with a confidence from 0 to 9."""

from collections.abc import Iterable, Iterator

import numpy as np

from hmmscope.inference.decoders import Decoding
from hmmscope.protein.labels import is_structure_model
from hmmscope.protein.secondary.psipred import ORDER, heading, three_classes

SUFFIX, HOLDS = ".horiz", "as PSIPRED"
NEEDS_POSTERIORS = True
suits = is_structure_model

_WIDTH = 60


def write(decodings: Iterable[Decoding]) -> Iterator[str]:
    for each in decodings:
        labels, posteriors = three_classes(each)
        chosen = np.frombuffer(labels.encode(), "S1")[:, None] == np.frombuffer(ORDER.encode(), "S1")
        lead = posteriors[chosen] - np.where(chosen, 0, posteriors).max(axis=1)
        confidence = (np.clip(10 * lead, 0, 9).astype(np.uint8) + ord("0")).tobytes().decode()
        yield heading("HFORMAT", each)
        for first in range(0, len(labels), _WIDTH):
            part = slice(first, first + _WIDTH)
            ruler = "".join(f"{at:10d}" for at in range(first + 10, min(part.stop, len(labels)) + 1, 10))
            yield f"\nConf: {confidence[part]}\nPred: {labels[part]}\n  AA: {each.sequence[part]}\n      {ruler}\n\n"
