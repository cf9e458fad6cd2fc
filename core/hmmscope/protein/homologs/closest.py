"""Choosing a query's closest homologs, and aligning them to it if they are not aligned."""

from dataclasses import replace
from functools import cache
from math import exp
from typing import Any

import numpy as np

from hmmscope.errors import InputError
from hmmscope.inference.encoding import encode
from hmmscope.inference.refit import refitted
from hmmscope.model.hmm import HMM
from hmmscope.protein.homologs.alignment import Family
from hmmscope.protein.labels import is_topology_model

MOST_ROWS = 50  # With the query.
LEAST_IDENTITY = 0.25

_MOST_ALIGNED = 150  # Of a larger family, those that share most words with the query.
_WORD = 4
_LARGEST_PAIR = 400_000_000  # Cells of one alignment.
# Karlin-Altschul statistics of BLOSUM62 with gaps that cost 11 and 1 a residue.
_LAMBDA, _K, _LARGEST_EVALUE = 0.267, 0.041, 0.01
_RARE_RESIDUES = str.maketrans("UOJ", "CKX")


@cache
def _aligner() -> Any:
    from Bio.Align import PairwiseAligner, substitution_matrices

    matrix = substitution_matrices.load("BLOSUM62")
    return PairwiseAligner(mode="local", substitution_matrix=matrix, open_gap_score=-12, extend_gap_score=-1)


def _places(query: str, homolog: str) -> np.ndarray:
    """The index in `homolog` of the residue aligned with each of the query's; all -1 if chance explains the match."""
    places = np.full(len(query), -1)
    found = _aligner().align(query.translate(_RARE_RESIDUES), homolog.translate(_RARE_RESIDUES))
    if _K * len(query) * len(homolog) * exp(-_LAMBDA * found.score) <= _LARGEST_EVALUE and found.score > 0:
        for (begin, end), (first, stop) in zip(*found[0].aligned, strict=True):
            places[begin:end] = np.arange(first, stop)
    return places


def _words(sequence: str) -> set[str]:
    return {sequence[at : at + _WORD] for at in range(len(sequence) - _WORD + 1)}


def _aligned(family: Family) -> Family:
    query, *homologs = family.records
    if len(homologs) > _MOST_ALIGNED:
        words = _words(query.sequence)
        homologs = sorted(homologs, key=lambda each: (-len(words & _words(each.sequence)), each.sequence))
        homologs = homologs[:_MOST_ALIGNED]
    for each in homologs:
        if len(query.sequence) * len(each.sequence) > _LARGEST_PAIR:
            raise InputError(f"{query.id} and {each.id} are too long to align here. Give the family as an alignment.")
    places = [np.arange(len(query.sequence)), *(_places(query.sequence, each.sequence) for each in homologs)]
    return Family((query, *homologs), np.array(places))


def closest_homologs(family: Family) -> Family:
    """An alignment of the query and at most 49 distinct rows: of those over 25% identical, the ones that match most."""
    family = family.distinct()
    if family.places is None:
        family = _aligned(family)
    assert family.places is not None
    symbols = family.symbols()
    matches = (symbols == symbols[0]).sum(axis=1)
    related = np.flatnonzero(matches > LEAST_IDENTITY * (symbols > 0).sum(axis=1)).tolist()
    ranked = sorted(related[1:], key=lambda row: (-matches[row], family.records[row].sequence))
    rows = [0, *ranked[: MOST_ROWS - 1]]
    return Family(tuple(family.records[row] for row in rows), family.places[rows])


def homolog_mode(model: HMM, family: Family) -> tuple[HMM, Family]:
    """The model and the family whose consensus is the prediction.

    A membrane model takes the closest 50 rows, and aligns them if need be. A model that declares `refit` is refitted
    to the rows. Anything else comes back as it was.
    """
    if is_topology_model(model):
        if family.places is None:
            pairs = zip(family.records, encode(model, list(family.records)).texts, strict=True)
            family = Family(tuple(replace(record, sequence=clean) for record, clean in pairs))
        family = closest_homologs(family)
    if model.refit is not None:
        model = refitted(model, encode(model, list(family.distinct().records)))
    return model, family
