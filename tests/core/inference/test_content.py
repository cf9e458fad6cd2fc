import pytest

import hmmscope as hs


@pytest.mark.parametrize("length", [40, 200])
@pytest.mark.parametrize("content", [{"H": 0.6, "E": 0.1}, {"E": 0.5}, {"H": 0.0}, {"H": 0.2, "E": 0.3, "C": 0.5}])
def test_content_is_met_within_a_point(content, length):
    labels = "".join(each.labels for each in hs.sample(hs.load("oss36"), 1000, length, seed=length, content=content))
    assert {label: labels.count(label) / len(labels) for label in content} == pytest.approx(content, abs=0.01)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"Q": 0.5}, "names Q"),
        ({"H": 0.7, "E": 0.6}, "adds up to 1.3"),
        ({"H": 60}, "between 0 and 1"),
        ({"H": float("nan")}, "between"),
    ],
)
def test_bad_content(content, message):
    with pytest.raises(hs.InputError, match=message):
        hs.sample(hs.load("ss3"), content=content)


def test_content_out_of_reach(left_to_right):
    with pytest.raises(hs.InputError, match="cannot reach"):
        hs.sample(left_to_right, length=4, content={"0": 0.1})


def test_a_seed_fixes_the_sample(toy):
    assert hs.sample(toy, 3, 20, seed=4) == hs.sample(toy, 3, 20, seed=4) != hs.sample(toy, 3, 20, seed=5)
