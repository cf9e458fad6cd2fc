"""The architecture that assumes nothing: training alone decides which transitions stay."""

from collections.abc import Sequence

from pydantic import Field

from hmmscope.alphabet import Alphabet
from hmmscope.api.architecture import Architecture
from hmmscope.api.building import States, initial_model
from hmmscope.model.hmm import HMM
from hmmscope.records import Record


class Plain(Architecture):
    """Any number of states for each class, all connected, each with its own symbol probabilities."""

    alphabet: Alphabet | None = Field(None, description="The symbols.")

    def build(self, records: Sequence[Record], states: States, seed: int) -> HMM:
        return initial_model(records, states, alphabet=self.alphabet, seed=seed)


ARCHITECTURE = Plain
