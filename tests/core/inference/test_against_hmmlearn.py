import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from numpy.testing import assert_allclose
from tests.enumeration import random_model, random_rows

import hmmscope as hs
from hmmscope.data.alphabet import AMINO_ACIDS


@pytest.fixture(scope="module", params=[(2, 0.0), (10, 0.6), (36, 0.65), (70, 0.95)], ids=str)
def case(request):
    states, zeros = request.param
    random = np.random.default_rng(states)
    model = random_model(random, states, AMINO_ACIDS, zeros=0)
    model = model.with_(transitions=random_rows(random, states, states, zeros))
    codes = [random.integers(20, size=length) for length in [1, 2, 1500, *random.integers(20, 300, 60)]]
    peer = CategoricalHMM(states, n_features=20, init_params="", n_iter=3, tol=-np.inf, implementation="scaling")
    peer.startprob_, peer.transmat_ = model.start.copy(), model.transitions.copy()
    peer.emissionprob_ = model.emissions.probabilities.copy()
    return (
        model,
        ["".join(np.array(list(AMINO_ACIDS))[each]) for each in codes],
        peer,
        [each[:, None] for each in codes],
    )


def test_inference(case):
    model, texts, peer, codes = case
    assert_allclose(hs.log_likelihood(model, texts), [peer.score(each) for each in codes], rtol=1e-12)
    for mine, path, each in zip(hs.posteriors(model, texts), hs.viterbi(model, texts), codes, strict=True):
        assert_allclose(mine, peer.predict_proba(each), atol=1e-11)
        assert path.log_probability == pytest.approx(peer.decode(each)[0], rel=1e-12)


def test_three_em_steps(case):
    model, texts, peer, codes = case
    result = hs.fit(model, texts, max_iter=3, tol=0, pseudocount=0)
    peer.fit(np.concatenate(codes), list(map(len, codes)))
    assert_allclose(result.history, list(peer.monitor_.history), rtol=1e-12)
    assert_allclose(result.model.start, peer.startprob_, atol=1e-11)
    assert_allclose(result.model.transitions, peer.transmat_, atol=1e-11)
    assert_allclose(result.model.emissions.probabilities, peer.emissionprob_, atol=1e-11)
