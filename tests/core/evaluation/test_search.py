import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

import hmmscope as hs
from hmmscope.evaluation.comparison import distance
from hmmscope.evaluation.selection.sizes import three_steps
from hmmscope.inference.encoding import encode
from hmmscope.training.criteria import supported_parameters
from hmmscope.training.cross_validation import folds_of, split

QUICK = {"restarts": 2, "folds": 2, "max_iter": 25, "workers": 1}


@pytest.fixture(scope="module")
def records():
    """From a model with two states for A and one for B."""
    truth = hs.HMM.categorical(
        [0.5, 0, 0.5],
        [[0, 0.9, 0.1], [0.9, 0, 0.1], [0.2, 0, 0.8]],
        [[0.85, 0.1, 0.05], [0.05, 0.1, 0.85], [0.3, 0.4, 0.3]],
        alphabet="xyz",
        labels="AAB",
    )
    return hs.sample(truth, n=30, length=100)


def test_the_three_steps_find_the_model_that_made_the_data(records):
    found = hs.select(records, largest=3, margin=1, **QUICK)
    assert found.results.best.size == {"A": 2, "B": 1} and found.best.states == ("A1", "A2", "B")
    table = found.table.set_index("size")
    assert table.q3["A=2,B=1"] > table.q3["A=1,B=1"] + 5
    assert table.distance_to_best["A=2,B=1"] == 0
    assert table.distance_to_best["A=1,B=1"] > 10 * table.distance_to_best["A=3,B=1"] > 0
    assert table.distance_to_previous["A=2,B=2"] == distance(*(found.model({"A": n, "B": n}) for n in (2, 1)))
    assert all(each.bic == pytest.approx(max(each.restart_bics), abs=30) for each in found.results.candidates)


def test_the_third_step_follows_the_best_size_out_of_its_box():
    stages = {}

    def rank(stage, sizes):
        stages[stage] = sizes
        # Alone, a class wants 3 states. Together they want 6 and 5.
        return sorted(sizes, key=lambda s: math.dist(s.values(), (3, 3) if "one class" in stage else (6, 5)))

    three_steps("AB", 9, 1, rank)
    assert stages["equal sizes"] == [{"A": n, "B": n} for n in range(1, 10)]
    assert stages["one class: B"] == [{"A": 1, "B": n} for n in range(1, 10)]
    tried = {tuple(size.values()) for size in stages["around the best"]}
    assert tried >= {*itertools.product((2, 3, 4), repeat=2), *itertools.product((5, 6, 7), (4, 5, 6))}
    assert (9, 9) not in tried


def test_the_third_step_gives_up_on_a_best_size_that_keeps_moving():
    stages = {}

    def rank(stage, sizes):
        stages[stage] = sizes
        return sorted(sizes, key=lambda size: size["A"], reverse=stage == "around the best")

    three_steps("A", 99, 1, rank)
    assert stages["around the best"] == [{"A": n} for n in range(1, 6)]


def test_k_is_the_papers_for_a_model_with_its_448_transitions():
    random = np.random.default_rng(0)
    used = np.array([np.roll(np.arange(36) < 12 + (state < 16), state) for state in range(36)])
    transitions = np.where(used, 1.0, 1e-9)  # As EM leaves them: small, but not zero.
    model = hs.HMM.categorical(
        np.full(36, 1 / 36),
        transitions / transitions.sum(axis=1, keepdims=True),
        random.dirichlet(np.ones(20), 36),
        alphabet="abcdefghijklmnopqrst",
    )
    batch = encode(model, [each.sequence for each in hs.sample(model, n=20, length=1000)])
    assert used.sum() == 448 and supported_parameters(model, batch) == 1096


def test_bic_without_labels_agrees_with_hmmlearn():
    texts = [each.sequence for each in hs.sample(hs.load("casino"), n=20, length=300)]
    found = hs.select(texts, "1-2", **QUICK | {"max_iter": 150})
    model, other = found.model(2), CategoricalHMM(2, n_features=6)
    other.startprob_, other.transmat_ = model.start, model.transitions
    other.emissionprob_ = model.emissions.probabilities
    theirs = other.bic(np.array([[int(roll) - 1] for roll in "".join(texts)]), [300] * 20)
    # hmmlearn's is -2 times the paper's, and counts one parameter for the start.
    assert found.results.best.bic == pytest.approx(-(theirs - math.log(6000)) / 2)
    assert found.results.best.q3 is None and found.results.best.held_out_log_likelihood < 0


def test_cross_validated_q3_is_that_of_models_which_never_saw_the_fold(records):
    expected = []
    for fold in folds_of(records, 3):
        training, held_out = split(records, fold)
        guesses = "".join(each.labels for each in hs.decode(hs.train(training).model, held_out))
        expected.append(
            100 * np.mean([a == b for a, b in zip(guesses, "".join(r.labels for r in held_out), strict=True)])
        )
    best = hs.select(records, [{"A": 1, "B": 1}], **QUICK | {"folds": 3}).results.best
    assert best.fold_q3s == pytest.approx(expected) and best.q3 == pytest.approx(np.mean(expected))


