"""What is particular to scoring secondary structure."""

from collections.abc import Iterator, Sequence

import numpy as np

from hmmscope.data.records import Record
from hmmscope.inference.segments import find_segments
from hmmscope.model.hmm import HMM

SHORTEST_SEGMENTS = {"H": 5, "E": 3}


def length_corrected(model: HMM, classes: np.ndarray, offsets: Sequence[int]) -> np.ndarray | None:
    """Packed classes, with each helix or strand that is too short turned into coil."""
    if "C" not in model.classes or not SHORTEST_SEGMENTS.keys() & set(model.classes):
        return None
    shortest = np.array([SHORTEST_SEGMENTS.get(label, 0) for label in model.classes])
    runs = find_segments(classes, offsets)
    is_short = (runs.classes >= 0) & (runs.lengths < shortest[runs.classes])
    return np.where(np.repeat(is_short, runs.lengths), model.classes.index("C"), classes)


def cautions(model: HMM, records: Sequence[Record]) -> Iterator[str]:
    if any("unannotated" in record.tracks for record in records):
        yield "UniProt annotates only what a structure covers, so C mixes true coil with unknown."
    if isinstance(tracks := model.encoder.settings.get("tracks"), list) and "rsa" in tracks:
        yield (
            "This model reads observed accessibility, which comes from the structure: "
            "this is not a prediction from sequence."
        )
