"""Measurements: each state emits numbers from a normal distribution."""

from collections.abc import Sequence

from hmmscope.data.features import values_of
from hmmscope.data.numbers import digits_of
from hmmscope.data.records import Record
from hmmscope.data.spelling import spelling_of
from hmmscope.model.hmm import HMM
from hmmscope.training.architectures.design import Architecture
from hmmscope.training.starts import States, initial_model


class Gaussian(Architecture):
    """Any number of states, all connected, each with a mean and a covariance. For sequences of numbers."""

    @classmethod
    def suits(cls, records: Sequence[Record], states: States) -> bool:
        """Numbers are measurements, unless all are digits in one column."""
        texts = [record.sequence for record in records[:500] if record.values is None]
        if not texts:
            return not all(record.sequence for record in records)
        return spelling_of([[text] for text in texts]) == "numbers" and not all(
            digits_of(values_of(record)) for record in records
        )

    def build(self, records: Sequence[Record], states: States, seed: int) -> HMM:
        return initial_model(records, states, emissions="gaussian", seed=seed)
