"""Accessibility, the context architecture, and the comparison."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest, entropy

import hmmscope as hs
from hmmscope.inference.batch import Batch
from hmmscope.inference.encoding import encode
from hmmscope.protein.context import accessibility
from hmmscope.training.cross_validation import folds_of, retrained
from hmmscope.training.memory import backoff_weight


@pytest.fixture(scope="module")
def chains():
    return hs.sample(hs.load("rmhmm"), n=60, length=150, seed=3)


def test_cutoffs_and_classes():
    codes, rsa = np.array([0, 0, 0, 0, 1, 1, 1, 1]), np.array([0.2, 0.4, 0.6, np.nan, 0, 0, 0, 0.8])
    cutoffs = accessibility.fit_cutoffs(codes, rsa, "deviation")
    np.testing.assert_allclose(cutoffs[:2], [[0.2367, 0.5633], [-0.1464, 0.5464]], atol=1e-4)
    classifier = accessibility.Classifier(cutoffs, None)
    assert classifier.marks(codes, rsa).tolist() == [0, 1, 2, -1, 1, 1, 1, 2]
    assert classifier.possible[:2].tolist() == [[True, True, True], [False, True, True]]
    tertiles = accessibility.Classifier(accessibility.fit_cutoffs(codes, rsa, "tertiles"), None)
    assert tertiles.marks(codes, rsa).tolist() == [0, 1, 2, -1, 0, 0, 0, 2]


def test_rmhmm_says_what_a_bare_sequence_lacks():
    with pytest.raises(hs.InputError, match=r"no solvent accessibility.*prmhmm"):
        hs.decode(hs.load("rmhmm"), ["MKVLAAGIEW"])
    assert len(hs.decode(hs.load("prmhmm"), ["MKVLXAGUEB"])[0].labels) == 10


@pytest.mark.parametrize(("rsa", "message"), [([0.1], "2 residues but 1 RSA"), ([0.1, 45], "45 at position 2")])
def test_bad_tracks(rsa, message):
    with pytest.raises(hs.InputError, match=message):
        hs.decode(hs.load("rmhmm"), [hs.Record("p", "MK", tracks={"rsa": np.array(rsa)})])


def test_an_unknown_rsa_is_summed_over():
    records = [hs.Record("p", "MKE", tracks={"rsa": np.array([0.5, 0.5, last])}) for last in (np.nan, 0, 0.4, 1)]
    unknown, *each = np.exp(hs.log_likelihood(hs.load("rmhmm"), records))
    assert len(set(each)) == 3
    assert unknown == pytest.approx(sum(each))


@pytest.mark.parametrize("name", ["uniprot4", "mhmm", "rmhmm", "prmhmm"])
def test_bundled_models_work_on_their_examples_and_samples(name):
    model = hs.load(name)
    assert hs.evaluate(model, hs.examples(model)).q3 > 45
    drawn = hs.sample(model, n=3, length=40, content={"H": 0.5})
    assert set("".join(each.sequence for each in drawn)) <= set(model.alphabet.symbols)
    assert np.isfinite(hs.log_likelihood(model, drawn, use_labels=True)).all()
    assert hs.log_odds(model).loc["H", "P"] < -0.5 < 0 < hs.log_odds(model).loc["E", "V"]
    assert hs.parse_model(hs.model_text(model)) == model


def test_prmhmm_ignores_observed_values_and_its_predictions_follow_them():
    model, structures = hs.load("prmhmm"), hs.examples(hs.load("rmhmm"))
    bare = [replace(each, tracks={}) for each in structures]
    np.testing.assert_array_equal(encode(model, structures).values, encode(model, bare).values)
    batch = Batch.of_letters(accessibility.PROTEIN, structures)
    predicted = model.derived(accessibility.classifier_of).predictor.rsa(batch)
    assert np.corrcoef(predicted, accessibility.observed_rsa(structures, batch))[0, 1] > 0.45


def test_with_one_state_a_class_training_is_counting(chains):
    model = hs.train(chains, architecture="context", lags="H=3,E=2,C=1", backoff=0, pseudocount=0).model
    emitted = Counter(
        each.sequence[at]
        for each in chains
        for at in range(1, 150)
        if each.labels[at - 1 : at + 1] == "HH" and each.sequence[at - 3 if at >= 3 else at - 1] == "L"
    )
    assert hs.emissions_in_context(model, "H", "L").loc["H", "A"] == pytest.approx(emitted["A"] / emitted.total())
    plain = hs.train(chains, pseudocount=0).model
    np.testing.assert_allclose(model.emissions.probabilities, plain.emissions.probabilities, atol=1e-9)


def test_the_backoff_weight_of_known_rows_is_recovered():
    random, centre = np.random.default_rng(0), np.array([0.5, 0.3, 0.15, 0.05])
    assert 22 < backoff_weight(random.multinomial(200, random.dirichlet(32 * centre, 400)), centre) < 46


def test_the_best_lags_are_those_of_the_source():
    source = hs.load("rmhmm")
    drawn = hs.sample(source, n=400, length=200)
    model = hs.train(drawn, architecture="context", accessibility="observed", lags="best").model
    assert model.emissions.lags[0] == source.emissions.lags[0]


def test_retraining_keeps_the_design_and_forgets_the_data(chains):
    model = hs.load("prmhmm")
    fresh = retrained(model, chains[:10])
    assert fresh.emissions.lags == model.emissions.lags
    assert fresh.emissions.seen.sum() == pytest.approx(1500)
    assert all(fresh.encoder.settings[part] != model.encoder.settings[part] for part in ("cutoffs", "predictor"))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"lags": "H=2"}, "lags are for H, but"),
        ({"lags": "soon"}, "lags"),
        ({"accessibility": "observed"}, "no solvent accessibility"),
        ({"states": {"H": 30, "E": 30, "C": 30}}, "state pairs"),
    ],
)
def test_bad_designs(keywords, message):
    with pytest.raises(hs.InputError, match=message):
        hs.train(hs.examples(hs.load("ss3")), architecture="context", **keywords)


def test_shifts_are_divergences():
    model = hs.load("mhmm")
    top = hs.context_shifts(model).iloc[0]
    usual, shifted = (hs.emissions_in_context(model, None, each).loc[top.state] for each in (None, top.earlier))
    assert top.bits == pytest.approx(entropy(shifted, usual, base=2))
    assert top.favours[0] == (shifted - usual).idxmax()
    np.testing.assert_allclose(hs.context_log_odds(model, None, top.earlier).loc[top.state], np.log2(shifted / usual))
    assert hs.memory_of(hs.load("ss3")) is None


def test_the_comparison_agrees_with_evaluating_each_fold(chains):
    result = hs.compare_contexts(chains, {"RMHMM": {"accessibility": "observed"}}, folds=3)
    scores, by_fold = result.scores("viterbi"), []
    assert list(scores.index) == ["HMM", "RMHMM *"]
    for row, keywords in enumerate([{}, {"architecture": "context", "accessibility": "observed"}]):
        parts = []
        for fold in folds_of(chains, 3):
            model = hs.train([each for at, each in enumerate(chains) if at not in fold], **keywords).model
            parts.append(hs.evaluate(model, [chains[at] for at in fold], "viterbi"))
        confusion = sum(part.confusion for part in parts)
        by_fold.append(np.array([part.q3 for part in parts]))
        assert scores["Q3"].iloc[row] == pytest.approx(by_fold[-1].mean())
        assert scores["QE"].iloc[row] == pytest.approx(100 * confusion[1, 1] / confusion[1].sum())
    assert scores["p"].iloc[1] == pytest.approx(
        binomtest(sum(by_fold[1] > by_fold[0]), 3, alternative="greater").pvalue
    )
    sizes = Counter("".join(each.sequence for each in chains))
    gains = result.residue_gains("viterbi")["RMHMM *"]
    assert np.average(gains, weights=[sizes[each] for each in gains.index]) == pytest.approx(scores["gain"].iloc[1])


@pytest.mark.full
def test_the_papers_gains_are_reached_and_match_the_card(data):
    records = hs.read(data / "secondary" / "accessibility.jsonl.gz")
    gains = hs.compare_contexts(records, {"MHMM": {}, "RMHMM": {"accessibility": "observed", "lags": "best"}}).scores()
    assert gains["gain"]["MHMM"] >= 3 and gains["gain"]["RMHMM *"] >= 6
    stored = hs.stored_context_comparison(hs.load("mhmm")).scores()
    np.testing.assert_allclose(stored.loc[gains.index, "Q3"], gains["Q3"], atol=0.01)
