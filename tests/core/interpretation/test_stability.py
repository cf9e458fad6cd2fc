"""Matching states across models."""

import numpy as np
import pytest
from tests.enumeration import random_model

import hmmscope as hs
from hmmscope.interpretation import state_matching


def test_correlations_gathered_in_steps_are_numpys(monkeypatch):
    monkeypatch.setattr(state_matching, "_CELLS_A_STEP", 500)
    first, second = (random_model(np.random.default_rng(size), size, zeros=0) for size in (3, 4))
    records = hs.sample(first, 12, 40)
    mine, theirs = (np.vstack(hs.posteriors(model, records)) for model in (first, second))
    steps = list(hs.interpretation.matching_steps(first, second, records))
    assert len(steps) > 3
    assert steps[-1].correlation.to_numpy() == pytest.approx(np.corrcoef(mine.T, theirs.T)[:3, 3:])
    assert steps[-1].together == pytest.approx(mine.T @ theirs)


@pytest.mark.parametrize("name", ["oss36", "mhmm", "membrane"])
def test_a_model_scores_one_against_itself(name):
    model = hs.load(name)
    table = hs.stability(model, [model], hs.examples(model)[:2])
    assert table["correlation"].to_numpy() == pytest.approx(1)
    assert tuple(table["partner 1"]) == model.states
    assert hs.match_states(model, model, hs.examples(model)[:2]).table["overlap"].to_numpy() == pytest.approx(1)


def test_a_state_that_is_never_used_is_like_itself():
    model = hs.HMM.categorical([1, 0], [[1, 0], [0, 1]], [[0.5, 0.5], [0.5, 0.5]], alphabet="ab")
    assert hs.match_states(model, model, ["abba"]).correlation.to_numpy().tolist() == [[1, 0], [0, 1]]


def test_partners_stay_within_a_class_and_the_median_is_reported():
    model = random_model(np.random.default_rng(0), 4, zeros=0, labels="AABB")
    swapped, smaller = model.with_(labels="BBAA"), hs.remove_states(model, "3")
    table = hs.stability(model, [model, swapped, smaller], hs.sample(model, 5, 50))
    assert set(table["partner 2"][:2]) == {"2", "3"}
    assert table.loc[table["partner 3"].isna(), "correlation 3"].tolist() == [0]
    assert table["correlation"].to_numpy() == pytest.approx(np.median(table.iloc[:, 2::2], axis=1))


def test_restarts_without_labels_find_the_same_states_in_any_order():
    model = hs.HMM.gaussian([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], [0, 5], [1, 1])
    values = [record.values for record in hs.sample(model, 3, 100)]
    others = hs.restarts(model, values, 6)
    table = hs.stability(model, others, values)
    assert table["correlation"].min() > 0.99
    assert set(table.filter(like="partner").iloc[0]) == {"0", "1"}
    assert hs.restarts(model, values, 1, seed=2) == [others[2]]
