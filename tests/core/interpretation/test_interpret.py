"""`interpret` against sums that are taken one position at a time from `posteriors`."""

import tracemalloc
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import hmmscope as hs
from hmmscope.interpretation.meaning import weighing

RANDOM = np.random.default_rng(0)
STEPS = RANDOM.dirichlet([2] * 4, 4)


def symbol_model(alphabet):
    table = np.random.default_rng(1).dirichlet([1] * len(alphabet), 4)
    return hs.HMM.categorical([0.25] * 4, STEPS, table, alphabet, states=list("pqrs"), labels="XXYZ")


MODELS = {
    "letters": symbol_model("abc"),
    "words": symbol_model(["sun", "rain", "fog"]),
    "numbers": hs.HMM.gaussian(
        [0.25] * 4, STEPS, RANDOM.normal(size=(4, 2)), [np.eye(2)] * 4, states=list("pqrs"), labels="XXYZ"
    ),
}


def messy_records(model):
    """With unknown labels, missing observations, breaks, and annotations that only some records have."""
    random, records = np.random.default_rng(2), []
    for at, length in enumerate([40, 1, 3, 60, 25, 50]):
        drawn = hs.sample(model, n=1, length=length, seed=at)[0]
        gone, tracks, sequence = random.random(length) < 0.1, dict(drawn.tracks), ""
        if model.alphabet:
            symbols = np.where(gone, model.alphabet.codes[-1], list(model.alphabet.split(drawn.sequence)))
            sequence = (" " if model.alphabet.has_words else "").join(symbols)
        else:
            tracks["values"] = np.where(random.random((length, 2)) < 0.1, np.nan, drawn.values)
        if at != 3:
            tracks["depth"] = np.where(gone, np.nan, random.normal(size=length) * (at + 1))
            tracks["kind"] = random.choice(["red", "green"], length)
            tracks["flag"], tracks["count"] = random.random(length) < 0.3, random.integers(0, 3, length) * 50
        labels = None if at == 4 else "".join(np.where(random.random(length) < 0.15, "?", list(drawn.labels)))
        records.append(hs.Record(f"r{at}", sequence, labels, breaks=(20,) if length > 30 else (), tracks=tracks))
    return records


def weighted(model, records):
    """Each position's record, index, weights and piece."""
    for record, weights in zip(records, hs.posteriors(model, records, use_labels=True), strict=True):
        for begin, end in pairwise([0, *record.breaks, len(weights)]):
            for at in range(begin, end):
                yield record, at, weights[at], range(begin, end)


@pytest.fixture(params=[(name, cells) for name in MODELS for cells in (200, 10**6)], ids=str)
def case(request, monkeypatch):
    name, cells = request.param
    monkeypatch.setattr(weighing, "_CELLS", cells)
    model = MODELS[name]
    records = messy_records(model)
    return model, records, hs.interpret(model, iter(records), reach=2)


def test_places_and_use(case):
    model, records, found = case
    sums, total = defaultdict(lambda: np.zeros(4)), 0
    for record, at, weights, piece in weighted(model, records):
        total += weights
        for near, end, side in ((at - 1, "first", "after"), (at + 1, "last", "before")):
            pair = {record.labels[at], record.labels[near]} if record.labels and near in piece else set()
            if len(pair) == 2 and "?" not in pair:
                sums[end] += weights
                sums[f"{side} {record.labels[near]}"] += weights
    assert list(found.places.index) == list(model.states)
    assert set(found.places) == set(sums)
    for column, expected in sums.items():
        assert found.places[column].to_numpy() == pytest.approx(expected / total)
    assert found.use.to_numpy() == pytest.approx(total / 179)
    assert found.dwell.to_numpy() == pytest.approx(1 / (1 - STEPS.diagonal()))


@pytest.mark.parametrize("name", ["labels", "kind", "flag", "count", "depth"])
def test_enrichment_counts_and_means(case, name):
    model, records, found = case
    known = [
        (values[at], weights)
        for record, at, weights, _ in weighted(model, records)
        if (values := record.labels if name == "labels" else record.tracks.get(name)) is not None
        and str(values[at]) not in ("?", "nan")
    ]
    total, counts = sum(weights for _, weights in known), found.counts(name)
    assert counts.sum(axis=1).to_numpy() == pytest.approx(total)
    for column in counts:
        own = [weights for value, weights in known if (value in column if name == "depth" else value == column)]
        assert counts[column].to_numpy() == pytest.approx(sum(own, np.zeros(4)))
        if own:
            ratios = sum(own) / total / (len(own) / len(known))
            assert found.enrichment(name)[column].to_numpy() == pytest.approx(ratios)
    if name in ("flag", "count", "depth"):
        assert found.means[name].to_numpy() == pytest.approx(sum(value * weights for value, weights in known) / total)


def test_context(case):
    model, records, found = case
    sums, known = np.zeros((2, 5, 3 if model.alphabet else 2, 4))
    for record, at, weights, piece in weighted(model, records):
        for near in set(range(at - 2, at + 3)) & set(piece):
            if model.alphabet:
                values = np.equal(model.alphabet.symbols, model.alphabet.split(record.sequence)[near]) * 1.0
                values = values if values.any() else values * np.nan
            else:
                values = record.values[near]
            sums[near - at + 2] += np.outer(np.nan_to_num(values), weights)
            known[near - at + 2] += np.outer(~np.isnan(values), weights)
    for at, state in enumerate(model.states):
        assert list(found.context(state).index) == [-2, -1, 0, 1, 2]
        assert found.context(state).to_numpy() == pytest.approx((sums / known)[..., at])


