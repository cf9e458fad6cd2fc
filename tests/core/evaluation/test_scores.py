from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import hmmscope as hs
from hmmscope.evaluation.scores import bootstrap, pass_rate

# Each letter gives its class away, so a sequence spells out the prediction that is wanted.
ECHO = hs.HMM.categorical(
    np.full(3, 1 / 3), np.full((3, 3), 1 / 3), np.eye(3, 20), "HECADFGIKLMNPQRSTVWY", labels="HEC"
)


def scored(*pairs, **options):
    records = [hs.Record(f"p{number}", guess, truth) for number, (truth, guess) in enumerate(pairs)]
    return hs.evaluate(ECHO, records, **options)


@pytest.mark.parametrize(
    ("guess", "sov", "q3"),
    [
        ("CHCHCHCHCHCC", 12.5, 58.3),
        ("CCCHHHHHCCCC", 63.2, 58.3),
        ("CHHHCHHHCHHC", 40.6, 83.3),
        ("CHHCCHHHHHCC", 52.3, 75.0),
        ("CCCHHHHHHCCC", 80.6, 66.7),
    ],
)
def test_the_worked_examples_of_sov_1999(guess, sov, q3):
    result = scored(("CHHHHHHHHHHC", guess))
    assert (round(result.scores["sov"].value, 1), round(result.q3, 1)) == (sov, q3)


def runs(text):
    groups = groupby(enumerate(text), key=lambda pair: pair[1])
    return [(label, {at for at, _ in group}) for label, group in groups if label != "?"]


def sov_by_the_definition(pairs):
    total = normaliser = 0
    for truth, guess in pairs:
        guess = ["?" if true == "?" else label for true, label in zip(truth, guess, strict=True)]
        for label, own in runs(truth):
            partners = [other for kind, other in runs(guess) if kind == label and own & other]
            normaliser += len(own) * max(len(partners), 1)
            for other in partners:
                shared, extent = len(own & other), len(own | other)
                total += (shared + min(extent - shared, shared, len(own) // 2, len(other) // 2)) / extent * len(own)
    return 100 * total / normaliser


STRETCHES = st.lists(st.tuples(st.sampled_from("HEC?"), st.sampled_from("HEC"), st.integers(1, 4)), max_size=12)


@given(st.lists(STRETCHES, min_size=1, max_size=4))
def test_sov_follows_its_definition_across_records_and_unknowns(records):
    pairs = [tuple("H" + "".join(part[side] * part[2] for part in parts) for side in (0, 1)) for parts in records]
    sums, normalisers = scored(*pairs)._overlap
    assert 100 * sums.sum() / normalisers.sum() == pytest.approx(sov_by_the_definition(pairs))


def test_a_chain_break_ends_a_segment():
    whole, broken = (hs.Record("p", "hhhhcccc", "HHHHHHHH", breaks=breaks) for breaks in ((), (4,)))
    assert hs.evaluate(ECHO, [whole]).scores["sov"].value == 75
    assert hs.evaluate(ECHO, [broken]).scores["sov"].value == 50


def test_class_scores_and_confusion():
    truth, guess = "HHHHEEECCC??", "HHHCEHCCCEHH"
    result = scored((truth, guess))
    assert result.confusion.tolist() == [[3, 0, 1], [1, 1, 1], [0, 1, 2]]
    strand = result.class_scores["E"]
    assert (strand["sensitivity"].value, strand["precision"].value) == pytest.approx((100 / 3, 50))
    for label, scores in result.class_scores.items():
        pearson = np.corrcoef([[each == label for each in text[:10]] for text in (truth, guess)])[0, 1]
        assert scores["matthews"].value == pytest.approx(pearson)


def test_a_class_that_is_never_predicted_has_no_precision():
    assert np.isnan(scored(("HHEE", "HHHH"), ("HE", "HH")).class_scores["E"]["precision"]).all()


def test_q3_by_position_and_by_record():
    result = scored(("HH", "HH"), ("CCCCCCCC", "CCEEEEEE"), ("???", "HHH"))
    assert (result.q3, result.scores["protein_q3"].value, len(result.records)) == (40, 62.5, 2)


def test_mappings_length_correction_and_trimming():
    pair = ("-GGGTHHHHHSBEE-EEE", "CCCCCHHHHHCCCCCEEE")
    assert scored(pair).right.sum() == 12
    assert scored(pair, mapping="CK").right.sum() == 16
    assert scored(pair, length_correction=True).right.sum() == 15  # B joins EE in a strand of 3, which stays.
    assert scored(pair, mapping="CK", length_correction=True).q3 == 100
    trimmed = scored(pair, ("HHHH", "HHHH"), trim=4)
    assert (trimmed.right.tolist(), trimmed.scored.tolist()) == ([7], [10])
    with pytest.raises(hs.InputError, match="trimmed"):
        scored(pair, trim=9)


@pytest.mark.parametrize("passes", [0, 3])
def test_a_unanimous_verdict_keeps_its_doubt(passes):
    exact = stats.binomtest(passes, 3).proportion_ci()
    assert pass_rate(np.arange(3) < passes)[1:] == pytest.approx((100 * exact.low, 100 * exact.high))


def test_the_bootstrap_agrees_with_scipy():
    random = np.random.default_rng(0)
    sizes = random.integers(20, 400, 150)
    right = random.binomial(sizes, random.beta(14, 6, 150))
    expected = stats.bootstrap((right, sizes), lambda a, b: a.sum() / b.sum(), paired=True, method="percentile", rng=1)
    assert bootstrap(right, sizes)[1:] == pytest.approx(tuple(expected.confidence_interval), abs=0.002)
