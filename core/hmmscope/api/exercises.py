"""Small problems to do by hand, each fixed by a seed."""

import re
from dataclasses import dataclass

import numpy as np

from hmmscope.api.sampling import generator
from hmmscope.api.trellis import Trellis, trellis
from hmmscope.errors import InputError, listing
from hmmscope.io.numbers import parse_number
from hmmscope.model.hmm import HMM

KINDS = ("forward", "viterbi", "posterior")
_TOLERANCE = 0.006  # Three significant digits, rounded on the way.
_CLEAR_LEAD = 0.05


@dataclass(frozen=True)
class Exercise:
    """A question about `sequence` under `model`. `answer` is a probability, or a path as text."""

    kind: str
    seed: int
    model: HMM
    sequence: str
    trellis: Trellis
    question: str
    answer: float | str

    def is_right(self, reply: str) -> bool:
        """Raises `InputError` if the reply is not the right sort of thing."""
        if isinstance(self.answer, float):
            return abs(parse_number(reply) / self.answer - 1) <= _TOLERANCE
        path = re.sub(r"[\W_]", "", reply).upper()
        if len(path) != len(self.answer) or not set(path) <= set(self.model.states):
            raise InputError(f"Give {len(self.answer)} states, each {' or '.join(self.model.states)}.")
        return path == self.answer


def _has_close_call(table: Trellis) -> bool:
    """Whether rounding could change which way a Viterbi choice goes."""
    cells = [table.working("viterbi", at, node) for at in range(1, len(table)) for node in (0, 1)]
    gaps = [cell.terms[0].total - cell.terms[1].total for cell in cells] + [np.ptp(table.tables["viterbi"][-1])]
    return bool(np.abs(gaps).min() < _CLEAR_LEAD)


def exercise(seed: int = 0, kind: str = "forward") -> Exercise:
    """A two-state model in tenths, three symbols, and a question on the `forward`, `viterbi` or `posterior` table.

    >>> problem = exercise(7, "viterbi")
    >>> problem.is_right(problem.answer)
    True
    """
    if kind not in KINDS:
        raise InputError(f"The kind of exercise must be one of {listing(KINDS)}.")
    random = generator(seed)
    while True:
        first, *tenths = random.integers([2, 6, 1, 6, 1], [9, 10, 6, 10, 5]).tolist()
        start, *rows = ([value / 10, (10 - value) / 10] for value in (first, *tenths))
        model = HMM.categorical(start, rows[:2], rows[2:], "ab", states=["X", "Y"], name=f"exercise {seed}")
        sequence = "".join(random.choice(["a", "b"], 3))
        table = trellis(model, sequence)
        if len(set(sequence)) > 1 and not _has_close_call(table):
            break
    questions: dict[str, tuple[str, float | str]] = {
        "forward": (f"What is the probability that the model emits {sequence}?", float(np.exp(table.log_likelihood))),
        "viterbi": (
            f"Which path of states is the most probable, given {sequence}?",
            "".join(model.states[node] for node in table.path),
        ),
        "posterior": (
            f"Given {sequence}, what is the probability that the second state was X?",
            float(np.exp(table.tables["posterior"][1, 0])),
        ),
    }
    return Exercise(kind, seed, model, sequence, table, *questions[kind])