def test_occurrences_are_the_highest_peaks(case):
    model, records, found = case
    tables = hs.posteriors(model, records, use_labels=True)
    for index, state in enumerate(model.states):
        rows = found.occurrences(state)
        heights = {(record.id, at): (own[index], piece) for record, at, own, piece in weighted(model, records)}
        peaks = [
            height
            for (name, at), (height, piece) in heights.items()
            if height > (heights[name, at - 1][0] if at - 1 in piece else 0)
            and height >= (heights[name, at + 1][0] if at + 1 in piece else 0)
        ]
        assert rows["probability"].tolist() == pytest.approx(sorted(peaks, reverse=True)[:20])
        for row in rows.itertuples():
            record, piece = records[row.sequence], heights[row.id, row.position][1]
            assert (record.id, tables[row.sequence][row.position, index]) == (row.id, pytest.approx(row.probability))
            if model is MODELS["letters"]:
                window = record.sequence[max(row.position - 2, piece.start) : min(row.position + 3, piece.stop)]
                assert (row.before + row.here + row.after, row.here) == (window, record.sequence[row.position])


def test_bins_do_not_depend_on_the_order_of_the_records(case):
    model, records, found = case
    pd.testing.assert_frame_equal(found.counts("depth"), hs.interpret(model, records[::-1]).counts("depth"))
    assert 16 <= found.counts("depth").shape[1] <= 32


@pytest.mark.parametrize("name", ["mhmm", "rmhmm", "sa27"])
def test_models_with_contexts_and_models_of_structures(name):
    model, chain = hs.load(name), hs.example_structures()[0]
    found, weights = hs.interpret(model, [chain]), hs.posteriors(model, [chain], use_labels=True)[0]
    covered = slice(2, -1) if name == "sa27" else slice(None)
    is_used = weights.sum(axis=0) > 1e-9
    expected = (chain.tracks["rsa"][covered] @ weights)[is_used] / weights.sum(axis=0)[is_used]
    assert found.means["rsa"].to_numpy()[is_used] == pytest.approx(expected)
    surest = found.occurrences(found.use.idxmax()).iloc[0]
    assert surest["number"] == chain.numbering[surest["position"]]
    if model.alphabet:
        assert surest["here"] == chain.sequence[surest["position"]]
        assert found.background["L"] == pytest.approx(chain.sequence.count("L") / 76)


def test_missing_flags_are_left_out(toy):
    record = hs.Record("a", "aab", tracks={"flag": pd.array([True, None, False], "boolean")})
    assert hs.interpret(toy, record).counts("flag").sum().to_dict() == pytest.approx({False: 1, True: 1})


def test_angles_go_round():
    tracks = {"phi": np.array([-60.0, -60, 60, np.nan]), "psi": np.array([170.0, -170, 180, 10])}
    found = hs.interpret(hs.load("ss3"), [hs.Record("p", "VVGK", "EECC", tracks=tracks)])
    assert abs(found.means.loc["E", "psi"]) == pytest.approx(180, abs=0.13)
    assert found.distribution("positive phi")[True].dropna().to_dict() == {"E": 0, "C": 1}
    counts = found.angle_counts("E")
    assert (counts.loc[170, -60], counts.loc[-170, -60], counts.to_numpy().sum()) == pytest.approx((1, 1, 2))
    assert found.angle_counts().loc[-180, 60] == pytest.approx(1)


def test_labels_that_are_not_classes_are_an_annotation(toy):
    records = [hs.Record("a", "aaabbb", "uuuvvv")]
    with pytest.warns(hs.InputNote, match="only as an annotation"):
        found = hs.interpret(toy, records)
    assert found.counts("Label")["u"].to_numpy() == pytest.approx(hs.posteriors(toy, records)[0][:3].sum(axis=0))
    assert (found.labelled, found.places.to_numpy().sum()) == (0, 0)


def test_labels_that_no_path_follows_leave_their_record_free(left_to_right):
    with pytest.warns(hs.InputNote, match="labels of 1 sequence"):
        found = hs.interpret(left_to_right, [hs.Record("a", "aab", "110"), hs.Record("b", "ab", "01")])
    assert found.weight.tolist() == [3, 2]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda model: hs.interpret(model, []), "no sequences"),
        (lambda model: hs.interpret(model, ["aba"]), "sequence 1"),
        (lambda model: hs.interpret("casino", ["1"]), "must be an HMM"),
        (lambda model: hs.interpret(model, ["ab"]).enrichment("rsa"), "no annotation called rsa"),
        (lambda model: hs.interpret(model, ["ab"]).context("H1"), "no state H1"),
        (
            lambda model: hs.interpret(model, [hs.Record("p", "ab", tracks={"x": [1, 2, 3]})]),
            "p has 2 .* 3 values of x",
        ),
    ],
)
def test_refusals(left_to_right, ask, message):
    with pytest.raises(hs.InputError, match=message):
        ask(left_to_right)


def test_memory_does_not_grow_with_the_number_of_sequences(monkeypatch):
    monkeypatch.setattr(weighing, "_CELLS", 10_000)
    casino = hs.load("casino")
    record = hs.sample(casino, n=1, length=1000)[0]

    def peak(count):
        tracemalloc.start()
        hs.interpret(casino, (replace(record, tracks={"x": np.arange(1000.0) + at}) for at in range(count)))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(20)
    assert peak(400) < 1.3 * peak(20)
