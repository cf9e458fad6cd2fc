"""Which states of one model do the work of which states of another."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hmmscope import late_pandas as pd
from hmmscope.data.inputs import Sequences, as_records
from hmmscope.data.records import in_groups
from hmmscope.errors import InputError
from hmmscope.inference import engine
from hmmscope.inference.encoding import encode
from hmmscope.inference.examples import examples
from hmmscope.model.hmm import HMM

_CELLS_A_STEP = 20_000_000  # Of posteriors: enough to fill every thread's lanes, and no more memory than that needs.


@dataclass(frozen=True, eq=False)
class StateMatch:
    """`together` is the (first's states, second's states) expected number of positions spent in both at once."""

    first: HMM
    second: HMM
    together: np.ndarray

    @property
    def overlap(self) -> "pd.DataFrame":
        """For each pair, the positions that they share over the geometric mean of their own: from 0 to 1."""
        scale = np.sqrt(np.outer(self.together.sum(axis=1), self.together.sum(axis=0)))
        values = self.together / np.maximum(scale, 1e-300)
        return pd.DataFrame(values, pd.Index(self.first.states, name="state"), list(self.second.states))

    @property
    def table(self) -> "pd.DataFrame":
        """Each state of the first model, its closest in the second, and whether each is the other's closest."""
        overlap = self.overlap.to_numpy()
        best, own = overlap.argmax(axis=1), np.arange(len(overlap))
        columns = {
            "closest": np.array(self.second.states)[best],
            "overlap": overlap[own, best],
            "mutual": overlap.argmax(axis=0)[best] == own,
            "positions": self.together.sum(axis=1),
        }
        return pd.DataFrame(columns, pd.Index(self.first.states, name="state"))


def matching_steps(first: HMM, second: HMM, sequences: Sequences | None = None) -> Iterator[StateMatch]:
    """`match_states` on ever more of the sequences."""
    records, together = examples(first) if sequences is None else as_records(sequences, first), np.zeros(())
    if not records:
        raise InputError("There are no sequences on which to match the states.")
    for group in in_groups(records, _CELLS_A_STEP // (len(first.states) + len(second.states))):
        batches = [encode(model, group) for model in (first, second)]
        if batches[0].offsets != batches[1].offsets:
            raise InputError(
                f"{first.name} and {second.name} do not see the same positions, so they cannot be matched."
            )
        mine, theirs = engine.posteriors(first, batches[0])[0], engine.posteriors(second, batches[1])[0]
        yield StateMatch(first, second, together := together + mine.T @ theirs)


def match_states(first: HMM, second: HMM, sequences: Sequences | None = None) -> StateMatch:
    """Match states by the positions that both give to them, without labels. By default, on the first's examples.

    >>> import hmmscope as hs
    >>> casino = hs.load("casino")
    >>> match_states(casino, casino.reordered([1, 0], ["x", "y"])).table["closest"].tolist()
    ['y', 'x']
    """
    return deque(matching_steps(first, second, sequences), maxlen=1).pop()
