"""Adapting a model's emissions to the sequences that it is about to decode."""

import numpy as np

from hmmscope.errors import InputError
from hmmscope.inference import engine
from hmmscope.inference.batch import Batch
from hmmscope.model.emissions.categorical import Categorical
from hmmscope.model.hmm import HMM


def refitted(model: HMM, batch: Batch) -> HMM:
    """The model after `model.refit.steps` of EM on the batch, with its own emissions as the pseudocounts."""
    refit, trained = model.refit, model.emissions
    if refit is None:
        return model
    if not isinstance(trained, Categorical):
        raise InputError(f"refit needs categorical emissions, but this model's are {trained.family}.")
    # Tied states pool their counts, so they share one table's worth of prior between them.
    sharers = 1 if trained.ties is None else (trained.ties == trained.ties[:, None]).sum(axis=1, keepdims=True)
    prior: np.ndarray = refit.weight * trained.probabilities / sharers
    for _ in range(refit.steps):
        counts = engine.expected_counts(model, batch).emissions
        model = model.with_(emissions=trained.reestimated(counts + prior, 0.0))
    return model
