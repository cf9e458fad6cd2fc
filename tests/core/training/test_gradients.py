import numpy as np
import pytest
from tests.enumeration import Enumeration, random_model, symbol_weights

import hmmscope as hs
from hmmscope.inference.encoding import encode
from hmmscope.training import discriminative

RECORDS = [hs.Record("p", "abcab", "XXY?Y"), hs.Record("q", "cca", "YXX")]


def labelling_score(model, record):
    weights = symbol_weights(model, record.sequence)
    return np.log(Enumeration(model, weights, record.labels).likelihood / Enumeration(model, weights).likelihood)


def residue_score(model, record):
    classes = Enumeration(model, symbol_weights(model, record.sequence)).posteriors @ model.membership.T
    return sum(np.log(classes[at, "XY".index(label)]) for at, label in enumerate(record.labels) if label != "?")


@pytest.mark.parametrize(
    ("counts_for", "score"),
    [(discriminative.labelling_counts, labelling_score), (discriminative.position_counts, residue_score)],
)
def test_gradient_matches_a_finite_difference_of_enumeration(counts_for, score):
    random = np.random.default_rng(0)
    model = random_model(random, 4, zeros=0, labels="XXYY")
    counts = counts_for(model, encode(model, RECORDS, use_labels=True))
    slopes = discriminative.gradients(model, counts)
    direction = [random.normal(size=slope.shape) for slope in slopes]

    def total(size):
        moved = discriminative.shifted(model, [size * part for part in direction])
        return sum(score(moved, record) for record in RECORDS)

    assert counts.log_likelihood == pytest.approx(total(0))
    along = sum((slope * part).sum() for slope, part in zip(slopes, direction, strict=True))
    assert along == pytest.approx((total(1e-5) - total(-1e-5)) / 2e-5, rel=1e-4)
