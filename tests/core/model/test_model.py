import dataclasses
import pickle

import numpy as np
import pytest

import hmmscope as hs

STEPS, EMISSIONS = [[0.9, 0.1], [0.2, 0.8]], [[0.8, 0.2], [0.3, 0.7]]


def test_a_model_cannot_be_changed(toy):
    for array in (toy.start, toy.transitions, toy.emissions.probabilities, toy.ends):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True
    with pytest.raises(dataclasses.FrozenInstanceError):
        toy.start = np.ones(2)
    with pytest.raises(AttributeError):
        toy.emissions.probabilities = np.ones((2, 2))


def test_a_model_keeps_its_own_copy():
    steps = np.array(STEPS)
    model = hs.HMM.categorical([0.5, 0.5], steps, EMISSIONS, "ab")
    steps[0] = 0
    assert model.transitions.tolist() == STEPS


def test_a_copy_through_pickle_is_equal_and_as_frozen(toy):
    hs.decode(toy, ["ab"])
    copy = pickle.loads(pickle.dumps(toy))
    assert copy == toy and not copy.emissions.probabilities.flags.writeable
    assert hs.log_likelihood(copy, ["ab"]) == hs.log_likelihood(toy, ["ab"])


def test_rounded_rows_are_rescaled_with_a_note():
    with pytest.warns(hs.InputNote, match="start summed to 0.999"):
        model = hs.HMM.categorical([0.333] * 3, np.eye(3), np.eye(3), "abc")
    assert model.start == pytest.approx([1 / 3] * 3) and len(model.notes) == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"transitions": [[0.9, 0.1], [1.2, -0.2]]}, "transitions row 2 .* holds -0.2"),
        ({"transitions": [[0.5, 0.2], [0.2, 0.8]]}, "transitions row 1 .* sums to 0.7"),
        ({"emissions": [[0.8, 0.2], [np.nan, 0.7]]}, "emissions row 2 holds nan"),
        ({"emissions": [[0.8, 0.2], [1]]}, "equal length"),
        ({"start": [1]}, "shape"),
        ({"alphabet": "aa"}, "more than once"),
        ({"states": ["x", "x"]}, "x is repeated"),
        ({"labels": "H"}, "2 states, but 1 labels"),
        ({"labels": "H?"}, "cannot be a label"),
        ({"ends": [False, False]}, "at least one state"),
        ({"decoder": "best"}, "decoder 'best'"),
        ({"ambiguity": {"N": "az"}}, "ambiguity code N"),
    ],
)
def test_errors_name_the_part(changes, message):
    with pytest.raises(hs.InputError, match=message):
        hs.HMM.categorical(
            **{"start": [0.5, 0.5], "transitions": STEPS, "emissions": EMISSIONS, "alphabet": "ab"} | changes
        )


@pytest.mark.parametrize("text", ["mkv", "MKV*", " 1 mk\n 3 v\r\n", "M\u00a0K\tV"])
def test_proteins_are_read_as_people_paste_them(text):
    assert hs.decode(hs.load("ss3"), [text])[0].sequence == "MKV"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("ss3", "M*K", "stop .* position 2"),
        ("ss3", "MK-V", "gap .* position 3"),
        ("ss3", "MKé", "position 3"),
        ("ss3", "", "empty"),
        ("ss3", "acgtt" * 6, "looks like DNA"),
        ("casino", "1237", "'7' at position 4"),
        ("weather", "coat hat", "'hat' at position 2"),
    ],
)
def test_unusable_sequences(name, text, message):
    with pytest.raises(hs.InputError, match=message):
        hs.log_likelihood(hs.load(name), [text])


def test_other_alphabets_are_taken_literally(toy):
    assert hs.decode(hs.load("casino"), ["1, 2 6"])[0].sequence == "126"
    assert len(hs.decode(hs.load("weather"), ["coat, umbrella\ncoat"])[0].labels) == 3
    assert hs.decode(hs.load("cpg"), ["acgun"])[0].sequence == "ACGUN"
    assert np.isfinite(hs.log_likelihood(hs.load("ss3"), ["A" * 50, "GA" * 30])).all()
    with pytest.raises(hs.InputError, match="'A' at position 1"):
        hs.decode(toy, ["Ab"])


def test_words_are_read_in_any_case_unless_case_tells_them_apart():
    assert hs.Alphabet(["Normal", "Cold"]).encode(["normal, COLD Normal"])[0].tolist() == [0, 1, 0]
    assert hs.Alphabet(["Cold", "cold"]).encode(["cold Cold"])[0].tolist() == [1, 0]
    with pytest.raises(hs.InputError, match="COLD"):
        hs.Alphabet(["Cold", "cold"]).encode(["COLD"])
