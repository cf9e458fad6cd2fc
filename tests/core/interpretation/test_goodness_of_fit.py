"""Residuals and dwell times."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from tests.enumeration import Enumeration

import hmmscope as hs

STEPS = [[0.9, 0.1], [0.2, 0.8]]


@pytest.mark.parametrize("ends", [[True, True], [False, True]])
def test_residuals_match_enumeration_and_scipy(ends):
    means, covariances = np.array([[0, 0], [2, 1]]), np.array([[[1, 0.5], [0.5, 2]], [[3, -1], [-1, 1]]])
    model = hs.HMM.gaussian([0.3, 0.7], STEPS, means, covariances, ends=ends)
    values = np.array([[0, 1], [np.nan, 2], [3, 0], [np.nan, np.nan], [2, 0.5]])
    weights = np.ones((5, 2))
    expected = []
    for position, row in enumerate(values):
        forecast, seen = Enumeration(model, weights).posteriors[position], ~np.isnan(row)
        expected.append(stats.norm.ppf(forecast @ stats.norm.cdf(row, means, np.sqrt([[1, 2], [3, 1]]))))
        for state in range(2 if seen.any() else 0):
            weights[position, state] = stats.multivariate_normal.pdf(
                row[seen], means[state, seen], covariances[state][np.ix_(seen, seen)]
            )
    assert_allclose(hs.residuals(model, [values, values[:2]])[0], expected, atol=1e-12)


def test_a_far_outlier_keeps_its_size():
    model = hs.HMM.gaussian([1], [[1]], [0], [1])
    assert_allclose(hs.residuals(model, np.array([300.0, -300.0]))[0], [[300], [-300]])


def test_symbols_have_dwell_times_but_no_residuals(toy):
    assert hs.goodness_of_fit(toy, ["abba"]).quantiles is None
    with pytest.raises(hs.InputError, match="no residuals"):
        hs.residuals(toy, ["ab"])


def test_the_right_model_passes_and_a_wrong_one_fails():
    model = hs.HMM.gaussian([0.5, 0.5], STEPS, [0, 2], [1, 1])
    records = hs.sample(model, 200, 50)
    right = hs.goodness_of_fit(model, records)
    middle = right.quantiles.query("abs(expected) < 2")
    assert_allclose(middle["residual"], middle["expected"], atol=0.08)
    assert right.autocorrelation["correlation"].abs().max() < 0.035
    assert_allclose(right.dwell["sampled"], [10, 5], rtol=0.1)
    assert (right.dwell["decoded"] > right.dwell["sampled"]).all()
    assert_allclose(right.lasting("0")["sampled"][:20], stats.geom.sf(np.arange(20), 0.1), atol=0.05)
    wrong = hs.goodness_of_fit(model.with_(transitions=np.full((2, 2), 0.5)), records)
    series = np.array(hs.residuals(wrong.model, records))[:, :, 0]
    expected = np.corrcoef(series[:, 1:].ravel(), series[:, :-1].ravel())[0, 1]
    assert expected > 0.2 and wrong.autocorrelation["correlation"][0] == pytest.approx(expected, abs=0.005)


def test_a_stay_that_is_cut_short_is_no_departure():
    model = hs.HMM.categorical([0.5, 0.5], STEPS, np.eye(2), alphabet="ab", states="AB")
    found = hs.goodness_of_fit(model, [hs.Record("p", "aabaaaaaaab", breaks=(7,))])
    assert found.dwell.loc["A"].tolist() == pytest.approx([3, 4, 4, 10])
    expected = stats.ecdf(stats.CensoredData([2, 3], right=[3])).sf.evaluate([0, 1, 2, 3])
    assert_allclose(found.lasting("A")["decoded"], [*expected, np.nan])