def test_copies_share_a_fold_and_a_rare_symbol_may_be_held_out(records):
    for fold in folds_of(records * 2, 3, seed=1):
        assert len(fold) == 20 and fold[10:] == [index + 30 for index in fold[:10]]
    found = hs.select([*records, hs.Record("rare", "xw", "AB")], "A=1,B=1", **QUICK)
    assert found.results.best.q3 > 50


def test_a_files_own_folds_are_used_and_never_mixed_with_others_on_resuming(records, tmp_path):
    hs.select(records, "A=1,B=1", directory=tmp_path, **QUICK | {"folds": 3})
    for parts in ([records[:4], records[4:12], records[12:]], [records[:20], records[20:23], records[23:]]):
        marked = [replace(each, description=f"fold={at}") for at, part in enumerate(parts) for each in part]
        expected = [
            hs.evaluate(hs.train([each for each in records if each not in part]).model, part).q3 for part in parts
        ]
        found = hs.select(marked, "A=1,B=1", directory=tmp_path, **QUICK)
        assert found.results.best.fold_q3s == pytest.approx(expected) and found.results.settings["folds"] == 3
        assert hs.select(marked, "A=1,B=1", directory=tmp_path, **QUICK).fitted == 0


def test_by_default_a_search_makes_do_with_few_sequences(records):
    with pytest.warns(hs.InputNote, match="Cross-validation was skipped"):
        alone = hs.select(records[:1], "1-2", workers=1).results
    assert alone.settings["folds"] == 0 and alone.best.held_out_log_likelihood is None
    assert len(hs.select(records[:3], "A=1,B=1", workers=1).results.best.fold_q3s) == 3


def test_saved_fits_are_reused_only_for_the_same_data_and_settings(records, tmp_path):
    def search(data=records, sizes="A=1-2,B=1", **changes):
        return hs.select(data, sizes, directory=tmp_path, **QUICK | changes)

    first = search()
    assert first.fitted == 8 and hs.load(tmp_path / "best.json") == first.best
    assert hs.parse_search((tmp_path / "results.json").read_bytes()) == first.results
    min((tmp_path / "fits").iterdir()).write_text('{"log_lik')
    again = search()
    assert again.fitted == 1 and again.results == first.results and again.best == first.best
    assert search(sizes=["A=2,B=1", "B=1,A=1"]).fitted == 0
    assert search(restarts=3).fitted == 2
    assert search(folds=3).fitted == 6
    assert search(seed=1).fitted == search(max_iter=3).fitted == search(records[1:]).fitted == 8


@pytest.mark.parametrize(
    ("sizes", "options", "message"),
    [
        ("A=3-1,B=1", {}, "range 3-1"),
        ("A=0,B=1", {}, "between 1 and"),
        ("A=two,B=1", {}, "not 'two'"),
        ("A=1,A=2", {}, "each class once"),
        ("A=1-999,B=1-999", {}, "sizes to try"),
        ("A=1500,B=1500", {}, "number of states"),
        ("A=2", {}, "labels include B"),
        (["A=1,B=1", "3"], {}, "same classes"),
        ([2.5], {}, "2.5"),
        ((), {"margin": 500, "largest": 900}, "third step"),
        ((), {"folds": 1}, "folds"),
        ((), {"folds": 31}, "there are 30"),
        ((), {"architecture": "deep"}, "Choose from .*plain"),
        ((), {"lag": 2}, "no option lag"),
        ((), {"alphabet": "Li_8"}, "needs protein"),
    ],
)
def test_bad_searches_are_refused(records, sizes, options, message):
    with pytest.raises(hs.InputError, match=message):
        hs.select(records, sizes, **QUICK | options)


def test_a_winner_at_the_edge_or_within_the_luck_of_restarts_is_flagged(records):
    results = hs.select(records, "A=1-2,B=1", **QUICK).results
    assert results.cautions[0] == "No more than 2 states were tried for A, and more may be better."
    small, large = results.candidates
    lucky = large.model_copy(update={"restart_bics": (large.bic, small.bic - 1)})
    assert "1 other size is closer" in results.model_copy(update={"candidates": (small, lucky)}).cautions[1]
    assert hs.select(records, "A=2,B=1-2", **QUICK | {"restarts": 1}).results.cautions == []


def test_records_without_labels_are_left_out_with_a_note(records):
    with pytest.warns(hs.InputNote, match="Left out bare"):
        assert hs.train([*records, hs.Record("bare", "xxxx")]).model == hs.train(records).model


def test_the_three_steps_need_labels():
    with pytest.raises(hs.InputError, match=r"no labels.*2-12"):
        hs.select(["abab", "bbaa"], folds=0)


@pytest.mark.parametrize("content", ["", "[]", "size,bic", hs.model_text(hs.load("casino")), b"\x00\xff\x00"])
def test_other_files_are_not_taken_for_results(content):
    with pytest.raises(hs.InputError, match=r"mine\.json"):
        hs.parse_search(content, "mine.json")
