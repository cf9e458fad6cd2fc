"""Rebuilding C-alpha traces from the letters of a structural alphabet."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from hmmscope.api.alphabets import check_alphabet
from hmmscope.api.inference import decode
from hmmscope.data.inputs import Sequences, as_records
from hmmscope.data.records import Record
from hmmscope.errors import InputError, check_range
from hmmscope.io.traces import pdb_text
from hmmscope.model.hmm import HMM
from hmmscope.protein import backbone, rebuilding

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_PROTOTYPES, DEFAULT_BEAM = 3, 500
CURVE_PROTOTYPES = (1, 2, 3, 4, 6, 8, 12)
REBUILDING_CAUTION = (
    "The true structure chooses among each letter's prototypes, so this measures how well the alphabet can describe "
    "a known fold. It predicts nothing."
)
_LARGEST_SEARCH = 100_000_000  # Beam times residues of one chain: 400 MB of choices.


@dataclass(frozen=True, eq=False)
class Rebuilt:
    """A chain rebuilt from its letters. Lengths are in angstrom.

    Attributes:
        record: The true chain.
        letters: Its Viterbi letters, with `-` for residues that have none.
        trace: (residues, 3) rebuilt C-alpha coordinates. Each unbroken piece is superposed on the true one by itself;
            a piece of under four residues is NaN.
    """

    record: Record = field(repr=False)
    letters: str
    trace: np.ndarray = field(repr=False)
    prototypes: int

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def deviations(self) -> np.ndarray:
        return np.linalg.norm(self.trace - self.record.tracks["ca"], axis=1)

    @property
    def rmsd(self) -> float:
        return backbone.root_mean_square(self.deviations)

    @property
    def residues(self) -> int:
        """How many were rebuilt."""
        return int(np.isfinite(self.trace[:, 0]).sum())

    @property
    def pieces(self) -> int:
        return len(backbone.unbroken_pieces(self.record))


def _prototype_store(_: HMM) -> dict[int, np.ndarray]:
    return {}


def rebuild(
    model: HMM,
    structures: Sequences,
    prototypes: int = DEFAULT_PROTOTYPES,
    beam: int = DEFAULT_BEAM,
    *,
    skipped: Callable[[Record, InputError], None] | None = None,
) -> list[Rebuilt]:
    """Encode each chain, and build it again from its letters. The true chain guides this: it is no prediction.

    Args:
        prototypes: Fragments to choose from for each letter. With 1, the letters alone settle the shape.
        beam: Partial chains kept at each residue.
        skipped: Is handed each chain that cannot be encoded, with its error. Without it, such a chain raises.

    >>> import hmmscope as hs
    >>> rebuild(hs.load("sa27"), hs.example_structures()[0])[0].rmsd < 1.1
    True
    """
    check_alphabet(model)
    check_range("The number of prototypes", prototypes, 1, rebuilding.MOST_PROTOTYPES)
    check_range("The beam", beam, 1, rebuilding.WIDEST_BEAM)
    store = model.derived(_prototype_store)
    if prototypes not in store:
        store[prototypes] = rebuilding.prototypes(model, prototypes)

    def rebuilt(record: Record) -> Rebuilt:
        check_range(f"The beam times the length of {record.id}", beam * len(record.sequence), 0, _LARGEST_SEARCH)
        decoding, truth = decode(model, record, "viterbi")[0], backbone.trace_of(record)
        assert decoding.states is not None
        trace = np.full_like(truth, np.nan)
        paths = np.split(decoding.states, list(decoding.breaks))
        for piece, states in zip(backbone.unbroken_pieces(record), paths, strict=True):
            trace[piece] = rebuilding.rebuilt_piece(truth[piece], states, store[prototypes], beam)
        return Rebuilt(record, decoding.labels, trace, prototypes)

    results = []
    for record in as_records(structures):
        try:
            results.append(rebuilt(record))
        except InputError as error:
            if skipped is None:
                raise
            skipped(record, error)
    return results


def rebuilding_curve(
    model: HMM, structures: Sequences, prototypes: Iterable[int] = CURVE_PROTOTYPES, beam: int = DEFAULT_BEAM
) -> "pd.DataFrame":
    """The chains' mean, median and worst RMSD, with a row for each number of prototypes."""
    import pandas as pd

    records = as_records(structures)
    if not records:
        raise InputError("There are no chains to rebuild.")
    rmsds = pd.DataFrame({count: [each.rmsd for each in rebuild(model, records, count, beam)] for count in prototypes})
    return rmsds.agg(["mean", "median", "max"]).T.rename(columns={"max": "worst"}).rename_axis("prototypes")


def format_rebuilt(chains: Sequence[Rebuilt]) -> str:
    """A PDB file of the rebuilt C-alpha atoms, with a MODEL for each entry and each atom's deviation as its B."""
    remarks = [
        f"C-alpha traces rebuilt from a structural alphabet by hmmscope. {REBUILDING_CAUTION}",
        "B is each atom's distance from the true one.",
        *(f"{each.id}: RMSD {each.rmsd:.2f} A with {each.prototypes} prototypes a letter" for each in chains),
    ]
    traces = [replace(each.record, tracks={"ca": each.trace, "deviation": each.deviations}) for each in chains]
    return pdb_text(traces, remarks)
