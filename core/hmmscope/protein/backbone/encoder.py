"""A C-alpha trace as overlapping fragments of four residues, each described by four numbers."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from hmmscope.data.records import UNKNOWN, Record
from hmmscope.errors import InputError
from hmmscope.inference.batch import Batch
from hmmscope.inference.decoders import UNCOVERED
from hmmscope.model.emissions.family import Display
from hmmscope.model.hmm import HMM
from hmmscope.protein.backbone.geometry import FRAGMENT, OWNER, descriptors, trace_of, unbroken_pieces
from hmmscope.protein.labels import DSSP_LABELS, STRUCTURE_NAMES

FREQUENCIES = "residue frequencies"


def fragments(records: Sequence[Record]) -> Batch:
    """No fragment spans a chain break, and no transition does."""
    values, places, first_piece = [], [], [0]
    for record in records:
        pieces, described = unbroken_pieces(record), descriptors(trace_of(record))
        if not pieces:
            raise InputError(f"{record.id} has no {FRAGMENT} residues in a row, so it has no fragment to describe.")
        for piece in pieces:
            firsts = np.arange(piece.start, piece.stop - FRAGMENT + 1)
            values.append(described[firsts])
            places.append(firsts + OWNER)
        first_piece.append(len(values))
    texts, ids = [record.sequence for record in records], [record.id for record in records]
    offsets = [0, *accumulate(map(len, values))]
    return Batch(np.concatenate(values), offsets, texts, ids, first_piece, np.concatenate(places))


def encode(model: HMM, records: Sequence[Record]) -> Batch:
    if model.alphabet is not None:
        raise InputError("The backbone encoder gives numbers, so the model needs gaussian emissions.")
    return fragments(records)


def needs_structure(model: HMM) -> bool:
    return True


def labels_for(model: HMM, labels: str) -> str | None:
    """A file's H, E and C are secondary structure, not the letters of an alphabet that happen to look the same."""
    if set(model.classes) <= STRUCTURE_NAMES.keys():
        return labels
    return None if set(labels) <= DSSP_LABELS else labels.replace(UNCOVERED, UNKNOWN)


def symbol_table(model: HMM) -> Display | None:
    """The residues that each state goes with, which training keeps on the card."""
    stored = model.card.table(FREQUENCIES)
    if stored is None or stored.rows != model.states or np.min(stored.values, initial=0) < 0:
        return None
    return Display(stored.columns, np.array(stored.values), is_distribution=True)
