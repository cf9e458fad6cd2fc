"""Sequences of numbers, as people keep them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hmmscope as hs

STEPS = [[0.9, 0.1], [0.2, 0.8]]
ONE = hs.HMM.gaussian([0.5, 0.5], STEPS, [0, 3], [1, 1])
TWO = hs.HMM.gaussian([0.5, 0.5], STEPS, [[0, 0], [3, 3]], [np.eye(2)] * 2)


def values_of(text, model):
    return hs.decode(model, hs.parse(text, model=model))[0].values.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "0 1 0 0 1 1",
        "0,1,0,0,1,1",
        "0, 1, 0, 0, 1, 1",
        "0\n1\n0\n0\n1\n1\n",
        ">q\n0\n1\n0\n0\n1\n1\n",
        ">q\n0 1 0\n0 1 1\n",
        ">q\n0 1 0 0\n1 1\n",
        "count\n0\n1\n0\n0\n1\n1\n",
        "year,x1\n1900,0\n1901,1\n1902,0\n1903,0\n1904,1\n1905,1\n",
        '"X1";"year"\n0;1900\n1;1901\n0;1902\n0;1903\n1;1904\n1;1905\n',
        ">q\n0 1 0 0 1 1\n000111\n",
    ],
)
def test_counts_that_are_spelt_like_the_classes_are_all_read(text):
    assert values_of(text, ONE) == [[0], [1], [0], [0], [1], [1]]


@pytest.mark.parametrize(
    "text", ["1,2 3,4 5,6", "1 2\n3 4\n5 6", "1, 2\n3, 4\n5, 6", "1 2 3 4 5 6", "a\tb\n1\t2\n3\t4\n5\t6"]
)
def test_pairs(text):
    assert values_of(text, TWO) == [[1, 2], [3, 4], [5, 6]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1900 13\n1901 14\n1902 8\n", "reads 1 number at each position, but the text has 2"),
        ("1,5\n2,5\n0,5\n", "could be two columns or one decimal"),
        ("1,5 2,5", "decimals with a point"),
        ("east,north\n1.5,13\n", "the text has the columns east, north, and the model reads x1"),
        (">c\n1 2 two 4", "c .* has 'two' at position 3"),
        ("1\n2\n3\nfour\n5\n", "Line 4 of the text has 'four'"),
        (">c\n1 inf", "c has an infinite value at position 2"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(text, message):
    with pytest.raises(hs.InputError, match=message):
        values_of(text, ONE)


@pytest.mark.parametrize(
    "model", [ONE, TWO, hs.HMM.gaussian([1, 0], STEPS, [5e6, 5e6 + 3], [1, 1], states=["lo", "hi"])]
)
def test_samples_and_decodings_read_back_exactly(model):
    [drawn] = hs.sample(model, length=40)
    [decoded] = hs.decode(model, [drawn])
    for text, labels in (hs.format_records([drawn]), drawn.labels), (hs.format_decodings([decoded]), decoded.labels):
        [record] = hs.parse("".join(text), model=model)
        assert record.labels == labels
        assert_array_equal(hs.tracks(model, record).main.values, drawn.tracks["values"])


@pytest.mark.parametrize("model", [ONE, TWO])
def test_training_on_measurements_gives_a_gaussian_model(model):
    drawn = hs.sample(model, n=5, length=400)
    for data in (hs.parse("".join(hs.format_records(drawn))), [each.tracks["values"] for each in drawn]):
        means = hs.train(data, 2).model.emissions.means
        assert_allclose(np.sort(means, axis=0), model.emissions.means, atol=0.2)


def test_a_column_of_counts_is_not_run_together_into_digits():
    [record] = hs.parse("13\n14\n8\n13\n")
    assert hs.train([record], 1).model.emissions.means.tolist() == [[12]]
    assert hs.train([record], 1, architecture="plain").model.alphabet.symbols == ("8", "13", "14")
    assert hs.parse("1234561234\n6666661234\n12\n")[0].sequence == "1234561234666666123412"
