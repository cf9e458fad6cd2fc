"""Tests that need this folder on the path from the start. `tests/core/test_registry.py` runs them in such a process."""

import hmmscope_counts
import numpy as np
import pytest
from hmmlearn.hmm import PoissonHMM
from numpy.testing import assert_allclose
from tests.explorer.pages.test_pages import opened, tool, tour

import hmmscope as hs
from hmmscope_explorer.figures.tables.data import emission_data


@pytest.fixture
def model():
    return hs.HMM(np.array([0.5, 0.5]), np.array([[0.9, 0.1], [0.2, 0.8]]), hmmscope_counts.Poisson([2, 9], "count"))


@pytest.fixture
def counts(model):
    return hs.sample(model, length=1000)[0].tracks["values"]


def test_a_step_of_training_is_hmmlearns(model, counts):
    peer = PoissonHMM(2, init_params="", n_iter=1)
    peer.startprob_, peer.transmat_, peer.lambdas_ = model.start, model.transitions, model.emissions.rates[:, None]
    trained = hs.fit(model, [counts], max_iter=1, pseudocount=0).model
    assert_allclose(trained.emissions.rates, peer.fit(counts.astype(int)).lambdas_[:, 0])


def test_it_trains_from_nothing_and_survives_its_file(counts, tmp_path):
    trained = hs.train(counts, 2, emissions="counts").model
    assert_allclose(sorted(trained.emissions.rates), [2, 9], rtol=0.1)
    hs.save(trained, tmp_path / "model.json")
    assert hs.load(tmp_path / "model.json") == trained


def test_the_commands_train_and_decode(counts, run, tmp_path):
    (tmp_path / "quakes.csv").write_text("quakes\n" + "".join(f"{count:.0f}\n" for count in counts[:, 0]))
    assert run("train", "quakes.csv", "--states", 2, "--emissions", "counts", "-o", "model.json").returncode == 0
    trained = hs.load(tmp_path / "model.json")
    assert trained.features == ("quakes",)
    labels = run("decode", "model.json", "quakes.csv").stdout.splitlines()[-1].replace(" ", "")
    means = [counts[np.array(list(labels)) == label].mean() for label in trained.labels]
    assert_allclose(means, trained.emissions.rates, rtol=0.1)


def test_it_is_drawn_on_every_page(model):
    explorer = opened()
    explorer.store.use_model(hs.parse_model(hs.model_text(model)))
    tour(explorer)
    drawn = emission_data(explorer.store.model)
    assert (drawn.symbols, drawn.text(0, 1), drawn.remark(0, 1)) == (["count"], "9", "± 3")
    explorer.pages["learn"].tool = "trellis"
    tool(explorer).sequence.take("13, 14, 0, 8")
    assert tool(explorer).trellis.symbols == ["13", "14", "0", "8"] and "emits 8" in tool(explorer).working.content
    explorer.store.page = "decode"
    explorer.store.take("year,count\n1900,13\n1901,0\n", "quakes.csv")
    assert explorer.pages["decode"].tracks.main.text == "13 0"


def test_a_family_that_lets_bad_parameters_through_gives_no_labels(model):
    model.emissions.rates[0] = -1
    with pytest.raises(hs.InputError, match="not a number"):
        hs.decode(model, [np.ones(5)], "posterior")
