import numpy as np
import pytest
from hmmlearn.hmm import GaussianHMM
from numpy.testing import assert_allclose
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from tests.enumeration import Enumeration, random_rows
from threadpoolctl import threadpool_limits

import hmmscope as hs


def random_gaussian(random, states, size, zeros=0.0):
    roots = random.normal(size=(states, size, size + 2))
    chain = random_rows(random, 1, states, zeros)[0], random_rows(random, states, states, zeros)
    return hs.HMM.gaussian(*chain, random.normal(0, 2, (states, size)), roots @ roots.mT / size)


def log_densities(model, values):
    pairs = zip(model.emissions.means, model.emissions.covariances, strict=True)
    return np.column_stack([multivariate_normal(mean, covariance).logpdf(values) for mean, covariance in pairs])


def peer_of(model, **options):
    peer = GaussianHMM(len(model.states), "full", covars_prior=0, covars_weight=0, init_params="", **options)
    peer.startprob_, peer.transmat_ = model.start.copy(), model.transitions.copy()
    peer.means_, peer.covars_ = model.emissions.means.copy(), model.emissions.covariances.copy()
    return peer


def drawn(model, n, length, seed=0):
    return [record.tracks["values"] for record in hs.sample(model, n=n, length=length, seed=seed)]


@pytest.mark.parametrize("seed", range(12))
def test_against_enumeration(seed):
    random = np.random.default_rng(seed)
    model = random_gaussian(random, 1 + seed % 4, 1 + seed % 3, zeros=0.3)
    values = random.normal(size=(1 + seed % 6, 1 + seed % 3))
    truth = Enumeration(model, np.exp(log_densities(model, values)))
    assert hs.log_likelihood(model, [values])[0] == pytest.approx(np.log(truth.likelihood), rel=1e-11)
    assert_allclose(hs.posteriors(model, [values])[0], truth.posteriors, atol=1e-11)
    assert hs.viterbi(model, [values])[0].states.tolist() == truth.paths[truth.joint.argmax()].tolist()


@pytest.mark.parametrize(("states", "size"), [(2, 1), (9, 7), (27, 4)])
@threadpool_limits.wrap(1)  # hmmlearn's many small solves crawl when BLAS threads share a busy core.
def test_against_hmmlearn(states, size):
    model = random_gaussian(np.random.default_rng(states), states, size)
    sequences = [values[: 1 + 7 * number] for number, values in enumerate(drawn(model, 30, 210))]
    peer, packed = peer_of(model, n_iter=3, tol=-np.inf), (np.concatenate(sequences), list(map(len, sequences)))
    assert_allclose(np.concatenate(hs.posteriors(model, sequences)), peer.predict_proba(*packed), atol=1e-9)
    assert np.concatenate([path.states for path in hs.viterbi(model, sequences)]).tolist() == list(
        peer.predict(*packed)
    )
    result = hs.fit(model, sequences, max_iter=3, tol=0, pseudocount=0)
    peer.fit(*packed)
    assert_allclose(result.history, list(peer.monitor_.history), rtol=1e-10)
    assert_allclose(result.model.transitions, peer.transmat_, atol=1e-8)
    assert_allclose(result.model.emissions.means, peer.means_, atol=1e-8)
    assert_allclose(result.model.emissions.covariances, peer.covars_, atol=1e-8)


@pytest.mark.parametrize("outlier", [25.0, 32.0, 40.0, 1e3, 1e6])
def test_an_outlier_that_only_an_unreachable_state_explains(outlier):
    model = hs.HMM.gaussian([1, 0, 0], [[0.5, 0.5, 0], [0, 1, 0], [0, 0, 1]], [0, 1, outlier], [1, 1, 1])
    values = np.array([[0.0], [outlier], [0.5], [-outlier]])
    truth = Enumeration(model, np.ones((4, 3)))
    possible = truth.joint > 0
    logs = np.log(truth.joint[possible]) + log_densities(model, values)[np.arange(4), truth.paths[possible]].sum(axis=1)
    assert hs.log_likelihood(model, [values])[0] == pytest.approx(logsumexp(logs), rel=1e-12)
    in_second = np.exp(logs - logsumexp(logs)) @ (truth.paths[possible] == 1)
    assert_allclose(hs.posteriors(model, [values])[0][:, 1], in_second, atol=1e-3 if outlier > 1e3 else 1e-9)
    assert np.isfinite(hs.fit(model, [values], max_iter=3, tol=0).history).all()


