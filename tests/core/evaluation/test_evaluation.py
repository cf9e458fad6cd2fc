from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import hmmscope as hs
from hmmscope.training.cross_validation import folds_of

CASINO = hs.load("casino")
ROLLS = hs.sample(CASINO, n=60, length=300, seed=3)


def test_the_true_model_is_calibrated():
    table = hs.evaluate(CASINO, hs.sample(CASINO, n=400, length=500)).calibration()
    assert table.positions.sum() == 200_000
    assert (table.confidence - table.accuracy).abs().max() < 1.5


@pytest.mark.parametrize("decoder", hs.DECODERS)
def test_q3_counts_the_decoded_labels(decoder):
    pairs = zip(hs.decode(CASINO, ROLLS, decoder), ROLLS, strict=True)
    right = [a == b for guess, record in pairs for a, b in zip(guess.labels, record.labels, strict=True)]
    assert hs.evaluate(CASINO, ROLLS, decoder).q3 == pytest.approx(100 * np.mean(right))


def test_training_data_is_recognised_and_cross_validation_does_not_flatter():
    random = np.random.default_rng(0)
    letters = [chr(code) for code in range(0x100, 0x100 + 300)]
    noise = [
        hs.Record(f"r{number}", "".join(random.choice(letters, 30)), "".join(random.choice(["X", "Y"], 30)))
        for number in range(20)
    ]
    model = hs.train(noise, {"X": 1, "Y": 1}).model
    own, fair = hs.evaluate(model, noise), hs.evaluate(model, noise, cross_validate=True)
    assert own.seen == 20 and "training data" in own.notes[0] and own.q3 > 70
    assert fair.folds == 5 and not fair.notes and fair.q3 < 57


def test_cross_validation_recovers_the_casino():
    assert hs.evaluate(CASINO, ROLLS, cross_validate=True).q3 == pytest.approx(hs.evaluate(CASINO, ROLLS).q3, abs=1)


def test_a_file_has_its_own_folds():
    marked = [replace(record, description=f"type=x fold={number % 3}") for number, record in enumerate(ROLLS[:6])]
    assert folds_of(marked) == [[0, 3], [1, 4], [2, 5]]
    with pytest.raises(hs.InputError, match="sample7 has no fold="):
        folds_of([*marked, ROLLS[6]])


def test_unusable_records_are_named():
    records = [*ROLLS[:2], hs.Record("seven", "17", "FF"), hs.Record("bare", "12")]
    with pytest.raises(hs.InputError, match="seven"):
        hs.evaluate(CASINO, records)
    names = []
    assert len(hs.evaluate(CASINO, records, skipped=lambda record, _: names.append(record.id)).records) == 2
    assert names == ["seven", "bare"]
    with pytest.raises(hs.InputError, match="no labels"):
        hs.evaluate(CASINO, ["123"])


def test_welch_follows_the_textbook_formula():
    first, second = hs.evaluate(CASINO, ROLLS), hs.evaluate(CASINO, ROLLS, "viterbi")
    result = hs.compare(first, second)
    a, b = (each.protein_q3.var(ddof=1) / 60 for each in (first, second))
    t, degrees = (
        (first.protein_q3.mean() - second.protein_q3.mean()) / np.sqrt(a + b),
        59 * (a + b) ** 2 / (a**2 + b**2),
    )
    assert (result.welch_t, result.welch_degrees) == pytest.approx((t, degrees))
    assert result.welch_p == pytest.approx(2 * stats.t.sf(abs(t), degrees))
    assert result.difference.low < result.difference.value == pytest.approx(first.q3 - second.q3)
    with pytest.raises(hs.InputError, match="same positions"):
        hs.compare(first, hs.evaluate(CASINO, ROLLS[1:]))


def coin(probabilities, alphabet="ab"):
    return hs.HMM.categorical([1], [[1]], [probabilities], alphabet=alphabet)


def test_distance_of_one_state_models_is_the_symmetric_divergence():
    p, q = [0.8, 0.2], [0.4, 0.6]
    expected = (stats.entropy(p, q) + stats.entropy(q, p)) / 2
    assert hs.distance(coin(p), coin(q)) == pytest.approx(expected, rel=0.03)
    assert hs.distance(coin(p), coin(q)) == hs.distance(coin(q), coin(p))
    first, second = (hs.HMM.gaussian([1], [[1]], [[mean]], [[[1.0]]]) for mean in (0.0, 1.0))
    assert hs.distance(first, second) == pytest.approx(0.5, rel=0.03)


def test_distance_ignores_order_and_knows_its_limits(toy):
    assert hs.distance(toy, toy.reordered([1, 0])) == pytest.approx(0, abs=1e-12)
    assert hs.distance(coin([0.8, 0.2]), coin([0.2, 0.8], "ba")) == pytest.approx(0, abs=1e-12)
    assert hs.distance(toy, coin([1, 0])) == np.inf
    with pytest.raises(hs.InputError, match="different symbols"):
        hs.distance(toy, CASINO)


def test_distance_keeps_accessibility_apart_from_residues():
    marked, plain = hs.load("rmhmm"), hs.load("ss3")
    assert hs.distance(marked, marked, n=5, length=50) == 0
    for pair in ((marked, plain), (plain, marked)):
        with pytest.raises(hs.InputError, match="no distance"):
            hs.distance(*pair)


def test_models_of_different_numbers_have_no_distance():
    with pytest.raises(hs.InputError, match="no distance"):
        hs.distance(hs.load("sa27"), hs.HMM.gaussian([1], [[1]], [[0]], [[[1]]]))
