"""Baum-Welch laid open: two runs on data that a known model drew, with every step's counts."""

from dataclasses import dataclass

import numpy as np

from hmmscope.inference.batch import Batch
from hmmscope.inference.encoding import encode
from hmmscope.inference.engine import Counts, expected_counts, log_likelihoods
from hmmscope.inference.sampling import generator, sample
from hmmscope.model.hmm import HMM
from hmmscope.model.probabilities import random_rows
from hmmscope.training.em import maximised

SYMBOLS, _SEQUENCES = 1_200, 8
_MOST_TRIES, _MOST_STEPS = 6, 200
_SETTLED = 5e-4  # A gain in log-likelihood.
_DISTINCT = 2.0


@dataclass(frozen=True)
class Run:
    """`counts[k]` are expected under `models[k]`, and normalising them gives `models[k + 1]`."""

    models: list[HMM]
    counts: list[Counts]
    converged: bool

    @property
    def log_likelihoods(self) -> list[float]:
        return [each.log_likelihood for each in self.counts]


@dataclass(frozen=True)
class TwoStarts:
    """The better run comes first. `differ` says whether they settled in different optima."""

    sequences: list[str]
    true_log_likelihood: float
    runs: tuple[Run, Run]
    differ: bool


def _run(model: HMM, batch: Batch) -> Run:
    models, counts = [model], []
    for _ in range(_MOST_STEPS):
        counts.append(expected_counts(models[-1], batch))
        models.append(maximised(models[-1], counts[-1], pseudocount=0.0))
        if len(counts) > 20 and counts[-1].log_likelihood - counts[-2].log_likelihood < _SETTLED:
            return Run(models, counts, converged=True)
    return Run(models, counts, converged=False)


def _random_start(model: HMM, batch: Batch, stickiness: float, random: np.random.Generator) -> HMM:
    size = len(model.states)
    steps = random_rows(model.transitions, random) * np.where(np.eye(size), stickiness, 1.0)
    return model.with_(
        start=random_rows(model.start, random),
        transitions=steps / steps.sum(axis=1, keepdims=True),
        emissions=model.emissions.randomised(batch.values, random),
        states=[f"state {number}" for number in range(1, size + 1)],
    )


def two_starts(model: HMM, seed: int = 0) -> TwoStarts:
    """Hide a model behind its own symbols, and learn it back from a start that likes to stay and one that switches.

    The aim is to show two optima, so data and starts are drawn again, a few times, until the runs end apart.
    """
    random = generator(seed)
    for _ in range(_MOST_TRIES):
        samples = sample(model, _SEQUENCES, SYMBOLS // _SEQUENCES, int(random.integers(2**31)))
        sequences = [each.sequence for each in samples]
        batch = encode(model, sequences)
        runs = (_run(_random_start(model, batch, stickiness, random), batch) for stickiness in (8.0, 0.1))
        better, worse = sorted(runs, key=lambda run: -run.log_likelihoods[-1])
        lead = better.log_likelihoods[-1] - worse.log_likelihoods[-1]
        differ = better.converged and worse.converged and lead > _DISTINCT
        if differ:
            break
    return TwoStarts(sequences, float(log_likelihoods(model, batch).sum()), (better, worse), differ)
