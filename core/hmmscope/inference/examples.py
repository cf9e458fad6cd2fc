"""Sequences and structures to try a model on."""

from functools import cache

from hmmscope.data.files import ASSETS, read
from hmmscope.data.records import Record
from hmmscope.errors import InputError
from hmmscope.inference.sampling import sample
from hmmscope.model.hmm import HMM
from hmmscope.protein.labels import is_structure_model

_STRUCTURES = ("1ubi.pdb", "2hhb.pdb", "1a8o.cif", "1gbt.cif", "3enl.pdb")


@cache
def _example_proteins() -> tuple[Record, ...]:
    return tuple(read(ASSETS / "examples" / "proteins.3line"))


@cache
def _example_structures() -> tuple[Record, ...]:
    return tuple(record for name in _STRUCTURES for record in read(ASSETS / "examples" / f"{name}.gz"))


def example_structures() -> list[Record]:
    """The chains of the bundled structures, with their coordinates.

    >>> example_structures()[0].tracks["ca"].shape
    (76, 3)
    """
    return list(_example_structures())


def needs_structure(model: HMM) -> bool:
    """Whether a sequence alone is not enough for this model."""
    asks = model.encoder.hook("needs_structure")
    return bool(model.encoder.settings.get("tracks") or (asks and asks(model)))


def _examples(model: HMM) -> tuple[Record, ...]:
    if model.card.examples:
        return tuple(Record(each.id, each.sequence, each.labels) for each in model.card.examples)
    if needs_structure(model):
        return _example_structures()
    if model.reads_amino_acids:
        if is_structure_model(model) and set("HEC") <= set(model.classes):
            return _example_proteins()
        return tuple(Record(each.id, each.sequence, None, each.description) for each in _example_proteins())
    for length in (120, 30, 8, 3, 2, 1):  # A model with required end states may have short paths only.
        try:
            drawn = sample(model, n=12, length=length)
        except InputError:
            continue
        return tuple(
            Record(each.id, each.sequence, each.labels, "drawn from the model", tracks=each.tracks) for each in drawn
        )
    return ()


def examples(model: HMM) -> list[Record]:
    """Sequences to try a model on: its card's, the bundled proteins or structures, or failing those its own samples."""
    return list(model.derived(_examples))
