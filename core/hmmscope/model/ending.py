"""The End state of textbook diagrams. Here every state emits, so End emits a mark that closes the sequence."""

import numpy as np

from hmmscope.data.alphabet import Alphabet
from hmmscope.model.emissions.categorical import Categorical
from hmmscope.model.hmm import HMM, ClassInfo

END_STATE, END_SYMBOL = "End", "$"


def with_end_state(model: HMM, chances: np.ndarray, label: str = END_STATE) -> HMM:
    """Each state goes to End with its entry in `chances`, and shares the rest as before.

    A sequence with a final `$` then has the probability that the diagram gives it without one.
    """
    symbols, table, _ = model.emissions.display()
    steps, emitted = np.pad(model.transitions * (1 - chances)[:, None], (0, 1)), np.pad(table, (0, 1))
    steps[:, -1], emitted[-1, -1] = [*chances, 1], 1
    return model.with_(
        start=np.append(model.start, 0),
        transitions=steps,
        emissions=Categorical(emitted, Alphabet([*symbols, END_SYMBOL])),
        states=[*model.states, END_STATE],
        labels=[*model.labels, label],
        ends=np.arange(len(steps)) == len(model.states),
        class_info=[*model.class_info, ClassInfo(label=label, name=END_STATE)],
    )
