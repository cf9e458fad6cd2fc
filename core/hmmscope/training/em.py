"""Expectation maximisation (Baum-Welch), in whole or mini-batches, with restarts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Literal, NamedTuple

import numpy as np

from hmmscope.inference.batch import Batch
from hmmscope.inference.engine import Counts, expected_counts
from hmmscope.model.hmm import HMM
from hmmscope.model.probabilities import log_prior, reestimated_rows

DEFAULT_PSEUDOCOUNT = 0.01
_FORGETTING = 0.5  # How much of the running counts the first mini-batches replace.
_FORGETTING_HALVED_AFTER = 10  # Passes over the data.


class Step(NamedTuple):
    """One pass over the data: the objective of the model that went in, and the model that came out."""

    model: HMM
    objective: float


@dataclass(frozen=True)
class Fit:
    """A trained model.

    Attributes:
        history: For each step, the objective before its update: the log-likelihood plus the pseudocounts' log prior.
        reason: Why training stopped.
        restart_objectives: Each restart's last objective. The best one was kept.
    """

    model: HMM
    history: list[float] = field(repr=False)
    reason: Literal["converged", "step limit"]
    restart_objectives: tuple[float, ...] = ()

    @property
    def converged(self) -> bool:
        return self.reason == "converged"


def maximised(model: HMM, counts: Counts, pseudocount: float) -> HMM:
    """The M step."""
    return model.with_(
        start=reestimated_rows(model.start, counts.start, pseudocount),
        transitions=reestimated_rows(model.transitions, counts.transitions, pseudocount),
        emissions=model.emissions.reestimated(counts.emissions, pseudocount),
    )


def model_log_prior(model: HMM, pseudocount: float) -> float:
    chain = log_prior(model.start, pseudocount) + log_prior(model.transitions, pseudocount)
    return chain + model.emissions.log_prior(pseudocount)


def batch_steps(model: HMM, batch: Batch, pseudocount: float) -> Iterator[Step]:
    """Plain EM, for as long as it is asked."""
    while True:
        counts = expected_counts(model, batch)
        objective = counts.log_likelihood + model_log_prior(model, pseudocount)
        model = maximised(model, counts, pseudocount)
        yield Step(model, objective)


def mini_batches(batch: Batch, size: int, random: np.random.Generator) -> Iterator[Batch]:
    """One shuffled pass over the records, in nearly equal parts."""
    return (
        batch.take(part.tolist()) for part in np.array_split(random.permutation(len(batch)), -(-len(batch) // size))
    )


def mini_batch_steps(
    model: HMM, batch: Batch, pseudocount: float, size: int, random: np.random.Generator
) -> Iterator[Step]:
    """Stepwise EM: the model follows a running mean of the mini-batches' counts, so one pass makes many updates.

    A pass's objective is summed over models that change as it goes, and may dip.
    """
    running = None
    # Without a pseudocount, a symbol missing from the first mini-batch would be ruled out for good.
    smoothing = max(pseudocount, 1e-9)
    for done in count():
        objective = model_log_prior(model, pseudocount)
        share = _FORGETTING / (1 + done / _FORGETTING_HALVED_AFTER)
        for part in mini_batches(batch, size, random):
            counts = expected_counts(model, part)
            objective += counts.log_likelihood
            counts = counts.times(batch.offsets[-1] / part.offsets[-1])
            running = counts if running is None else running.times(1 - share).plus(counts, share)
            model = maximised(model, running, smoothing)
        yield Step(model, objective)


def fit(
    model: HMM,
    batch: Batch,
    *,
    max_iter: int,
    tol: float,
    pseudocount: float,
    restarts: int = 1,
    batch_size: int | None = None,
    seed: int = 0,
    progress: Callable[[int, Step], None] | None = None,
) -> Fit:
    """Train from the model as given and from `restarts - 1` random emission tables, and keep the best."""
    fits = []
    for restart in range(restarts):
        random = np.random.default_rng([seed, restart]) if restart or batch_size else None
        current = model
        if random is not None and restart:
            current = model.with_(emissions=model.emissions.randomised(batch.values, random))
        if random is not None and batch_size:
            steps = mini_batch_steps(current, batch, pseudocount, batch_size, random)
        else:
            steps = batch_steps(current, batch, pseudocount)
        history: list[float] = []
        converged = False
        for step in islice(steps, max_iter):
            converged = tol > 0 and len(history) > 0 and abs(step.objective - history[-1]) < tol * batch.offsets[-1]
            current = step.model
            history.append(step.objective)
            if progress:
                progress(restart, step)
            if converged:
                break
        fits.append(Fit(current, history, "converged" if converged else "step limit"))
    best = max(fits, key=lambda each: each.history[-1:])
    return Fit(best.model, best.history, best.reason, tuple(each.history[-1] for each in fits if each.history))
