"""Frames, series and bare arrays, wherever sequences are taken."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hmmscope as hs

LEVELS = np.repeat([0.0, 5.0] * 4, 50) + np.random.default_rng(0).normal(size=400)
FRAME = pd.DataFrame({"level": LEVELS}, pd.date_range("2020-01-01", periods=400))


@pytest.mark.parametrize(
    "data",
    [
        LEVELS,
        LEVELS[:, None],
        LEVELS.tolist(),
        FRAME,
        FRAME["level"],
        FRAME.reset_index(),
        [FRAME],
        LEVELS[None, :, None],
    ],
)
def test_one_array_or_frame_is_one_sequence(data):
    model = hs.train(data, 2).model
    assert_allclose(np.sort(model.emissions.means[:, 0]), [0, 5], atol=0.2)
    for function in hs.viterbi, hs.posteriors, hs.decode, hs.log_likelihood, hs.true_classes:
        assert len(function(model, data)) == 1
    assert len(list(hs.decode_stream(model, data))) == 1
    assert hs.with_training_card(hs.fit(model, data).model, data).card.trained_on == "1 sequence, 400 positions"


def test_a_frame_keeps_its_names_dates_ids_and_labels():
    model = hs.train(FRAME, 2).model
    assert model.features == ("level",) and hs.tracks(model, FRAME).main.numbers[0] == "2020-01-01"
    assert hs.sample_paths(model, FRAME).shape == (1, 400) and hs.trellis(model, FRAME[:3]).numbers[2] == "2020-01-03"
    frame = FRAME.assign(id=np.repeat([7, 9], 200), state=np.repeat(["low", "high"] * 4, 50))
    labelled = hs.train(frame).model
    assert [each.id for each in hs.decode(labelled, frame)] == ["7", "9"] and hs.evaluate(labelled, frame).q3 > 99
    with pytest.raises(hs.InputError, match="takes one sequence, but the table has 7, 9"):
        hs.tracks(model, frame)


def test_digits_are_symbols_and_other_numbers_are_measurements():
    data = [[0, 0, 1], [1, 1, 0, 1]]
    model = hs.train(data, 2).model
    assert model.alphabet.symbols == ("0", "1")
    assert hs.log_likelihood(model, data).tolist() == hs.log_likelihood(model, ["001", "1101"]).tolist()
    assert hs.train(data, 1, architecture="gaussian").model.emissions.means[0, 0] == pytest.approx(4 / 7)
    assert (
        hs.train([[0, 0, 1], [13, 1]], 1).model.reads_numbers and hs.train(np.array([0.0, 1.0]), 1).model.reads_numbers
    )
    assert hs.decode(hs.load("casino"), np.array([[6], [6], [1]]))[0].sequence == "661"


def test_a_series_of_text_is_words_or_sequences():
    assert hs.decode(hs.load("weather"), pd.Series(["coat", None, "umbrella"]))[0].sequence == "coat NA umbrella"
    proteins = pd.Series(["MKVLAAGIEK", "GSHMDELKRW"], ["a", "b"])
    assert [(each.id, each.sequence) for each in hs.decode(hs.load("ss3"), proteins)] == list(proteins.items())
    assert hs.train(proteins, 1).model.reads_amino_acids
    assert len(hs.decode(hs.load("casino"), pd.Series(["1266", "66", "345"]))) == 3


@pytest.mark.parametrize(
    "data",
    [
        pd.DataFrame(),
        np.empty((0, 1)),
        [[1.5, [2]]],
        3,
        [{"a": 1}],
        {"a": LEVELS},
        FRAME.groupby(LEVELS > 2),
        np.zeros((2, 2, 2, 2)),
    ],
)
def test_what_is_no_sequence_is_refused(data):
    with pytest.raises(hs.InputError):
        hs.train(data, 1)
