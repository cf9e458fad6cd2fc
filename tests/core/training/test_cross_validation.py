from dataclasses import replace

import pytest

import hmmscope as hs
from hmmscope.training import memory
from hmmscope.training.cross_validation import folds_of, folds_up_to

ROLLS = hs.sample(hs.load("casino"), n=6, length=80)


def tagged(tags, records=ROLLS):
    return [replace(record, description=f"fold={tag}") for record, tag in zip(records, tags, strict=True)]


def test_a_copy_joins_the_fold_of_the_first():
    with pytest.warns(hs.InputNote, match="Moved 1 record to"):
        assert folds_of(tagged("aabb", [*ROLLS[:3], ROLLS[0]])) == [[0, 1, 3], [2]]


def test_one_fold_taken_from_a_larger_set_is_cut_at_random():
    assert folds_of(tagged("aaaaaa"), 3, seed=1) == folds_of(ROLLS, 3, seed=1)


def test_training_joins_whole_folds_and_is_never_refused():
    assert folds_up_to(tagged("aabbcd"), 2, seed=0) == [[0, 1, 4], [2, 3, 5]]
    assert folds_up_to([*tagged("ab", ROLLS[:2]), ROLLS[2], ROLLS[0]], 5, seed=None) == [[0, 3], [1], [2]]
    assert folds_up_to(ROLLS[:1] * 3, 5, seed=0) == []


def test_watching_holds_out_a_fold_of_the_file():
    *_, last = hs.watch_training(tagged("abaaba"))
    assert last.held_out_size == 4 and last.model.transitions == pytest.approx(hs.train(ROLLS[1::3]).model.transitions)


def test_lags_are_chosen_on_the_folds_of_the_file(monkeypatch):
    used = []
    monkeypatch.setattr(memory, "held_out_right", lambda model, batch, folds, *_: used.append(folds) or 0)
    chains = [hs.Record(f"p{at}", "MKVLA" + letter, "HHEECC") for at, letter in enumerate("ACDE")]
    hs.train(tagged("abba", chains), architecture="context", lags="best")
    assert used == [[[0, 3], [1, 2]]] * 7