@pytest.mark.parametrize("points", [[(0, 0), (1, 1), (2, 2)], [(3, 3)], [(0, 5), (1, 5), (2, 5)], [(0, 0), (0, 0)]])
def test_degenerate_data_gets_a_floored_covariance(points):
    values = np.array(points, float)
    fitted = hs.fit(hs.HMM.gaussian([1], [[1]], [[0, 0]], [np.eye(2)]), [values], max_iter=5, tol=0).model
    assert_allclose(fitted.emissions.means[0], values.mean(axis=0))
    assert 1e-7 < np.linalg.eigvalsh(fitted.emissions.covariances).min() < 1e-5
    assert np.isfinite(hs.log_likelihood(fitted, [values])).all()


@pytest.mark.parametrize(("scale", "shift"), [(1e-8, 0), (1e8, 0), (1, 1e8)])
def test_training_does_not_depend_on_the_units(scale, shift):
    model = random_gaussian(np.random.default_rng(1), 3, 2)
    sequences = drawn(model, 5, 100)
    means, covariances = model.emissions.means * scale + shift, model.emissions.covariances * scale**2
    moved = hs.HMM.gaussian(model.start, model.transitions, means, covariances)
    expected = hs.fit(model, sequences, max_iter=4, tol=0).model.emissions.covariances
    found = hs.fit(moved, [each * scale + shift for each in sequences], max_iter=4, tol=0).model.emissions.covariances
    assert_allclose(found / scale**2, expected, atol=1e-5)


def test_restarts_and_mini_batches_recover_the_source():
    source = hs.HMM.gaussian([0.5, 0.5], [[0.9, 0.1], [0.3, 0.7]], [[0, 0], [4, 1]], [[[1, 0.8], [0.8, 1]], np.eye(2)])
    flat = hs.HMM.gaussian([0.5, 0.5], np.full((2, 2), 0.5), np.zeros((2, 2)), [np.eye(2)] * 2)
    fitted = hs.fit(flat, drawn(source, 80, 100), max_iter=15, restarts=3, batch_size=16).model
    fitted = fitted.reordered(fitted.emissions.means[:, 0].argsort())
    assert_allclose(fitted.emissions.means, source.emissions.means, atol=0.1)
    assert_allclose(fitted.emissions.covariances, source.emissions.covariances, atol=0.12)


def test_gradient_matches_finite_differences():
    random = np.random.default_rng(2)
    family = random_gaussian(random, 3, 3).emissions
    values, counts = random.normal(size=(20, 3)), random.random((20, 3))
    direction = random.normal(size=(3, 4, 3))
    up, down = (
        (family.shifted(step * direction).log_likelihoods(values)[0][:, :3] * counts).sum() for step in (1e-6, -1e-6)
    )
    assert (up - down) / 2e-6 == pytest.approx((family.gradient(family.statistics(values, counts)) * direction).sum())


def test_the_model_file_keeps_every_bit():
    model = random_gaussian(np.random.default_rng(3), 4, 3)
    assert hs.parse_model(hs.model_text(model)) == model


@pytest.mark.parametrize(
    ("means", "covariances", "message"),
    [
        ([[0, 0]], [[[1, 2], [2, 1]]], "state 0 is not positive definite"),
        ([[0, 0]], [[[1, 0.5], [0, 1]]], "not symmetric"),
        ([[0, 0]], [[1, 1]], "must have the shape"),
        ([[0, np.nan]], [np.eye(2)], "missing"),
        ([], [], "shape"),
    ],
)
def test_bad_parameters_are_named(means, covariances, message):
    with pytest.raises(hs.InputError, match=message):
        hs.HMM.gaussian([1], [[1]], means, covariances)


@pytest.mark.parametrize(
    ("values", "message"),
    [(np.zeros((3, 3)), "reads 2 numbers"), (np.full((3, 2), 1e200), "limit"), ("MKV", "numbers")],
)
def test_bad_observations_are_named(values, message):
    with pytest.raises(hs.InputError, match=message):
        hs.log_likelihood(hs.HMM.gaussian([1], [[1]], [[0, 0]], [np.eye(2)]), [values])
