"""A model's transitions in the forms that the kernels take, each built when first needed."""

from functools import cached_property

import numpy as np

from hmmscope.errors import MOST_STATES, check_range
from hmmscope.kernels import sampling
from hmmscope.kernels.layout import Operator, build_operator
from hmmscope.model.hmm import HMM
from hmmscope.model.probabilities import logarithm


class Chain:
    """The Markov chain that the recursions run on. Get it with `model.derived(Chain)`.

    Its nodes are the model's states or, where emissions depend on the previous state, (previous, state) pairs.
    `owner` gives each node's state.
    """

    def __init__(self, model: HMM) -> None:
        count = self.states = len(model.states)
        self.expanded = model.emissions.uses_previous_state
        self.owner = np.arange(count)
        self.start, self.transitions = model.start, model.transitions
        if self.expanded:
            check_range("The number of state pairs", count * (count + 1), 1, 2 * MOST_STATES)
            previous, self.owner = np.divmod(np.arange(count * (count + 1)), count)
            self.start = np.where(previous == count, model.start[self.owner], 0.0)
            self.transitions = model.transitions[np.ix_(self.owner, self.owner)] * (self.owner[:, None] == previous)
        self.size = len(self.owner)
        self.ends = model.ends[self.owner].astype(float)
        self.class_of = model.class_of[self.owner]

    def by_state(self, values: np.ndarray, axis: int = -1) -> np.ndarray:
        """Sum node values back to states."""
        if not self.expanded:
            return values
        moved = np.moveaxis(values, axis, -1)
        return np.moveaxis(moved.reshape(*moved.shape[:-1], -1, self.states).sum(axis=-2), -1, axis)

    @cached_property
    def onward(self) -> Operator:
        return build_operator(self.transitions, self.start, self.ends)

    @cached_property
    def backward(self) -> Operator:
        return build_operator(self.transitions.T, self.ends, self.start)

    @cached_property
    def log_onward(self) -> Operator:
        return build_operator(logarithm(self.transitions), logarithm(self.start), logarithm(self.ends), -np.inf)

    @cached_property
    def legal(self) -> Operator:
        """Log weights that ask only whether a step is allowed."""
        steps, first, last = (np.where(part > 0, 0.0, -np.inf) for part in self._parts)
        return build_operator(steps, first, last, -np.inf)

    @property
    def _parts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.transitions, self.start, self.ends

    @cached_property
    def edges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Sources, targets and log weights of the transitions that are not zero."""
        sources, targets = np.nonzero(self.transitions)
        return sources.copy(), targets.copy(), np.log(self.transitions[sources, targets])

    @cached_property
    def smallest(self) -> float:
        return float(min(part[part > 0].min() for part in self._parts))

    @cached_property
    def steps(self) -> np.ndarray:
        """The transitions, with the start as a last row."""
        return np.vstack([self.transitions, self.start])

    @cached_property
    def alias_tables(self) -> tuple[np.ndarray, np.ndarray]:
        return sampling.alias_tables(self.steps)

    @cached_property
    def cost(self) -> int:
        """Roughly the processor cycles that one position takes."""
        return 2 * self.size + int(np.count_nonzero(self.transitions)) // 4 + 30
