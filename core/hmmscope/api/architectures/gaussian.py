"""Measurements: each state emits numbers from a normal distribution."""

from collections.abc import Sequence

from hmmscope.api.architecture import Architecture
from hmmscope.api.building import States, initial_model
from hmmscope.api.encoding import number_batch
from hmmscope.api.sampling import generator
from hmmscope.data.alphabet import Alphabet
from hmmscope.data.records import Record
from hmmscope.model.families import gaussian
from hmmscope.model.hmm import HMM
from hmmscope.numeric import is_numbers


class Gaussian(Architecture):
    """Any number of states, all connected, each with a mean and a covariance. For sequences of numbers."""

    @classmethod
    def suits(cls, records: Sequence[Record], states: States) -> bool:
        """Whole numbers may be symbols, so they do not settle it."""
        first = records[0]
        return "values" in first.tracks or ("." in first.sequence and is_numbers(first.sequence))

    def build(self, records: Sequence[Record], states: States, seed: int) -> HMM:
        chain = initial_model(records, states, alphabet=Alphabet("x"))
        values = number_batch(records).values
        return chain.with_(emissions=gaussian.Gaussian.spread_over(values, len(chain.states), generator(seed)))


ARCHITECTURE = Gaussian
