import numpy as np
import pytest

import hmmscope as hs
from hmmscope.training.growth import pruned, split_states

CASINO = hs.load("casino")
ROLLS = hs.sample(CASINO, n=40, length=200, seed=1)


@pytest.mark.parametrize("objective", ["residues", "labelling"])
def test_it_mends_a_model_that_labels_badly_and_keeps_its_zeros(objective):
    poor = CASINO.with_(start=[1, 0], transitions=[[0.5, 0.5], [0.5, 0.5]])
    rolls = [record for record in ROLLS if record.labels[0] == "F"]
    first, second = (
        hs.fit_discriminative(poor, rolls, 20, objective=objective, rate=0.1, batch_size=4) for _ in range(2)
    )
    fresh = hs.sample(CASINO, n=100, length=200, seed=2)
    assert hs.evaluate(first.model, fresh).q3 > hs.evaluate(CASINO, fresh).q3 - 3 > hs.evaluate(poor, fresh).q3
    assert first.history[-1] > first.history[0] and not first.converged
    assert first.model.start[1] == 0 and first.model == second.model


def test_it_needs_labels():
    with pytest.raises(hs.InputError, match="needs labels"):
        hs.fit_discriminative(CASINO, ["123", hs.Record("p", "12", "??")])


def test_splitting_without_noise_changes_no_probability():
    assert hs.log_likelihood(split_states(CASINO, 0), ROLLS) == pytest.approx(hs.log_likelihood(CASINO, ROLLS))


def test_pruning_leaves_every_labelling_possible():
    sparse = pruned(split_states(split_states(CASINO)), ROLLS, least=1e9)
    assert np.count_nonzero(sparse.transitions, axis=1).tolist() == [2] * 8
    assert np.isfinite(hs.log_likelihood(sparse, [hs.Record("p", "123456", "FLFLLF")], use_labels=True)).all()
