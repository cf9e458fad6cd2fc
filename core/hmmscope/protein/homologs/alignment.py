"""One prediction from a family of homologs: each row is decoded alone, and the posteriors are averaged."""

from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hmmscope.data.records import Record
from hmmscope.errors import InputError
from hmmscope.inference import decoders, engine
from hmmscope.inference.batch import Batch
from hmmscope.inference.decoders import Decoding
from hmmscope.model.hmm import HMM

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Family:
    """A query and its homologs.

    Attributes:
        records: The rows without their gaps and with their insertions, the query first.
        places: (rows, query length): the index in each row of the symbol that is aligned with each of the query's, or
            -1 at a gap. None if the rows are not aligned.
    """

    records: tuple[Record, ...]
    places: np.ndarray | None = field(default=None, repr=False)

    @property
    def query(self) -> Record:
        return self.records[0]

    def __len__(self) -> int:
        return len(self.records)

    def __repr__(self) -> str:
        return f"<Family of {self.query.id}: {len(self):,} {'unaligned ' * (self.places is None)}rows>"

    def distinct(self) -> "Family":
        """Each row once. Henikoff weights alone would still let copies tilt the result."""
        first: dict[tuple[str, bytes], int] = {}
        for row, record in enumerate(self.records):
            first.setdefault((record.sequence, b"" if self.places is None else self.places[row].tobytes()), row)
        rows = list(first.values())
        return Family(tuple(self.records[row] for row in rows), None if self.places is None else self.places[rows])

    def with_query(self, query: Record) -> "Family":
        """The family under another record of the same sequence, whose name, chain breaks and tracks then count."""
        if query.sequence.upper().removesuffix("*") != self.query.sequence.upper():
            raise InputError(f"The first row of the family of {query.id} is not the sequence of {query.id}.")
        return Family((query, *self.records[1:]), self.places)

    def continued(self, unknown: str, most: int) -> "Family":
        """The family with up to `most` unknown symbols wherever a row stops short of an end of the query's chain."""
        assert self.places is not None
        edges = np.array([0, *self.query.breaks, self.places.shape[1]])
        records, places = list(self.records), self.places.copy()
        for row, (record, own) in enumerate(zip(self.records[1:], self.places[1:], strict=True), 1):
            chains: list[str] = []
            for begin, end in pairwise([0, *record.breaks, len(record.sequence)]):
                columns = np.flatnonzero((own >= begin) & (own < end))
                before = after = 0
                if len(columns):
                    first, last = columns[[0, -1]]
                    low, high = edges[edges <= first][-1], edges[edges > last][0]
                    missing = (first - low) - (own[first] - begin), (high - last) - (end - own[last])
                    before, after = np.clip(missing, 0, most).tolist()
                places[row, columns] += sum(map(len, chains)) + before - begin
                chains.append(unknown * before + record.sequence[begin:end] + unknown * after)
            records[row] = Record(record.id, "".join(chains), breaks=tuple(accumulate(map(len, chains[:-1]))))
        return Family(tuple(records), places)

    def symbols(self) -> np.ndarray:
        """(rows, query length) code points of the aligned symbols, with 0 at a gap."""
        assert self.places is not None
        text = "".join(record.sequence for record in self.records)
        begins = np.cumsum([0, *(len(record.sequence) for record in self.records[:-1])])
        codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.int32)
        return np.where(self.places < 0, 0, codes[self.places + begins[:, None]])


class Consensus(NamedTuple):
    """A family's prediction and what went into it.

    Attributes:
        decoding: The query's labels, with the merged class posteriors.
        family: The distinct rows.
        weights: Each row's Henikoff weight. They sum to 1.
        row_posteriors: (rows, query length, classes): each row's own class posteriors; NaN at a gap.
    """

    decoding: Decoding
    family: Family
    weights: np.ndarray
    row_posteriors: np.ndarray

    @property
    def identities(self) -> np.ndarray:
        """The share of each row's aligned symbols that equal the query's."""
        symbols = self.family.symbols()
        return (symbols == symbols[0]).sum(axis=1) / np.maximum((symbols > 0).sum(axis=1), 1)

    def table(self) -> "pd.DataFrame":
        """Each row's weight, identity, and likeliest class at each of the query's positions."""
        import pandas as pd

        names = np.array([*self.decoding.model.classes, "-"])
        labels = ["".join(row) for row in names[self.row_classes].tolist()]
        ids = [record.id for record in self.family.records]
        return pd.DataFrame({"id": ids, "weight": self.weights, "identity": self.identities, "labels": labels})

    @property
    def row_classes(self) -> np.ndarray:
        """(rows, query length): each row's likeliest class; -1 at a gap."""
        return np.where(np.isnan(self.row_posteriors[..., 0]), -1, self.row_posteriors.argmax(axis=2))


def henikoff_weights(symbols: np.ndarray) -> np.ndarray:
    """Position-based weights (Henikoff and Henikoff 1994) for (rows, columns) symbols, where 0 is a gap.

    A column has one vote, shared equally among its kinds of symbol and then among the rows that have each kind.

    >>> henikoff_weights(np.array([[1, 1], [1, 1], [2, 2]])).tolist()
    [0.25, 0.25, 0.5]
    """
    shares, kinds = np.zeros(symbols.shape), np.zeros(symbols.shape[1])
    for code in np.flatnonzero(np.bincount(symbols.ravel())[1:]) + 1:
        has = symbols == code
        shares += has / np.maximum(has.sum(axis=0), 1)
        kinds += has.any(axis=0)
    weights = (shares / kinds).sum(axis=1)
    return weights / weights.sum()


def consensus(model: HMM, family: Family, batch: Batch, decoder: str) -> Consensus:
    """Merge the posteriors of an aligned family's distinct rows, which `batch` holds."""
    assert family.places is not None
    posteriors, scores = engine.posteriors(model, batch, by_class=True)
    present = family.places >= 0
    rows = posteriors[family.places + np.array(batch.bounds[:-1])[:, None]]
    weights = henikoff_weights(family.symbols())
    votes = weights[:, None] * present
    merged = np.einsum("rp,rpc->pc", votes / votes.sum(axis=0), rows)
    rows[~present] = np.nan
    return Consensus(decoders.label(model, batch.take([0]), decoder, merged, scores)[0], family, weights, rows)
