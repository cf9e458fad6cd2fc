"""One piece in logs: the fallback for scaling, and the source of every number in a trellis."""

import math
from functools import cached_property

import numpy as np

from hmmscope.errors import InputError
from hmmscope.inference.chain import Chain
from hmmscope.inference.chunks import Chunk, check_size
from hmmscope.kernels import logspace
from hmmscope.model.probabilities import logarithm


class LogLattice:
    """Forward, backward and Viterbi tables, as (positions, nodes) natural logs, for a table of log evidence."""

    def __init__(self, chain: Chain, evidence: np.ndarray) -> None:
        self.chain, self.evidence = chain, evidence

    def _onward(self, best: bool) -> tuple[np.ndarray, np.ndarray]:
        arriving, shifts = logspace.sweep(logarithm(self.chain.start), *self.chain.edges, self.evidence, best)
        return arriving + self.evidence, shifts

    @cached_property
    def _forward(self) -> tuple[np.ndarray, np.ndarray]:
        return self._onward(best=False)

    @cached_property
    def _backward(self) -> tuple[np.ndarray, np.ndarray]:
        sources, targets, weights = self.chain.edges
        reversed_evidence = self.evidence[::-1].copy()
        values, shifts = logspace.sweep(logarithm(self.chain.ends), targets, sources, weights, reversed_evidence, False)
        return values[::-1], shifts

    @property
    def forward(self) -> np.ndarray:
        """log P(symbols up to and at the position, node)."""
        values, shifts = self._forward
        return values + shifts.cumsum()[:, None]

    @property
    def backward(self) -> np.ndarray:
        """log P(symbols after the position, an allowed end | node)."""
        values, shifts = self._backward
        return values + shifts.cumsum()[::-1, None]

    @property
    def viterbi(self) -> np.ndarray:
        """The log-probability of the best path into each node, with the symbols so far."""
        values, shifts = self._onward(best=True)
        return values + shifts.cumsum()[:, None]

    @property
    def ahead(self) -> np.ndarray:
        """Evidence times backward, up to a factor for each position."""
        return self.evidence + self._backward[0]

    @cached_property
    def log_likelihood(self) -> float:
        values, shifts = self._forward
        return float(np.logaddexp.reduce(values[-1] + logarithm(self.chain.ends))) + math.fsum(shifts)

    def posteriors(self) -> np.ndarray:
        joint = self._forward[0] + self._backward[0]
        weights = np.exp(joint - joint.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def transition_counts(self) -> np.ndarray:
        sources, targets, weights = self.chain.edges
        counts = np.zeros_like(self.chain.transitions)
        counts[sources, targets] = logspace.edge_counts(sources, targets, weights, self._forward[0], self.ahead)
        return counts

    def first_dead_position(self) -> int | None:
        """The first position that no path reaches, if there is one."""
        dead = np.flatnonzero(np.isneginf(self._forward[0]).all(axis=1))
        return int(dead[0]) if len(dead) else None


def lattice_of(piece: Chunk) -> LogLattice:
    check_size(piece.chain, piece.batch)
    return LogLattice(piece.chain, piece.log_table())


class ImpossibleError(InputError):
    """A sequence with probability zero. `record` names it and `position` counts from 1."""

    record: str = ""
    position: int = 0


def impossible(piece: Chunk) -> ImpossibleError:
    """The error for a piece with probability zero, saying where its last path dies and why."""
    lattice = lattice_of(piece)
    dead = lattice.first_dead_position()
    allowed = "no state" if piece.batch.mask is None else "no state that its label allows"
    if dead is None:
        dead, why = len(lattice.evidence) - 1, "no path that gets there is in a state that may end a sequence"
    elif np.isneginf(lattice.evidence[dead]).all():
        why = f"{allowed} can emit the symbol there"
    else:
        why = f"{allowed} can both {'be reached there' if dead else 'start a sequence'} and emit the symbol"
    name, place = piece.batch.locate(piece.part.start + dead)
    error = ImpossibleError(f"{name} is impossible under this model at position {place}: {why}.")
    error.record, error.position = name, place
    return error
