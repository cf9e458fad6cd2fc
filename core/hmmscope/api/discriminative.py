"""Tuning a trained model for its labels."""

from hmmscope.api.encoding import encode
from hmmscope.data.inputs import Sequences
from hmmscope.errors import InputError, check_range, listing
from hmmscope.model.hmm import HMM
from hmmscope.training.discriminative import OBJECTIVES, Objective, discriminative_steps
from hmmscope.training.em import Fit, Progress


def fit_discriminative(
    model: HMM,
    records: Sequences,
    passes: int = 10,
    *,
    objective: Objective = "residues",
    rate: float = 0.05,
    batch_size: int = 64,
    generative_weight: float = 0.0,
    seed: int = 0,
    progress: Progress | None = None,
) -> Fit:
    """Adjust a model, best one that EM has trained, so that it labels well. It stays a plain HMM, and zeros stay zeros.

    EM spends parameters on describing the sequences. This spends them on the labels, so the result predicts better
    but its samples and likelihoods are less like the data's.

    Args:
        passes: Passes over the data. All are run, with a rate that falls to zero.
        objective: `"residues"` raises the log posterior of each position's own label, which suits the posterior
            decoder and keeps its confidence honest. `"labelling"` raises that of the whole string of labels
            (conditional maximum likelihood), at half the cost.
        rate: Adam's first step size, in logits.
        generative_weight: How much of EM's own objective to add.
        progress: Called after each pass with 0 and the step. It may raise to cancel.

    >>> import hmmscope as hs
    >>> rolls = hs.sample(hs.load("casino"), n=20)
    >>> len(fit_discriminative(hs.load("casino"), rolls, passes=2).history)
    2
    """
    check_range("The number of passes", passes, 0)
    check_range("The rate", rate, 0, 1)
    check_range("batch_size", batch_size, 1)
    check_range("generative_weight", generative_weight, 0, 1e6)
    check_range("The seed", seed, 0)
    if objective not in OBJECTIVES:
        raise InputError(f"The objective {objective!r} is unknown. Choose from {listing(OBJECTIVES)}.")
    batch = encode(model, records, use_labels=True)
    if batch.mask is None or not batch.mask.rows.any():
        raise InputError("Discriminative training needs labels, and these sequences have none.")
    history = []
    for step in discriminative_steps(
        model.with_(card=model.card.after_training()) if passes else model,
        batch,
        passes=passes,
        objective=objective,
        rate=rate,
        batch_size=batch_size,
        generative_weight=generative_weight,
        seed=seed,
    ):
        model = step.model
        history.append(step.objective)
        if progress:
            progress(0, step)
    return Fit(model, history, "step limit")
