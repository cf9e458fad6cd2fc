"""The tables of the forward, backward and Viterbi algorithms, with the arithmetic behind each cell."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmmscope import late_pandas as pd
from hmmscope import notebook
from hmmscope.data.inputs import only_record
from hmmscope.data.records import Record
from hmmscope.errors import InputError, check_range, listing
from hmmscope.inference.chain import Chain
from hmmscope.inference.chunks import Chunk
from hmmscope.inference.encoding import encode
from hmmscope.inference.exact import impossible, lattice_of
from hmmscope.model.hmm import HMM
from hmmscope.model.probabilities import logarithm
from hmmscope.numeric import format_values

_WORKED = ("forward", "backward", "viterbi")
LARGEST_TRELLIS = 2_000_000  # Cells.


class Term(NamedTuple):
    """One neighbouring cell's part in a cell: `total` is the sum of `factors`. All are natural logs."""

    node: int
    factors: tuple[float, ...]  # The neighbour, the transition and, going backward, the neighbour's emission.
    total: float


class Working(NamedTuple):
    """How a forward, backward or Viterbi cell comes about, in natural logs.

    `combined` is the sum of the terms (for Viterbi, the largest), the `rest_count` small ones in `rest` included.
    The first column has no terms, and `combined` is its start probability; so does the last column going backward.
    """

    terms: list[Term]
    rest_count: int
    rest: float
    combined: float
    emission: float  # 0 going backward, where the terms hold the emissions.
    value: float


@dataclass(frozen=True, eq=False)
class Trellis:
    """Every table is (positions, nodes) natural logs.

    Attributes:
        nodes: The states or, where emissions depend on the previous state, pairs of states.
        titles: The nodes, with the names that their states were given.
        owner: Each node's state.
        numbers: What the file calls each position.
        are_densities: Whether emissions are densities of numbers, and so may exceed 1.
        tables: By algorithm.
        problem: Where and why the sequence is impossible, or empty.
    """

    nodes: tuple[str, ...]
    titles: tuple[str, ...]
    owner: np.ndarray
    symbols: list[str]
    numbers: list[str]
    are_densities: bool
    start: np.ndarray
    transitions: np.ndarray
    ends: np.ndarray
    emissions: np.ndarray
    tables: dict[str, np.ndarray]
    log_likelihood: float
    problem: str

    def __len__(self) -> int:
        return len(self.emissions)

    def pointers(self, position: int) -> np.ndarray:
        """The best node before each Viterbi cell of a column; -1 in the first column, and where no path arrives."""
        best = self.tables["viterbi"]
        if position == 0:
            return np.full(len(self.nodes), -1)
        return np.where(best[position] > -np.inf, (best[position - 1][:, None] + self.transitions).argmax(axis=0), -1)

    @cached_property
    def path(self) -> list[int]:
        """The nodes that the traceback visits, in the sequence's order; empty if the sequence is impossible."""
        best = self.tables["viterbi"]
        nodes = [int((best[-1] + self.ends).argmax())]
        for column in best[-2::-1]:
            nodes.append(int((column + self.transitions[:, nodes[-1]]).argmax()))
        return [] if self.problem else nodes[::-1]

    def working(self, algorithm: str, position: int, node: int, most: int = 5) -> Working:
        """The arithmetic of one cell, with its `most` largest terms listed. Positions count from 0."""
        if algorithm not in _WORKED:
            raise InputError(f"Cells are worked out for {listing(_WORKED)}; a posterior is forward times backward.")
        table, is_backward = self.tables[algorithm], algorithm == "backward"
        emission, value = 0.0 if is_backward else float(self.emissions[position, node]), float(table[position, node])
        if position == (len(self) - 1 if is_backward else 0):
            return Working([], 0, -np.inf, float((self.ends if is_backward else self.start)[node]), emission, value)
        if is_backward:
            factors = np.array([table[position + 1], self.transitions[node], self.emissions[position + 1]])
        else:
            factors = np.array([table[position - 1], self.transitions[:, node]])
        totals = factors.sum(axis=0)
        order = np.arange(len(totals))
        if len(totals) > most:
            order = np.argsort(-totals, kind="stable")[: max(np.count_nonzero(totals > -np.inf), 1)]
        combine = np.maximum if algorithm == "viterbi" else np.logaddexp
        terms = [Term(at, tuple(factors[:, at].tolist()), float(totals[at])) for at in order[:most].tolist()]
        rest = float(combine.reduce(totals[order[most:]], initial=-np.inf))
        return Working(terms, len(order[most:]), rest, float(combine.reduce(totals)), emission, value)

    def _repr_html_(self) -> str:
        rows = ([name, *row] for name, row in zip(self.titles, self.tables["forward"][:50].T.tolist(), strict=True))
        note = f"Forward values as natural logs. Log-likelihood {self.log_likelihood:.3f}. {self.problem}"
        return notebook.block("Trellis", note, notebook.table(["state", *self.symbols], rows))

    def frame(self, algorithm: str) -> "pd.DataFrame":
        """A table as it is drawn: a row for each node and a column for each position."""
        columns = [f"{at} {symbol}".strip() for at, symbol in zip(self.numbers, self.symbols, strict=True)]
        return pd.DataFrame(self.tables[algorithm].T, pd.Index(self.nodes, name="state (natural logs)"), columns)


def trellis(model: HMM, sequence: str | Record | np.ndarray) -> Trellis:
    """Work out every cell for one sequence, up to its first chain break. An impossible sequence is worked out too.

    >>> import hmmscope as hs
    >>> cell = hs.trellis(hs.load("casino"), "66").working("forward", 1, 1)
    >>> [round(float(np.exp(term.total)), 4) for term in cell.terms]
    [0.0042, 0.225]
    """
    batch, chain = encode(model, [only_record(sequence, model)]), model.derived(Chain)
    length = batch.offsets[1]
    check_range("For a trellis, states times length", length * chain.size, 1, LARGEST_TRELLIS)
    piece = Chunk(model, chain, batch, 0, 1)
    lattice = lattice_of(piece)
    score = lattice.log_likelihood
    tables = {"forward": lattice.forward, "backward": lattice.backward, "viterbi": lattice.viterbi}
    tables["posterior"] = tables["forward"] + tables["backward"] - (score if score > -np.inf else 0.0)

    def node_names(names: tuple[str, ...]) -> tuple[str, ...]:
        if not chain.expanded:
            return names
        before = [*model.states, "start"]
        return tuple(f"{before[node // chain.states]} › {names[state]}" for node, state in enumerate(chain.owner))

    symbols = batch.texts[0] if batch.texts else format_values(batch.values, digits=3)
    symbols = model.alphabet.split(batch.texts[0]) if model.alphabet else symbols
    numbering = batch.numberings[0] if batch.numberings else None
    places = range(length) if batch.places is None else batch.places[:length].tolist()
    return Trellis(
        node_names(model.states),
        node_names(model.titles),
        chain.owner,
        [symbols[at] for at in places],
        [str(numbering[at] if numbering else at + 1) for at in places],
        model.emissions.has_densities,
        logarithm(chain.start),
        logarithm(chain.transitions),
        logarithm(chain.ends),
        lattice.evidence,
        tables,
        score,
        "" if score > -np.inf else str(impossible(piece)),
    )
