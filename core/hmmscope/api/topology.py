"""Membrane topologies: their segments, and whether they are right."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from hmmscope.analysis.regions import regions
from hmmscope.api.encoding import true_classes
from hmmscope.data.records import UNKNOWN, Record, join_symbols
from hmmscope.errors import check_range, note
from hmmscope.inference.decoders import Decoding
from hmmscope.model.hmm import HMM
from hmmscope.protein.topology import OUTSIDE, SIGNAL, Verdict, verdict
from hmmscope.protein.topology import is_topology_model as is_topology_model

if TYPE_CHECKING:
    import pandas as pd


def true_topologies(model: HMM, records: Sequence[Record]) -> list[str]:
    """Each record's labels in the model's own letters, with `?` where unknown."""
    names = (UNKNOWN, *model.classes)
    return [join_symbols(names, truth + 1, [0, len(truth)])[0] for truth in true_classes(model, records)]


def _note_unlabelled_signals(pairs: Sequence[tuple[str, str]], right: int, min_overlap: int) -> None:
    """Older sets label signal peptides as outside. A file cannot show whether it does, so give that score too."""
    if any(SIGNAL in truth for truth, _ in pairs):
        return
    lenient = sum(verdict(truth, found.replace(SIGNAL, OUTSIDE), min_overlap).topology for truth, found in pairs)
    if lenient > right:
        message = (
            "No label is S, so each predicted signal peptide counts as an error. If these labels give signal peptides "
            f"as outside, the topology is right in {lenient:,} of {len(pairs):,} ({lenient / len(pairs):.1%})."
        )
        note(message)


def topology_verdicts(
    model: HMM, records: Sequence[Record], decodings: Sequence[Decoding], min_overlap: int = 3
) -> dict[str, np.ndarray]:
    """For each record, whether its `"topology"` and the `"location"` of its helices were predicted right."""
    check_range("The minimum overlap", min_overlap, 1)
    pairs = list(zip(true_topologies(model, records), (each.labels for each in decodings), strict=True))
    verdicts = np.array([verdict(truth, found, min_overlap) for truth, found in pairs], bool).reshape(-1, 2)
    _note_unlabelled_signals(pairs, int(verdicts[:, 0].sum()), min_overlap)
    return dict(zip(Verdict._fields, verdicts.T, strict=True))


def segment_table(decoding: Decoding) -> "pd.DataFrame":
    """A row for each run of one label. Its reliability is the mean posterior of that label over the run.

    `start` and `end` count from 1. Residue numbers or dates, where the input has them, are in further columns.

    >>> import hmmscope as hs
    >>> (rolls,) = hs.decode(hs.load("casino"), ["123451234566666666"])
    >>> segment_table(rolls)[["label", "start", "end"]].values.tolist()
    [['F', 1, 10], ['L', 11, 18]]
    """
    import pandas as pd

    table = pd.DataFrame(found := regions(decoding))
    table.insert(1, "segment", table["label"].map(decoding.model.class_name))
    table.insert(4, "length", table["end"] - table["start"] + 1)
    if decoding.numbering is not None:
        table[["input start", "input end"]] = [region.numbers(decoding) for region in found]
    return table
