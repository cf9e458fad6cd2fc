import math
import threading
from itertools import islice

import pytest

import hmmscope as hs
from hmmscope.evaluation.evaluate import evaluate
from hmmscope.training.cross_validation import folds_of, split

STATES = {"H": 2, "E": 1, "C": 2}


@pytest.fixture(scope="module")
def proteins():
    return hs.examples(hs.load("ss3"))


def test_watching_gives_what_training_on_the_same_part_gives(proteins):
    settings = {"restarts": 2, "max_iter": 4, "discriminative": 2, "seed": 3}
    snapshots = list(hs.watch_training(proteins, STATES, folds=4, **settings))
    training, held_out = split(proteins, folds_of(proteins, 4, seed=3)[0])
    last = snapshots[-1]
    assert last.model == hs.train(training, STATES, **settings).model and last.ending == "step limit"
    assert last.held_out_q3 == pytest.approx(evaluate(last.model, held_out).q3)
    stages = ["Untrained", *["Start 1 of 2"] * 4, *["Start 2 of 2"] * 4, *["Discriminative training"] * 2, "Finished"]
    assert [each.stage for each in snapshots] == stages
    first_start = [each.log_likelihood for each in snapshots[:5]]
    assert first_start == sorted(first_start)


def test_without_labels_there_is_a_likelihood_but_no_q3():
    texts = [each.sequence for each in hs.sample(hs.load("casino"), n=6, length=50)]
    *_, last = hs.watch_training(texts, 2, folds=0, max_iter=3)
    assert last.log_likelihood == pytest.approx(hs.log_likelihood(last.model, texts).sum() / 300)
    assert math.isnan(last.held_out_q3) and math.isnan(last.held_out_log_likelihood)


def test_a_run_that_is_dropped_ends_its_thread(proteins):
    before = set(threading.enumerate())
    run = hs.watch_training(proteins, STATES, max_iter=10**9, tol=0)
    list(islice(run, 3))
    (thread,) = [each for each in set(threading.enumerate()) - before if each.name == "hmmscope training"]
    del run
    thread.join(30)
    assert not thread.is_alive()


def test_an_error_in_training_reaches_the_watcher():
    with pytest.raises(hs.InputError, match="needs labels"):
        list(hs.watch_training(["abab", "bbaa"], 2, folds=0, discriminative=1))


def test_a_reduced_alphabet_saves_parameters(proteins):
    full, reduced = (hs.train(proteins, alphabet=name).model for name in (None, "Li_8"))
    assert (full.emissions.parameter_count(), reduced.emissions.parameter_count()) == (3 * 19, 3 * 7)


def test_discriminative_passes_raise_the_training_accuracy(proteins):
    before, after = (hs.train(proteins, STATES, restarts=1, max_iter=20, discriminative=n).model for n in (0, 20))
    assert evaluate(after, proteins).q3 > evaluate(before, proteins).q3
    assert after.card.trained_on == before.card.trained_on != ""
