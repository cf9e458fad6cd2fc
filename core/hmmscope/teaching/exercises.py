"""Small problems to do by hand, each fixed by a seed."""

import re
from dataclasses import dataclass

import numpy as np

from hmmscope.errors import InputError, listing
from hmmscope.inference.sampling import generator, sample
from hmmscope.model.hmm import HMM
from hmmscope.numeric import parse_number
from hmmscope.teaching.editing import is_editable
from hmmscope.teaching.trellis import Trellis, trellis

KINDS = ("forward", "viterbi", "posterior")
_TOLERANCE = 0.006  # Three significant digits, rounded on the way.
_CLEAR_LEAD = 0.05
_LENGTH, _MOST_TRIES = 3, 200
MOST_STATES = 4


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
            return abs(parse_number(reply) - self.answer) <= _TOLERANCE * self.answer
        # A state goes by its name or, if no other state shares it, by its label.
        has_own_labels = len({label.casefold() for label in self.model.labels}) == len(self.model.labels)
        for names in (self.model.states, self.model.labels) if has_own_labels else (self.model.states,):
            known = [name.casefold() for name in names]
            pattern = "|".join([*map(re.escape, sorted(known, key=len, reverse=True)), r"[^\W_]"])
            path = re.findall(pattern, reply.casefold())
            if len(path) == len(self.trellis) and set(path) <= set(known):
                return path == [known[node] for node in self.trellis.path]
        raise InputError(f"Give {len(self.trellis)} states, each {' or '.join(self.model.states)}.")


def _has_close_call(table: Trellis) -> bool:
    """Whether rounding could change which way a Viterbi choice goes."""
    cells = [table.working("viterbi", at, node) for at in range(1, len(table)) for node in range(len(table.nodes))]
    choices = [[term.total for term in cell.terms] for cell in cells] + [table.tables["viterbi"][-1] + table.ends]
    ranked = (sorted(totals, reverse=True) for totals in choices)
    return any(best - second < _CLEAR_LEAD for best, second, *_ in ranked if second > -np.inf)


def suits_exercises(model: HMM) -> bool:
    """Whether the model is small enough for its tables to be filled in by hand."""
    return is_editable(model) and 2 <= len(model.states) <= MOST_STATES


def _in_tenths(random: np.random.Generator, seed: int) -> HMM:
    first, *tenths = random.integers([2, 6, 1, 6, 1], [9, 10, 6, 10, 5]).tolist()
    start, *rows = ([value / 10, (10 - value) / 10] for value in (first, *tenths))
    return HMM.categorical(start, rows[:2], rows[2:], "ab", states=["X", "Y"], name=f"exercise {seed}")


def exercise(seed: int = 0, kind: str = "forward", model: HMM | None = None) -> Exercise:
    """A few symbols, and a question on their `forward`, `viterbi` or `posterior` table.

    Without a `model`, the seed also picks one of two states, in tenths.

    >>> problem = exercise(7, "viterbi")
    >>> problem.is_right(problem.answer)
    True
    """
    if kind not in KINDS:
        raise InputError(f"The kind of exercise must be one of {listing(KINDS)}.")
    random = generator(seed)
    if model is not None and not suits_exercises(model):
        raise InputError(f"An exercise needs a plain table of symbols, and 2 to {MOST_STATES} states.")
    given = model
    for _ in range(_MOST_TRIES):
        model = given or _in_tenths(random, seed)
        length = _LENGTH if model.ends.all() else _LENGTH + 1  # One more for the symbol that ends it.
        sequence = "".join(random.choice(model.emissions.display().columns, length))
        if given is not None:  # Its own samples, since a random sequence may be impossible.
            sequence = sample(given, 1, length, int(random.integers(2**31)))[0].sequence
        table = trellis(model, sequence)
        if len(set(table.symbols)) > 1 and not (_has_close_call(table) and (given is None or kind == "viterbi")):
            break
    else:
        raise InputError("No short sequence gives this model a clear answer. Try another kind of question.")
    answer: float | str
    if kind == "forward":
        question = f"What is the probability that the model emits {sequence}?"
        answer = float(np.exp(table.log_likelihood))
    elif kind == "viterbi":
        question = f"Which path of states is the most probable, given {sequence}?"
        separator = " " if max(map(len, model.states)) > 1 else ""
        answer = separator.join(model.states[node] for node in table.path)
    else:
        question = f"Given {sequence}, what is the probability that the second state was {model.states[0]}?"
        answer = float(np.exp(table.tables["posterior"][1, 0]))
    return Exercise(kind, seed, model, sequence, table, question, answer)
