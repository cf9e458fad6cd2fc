"""Giving a trained model's emissions a memory, smoothed towards what they were without one."""

from collections.abc import Sequence

import numpy as np

from hmmscope.inference.batch import Batch
from hmmscope.inference.engine import expected_counts, posteriors
from hmmscope.model.emissions.contextual import NO_CONTEXT, Contextual, table_shape
from hmmscope.model.hmm import HMM
from hmmscope.training.cross_validation import Fold

_WEIGHTS = 2.0 ** np.arange(0, 16.5, 0.5)


def remembering(model: HMM, lags: Sequence[int], previous_state: bool) -> HMM:
    """A memoryless model with room for these contexts. Every probability is as it was."""
    emissions = model.emissions
    assert isinstance(emissions, Contextual)
    shape = table_shape(emissions.states, previous_state, lags, len(emissions.symbols))
    tables = np.broadcast_to(emissions.tables, shape)
    return model.with_(emissions=Contextual(tables, emissions.alphabet, lags, emissions.marks))


def backoff_weight(counts: np.ndarray, centre: np.ndarray) -> float:
    """The Dirichlet prior's weight under which these rows of counts are likeliest. No held-out data is needed."""
    from scipy.special import gammaln

    used = (counts > 0) & (centre > 0)
    seen, shares, totals = counts[used], np.broadcast_to(centre, counts.shape)[used], counts.sum(axis=-1)

    def evidence(weight: float) -> float:
        by_symbol = gammaln(seen + weight * shares) - gammaln(weight * shares)
        return by_symbol.sum() + (gammaln(weight) - gammaln(totals + weight)).sum()

    return float(max(_WEIGHTS, key=evidence))


def backed_off(model: HMM, counts: np.ndarray, weight: float | None) -> HMM:
    """Start each context of a `remembering` model from its context-free row, itself shrunk to the state's own."""
    emissions = model.emissions
    assert isinstance(emissions, Contextual)
    pooled, alone = counts.sum(axis=2, keepdims=True), emissions.tables[:, :, NO_CONTEXT:]
    smoothed = pooled + backoff_weight(pooled, alone) * alone
    centre = smoothed / smoothed.sum(axis=-1, keepdims=True)
    if weight is None:
        weight = backoff_weight(counts[:, :, :NO_CONTEXT], centre) if any(emissions.lags) else 0.0
    tables = np.broadcast_to(centre, counts.shape)
    return model.with_(emissions=Contextual(tables, emissions.alphabet, emissions.lags, emissions.marks, weight))


def held_out_right(model: HMM, batch: Batch, folds: Sequence[Fold], weight: float | None, pseudocount: float) -> int:
    """How many labels a `remembering` model gets right, by cross-validation within a labelled batch."""
    parts = [batch.take(fold) for fold in folds]
    counts = np.array([expected_counts(model, part).emissions for part in parts])
    right = 0
    for number, part in enumerate(parts):
        others = np.delete(counts, number, axis=0).sum(axis=0)
        emissions = backed_off(model, others, weight).emissions.reestimated(others, pseudocount)
        classes = posteriors(model.with_(emissions=emissions), part.masked(None), by_class=True)[0].argmax(axis=1)
        assert part.mask is not None
        right += int(np.count_nonzero((part.mask.allowed @ model.membership.T)[part.mask.rows, classes]))
    return right
