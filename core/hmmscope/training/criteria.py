"""The Bayesian information criterion, as Martin, Gibrat and Rodolphe (2006) use it."""

import math

import numpy as np

from hmmscope.inference.batch import Batch
from hmmscope.inference.engine import expected_counts
from hmmscope.model.hmm import HMM
from hmmscope.model.probabilities import free_parameters

FEWEST_EXPECTED_USES = 1.0  # EM only approaches zero, so a transition used less than this in all the data counts as 0.


def supported_parameters(model: HMM, batch: Batch) -> int:
    """Free parameters, leaving out the transitions that the data does not use."""
    uses = expected_counts(model, batch).transitions
    return free_parameters(np.where(uses >= FEWEST_EXPECTED_USES, uses, 0)) + model.emissions.parameter_count()


def bic(log_likelihood: float, parameters: int, positions: int) -> float:
    """log L - k/2 log N. Higher is better."""
    return log_likelihood - parameters / 2 * math.log(positions)
