"""Whatever the bytes, a reader gives a result or an InputError, and a result can be used."""

import gzip
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.core.model.files.test_model_tables import STACKED, TRANSITIONS, cells, workbook
from tests.enumeration import random_model

import hmmscope as hs
from hmmscope.data.files import ASSETS

EXAMPLES = ASSETS / "examples"
SEQUENCE_FILES = [
    (EXAMPLES / "proteins.3line").read_bytes()[:900],
    b">a\n MKVL\n# iiMM\n>b\ncoat shades\nS C\n",
    b"# STOCKHOLM 1.0\na MK-V\nb MKLV\n//\n",
    b"CLUSTAL W\n\na MK-V\nb MKLV\n",
    *(
        gzip.decompress((EXAMPLES / name).read_bytes())[:size]
        for name, size in (("1ubi.pdb.gz", 28_000), ("1a8o.cif.gz", 3_000))
    ),
    gzip.decompress((EXAMPLES / "uniprot.dat.gz").read_bytes()).split(b"\n//\n")[0] + b"\n//\n",
]
MODEL_FILES = [hs.model_text(hs.load("casino")).encode(), STACKED.encode(), workbook(a=cells(TRANSITIONS))]
PIECES = st.binary(max_size=6) | st.sampled_from(
    [b"\n", b">", b"#", b" ", b",", b"-1", b"1e999", b'"', b"\t", b"?", b"[]", b"\xc3\xa9"]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)
EFFORTS = [150, pytest.param(2_500, marks=pytest.mark.full)]


@st.composite
def damaged(draw, files):
    content = draw(st.sampled_from(files) | st.binary(max_size=30))
    for _ in range(draw(st.integers(0, 4))):
        at = draw(st.integers(0, len(content)))
        content = content[:at] + draw(PIECES) + content[at + draw(st.sampled_from([0, 1, 9, 10**6])) :]
    return content


def use(model):
    hs.summarise(model)
    hs.decode(model, hs.examples(model)[:1])


@pytest.mark.parametrize("effort", EFFORTS)
def test_any_bytes_to_a_reader(effort):
    @settings(max_examples=effort)
    @given(damaged(SEQUENCE_FILES), st.sampled_from([None, "ss3", "weather"]))
    def check(content, name):
        with suppress(hs.InputError):
            records = hs.parse(content, model=name and hs.load(name))
            assert records and all(isinstance(record.sequence, str) for record in records)
            hs.decode(hs.load(name or "ss3"), records, use_labels=True)
        with suppress(hs.InputError):
            hs.parse_family(content)

    check()


@pytest.mark.parametrize("effort", EFFORTS)
def test_any_bytes_to_the_model_loader(effort):
    @settings(max_examples=effort)
    @given(damaged(MODEL_FILES))
    def check(content):
        with suppress(hs.InputError):
            model = hs.parse_model(content)
            assert np.allclose(model.transitions.sum(axis=1), 1)
            use(model)

    check()


@pytest.mark.parametrize("effort", EFFORTS)
def test_any_value_anywhere_in_a_model_file(effort):
    texts = [
        hs.model_text(model.with_(card=hs.Card()))
        for model in map(hs.load, hs.bundled_models())
        if len(model.states) < 30
    ]

    @settings(max_examples=effort)
    @given(st.sampled_from(texts), st.lists(st.integers(0, 99), min_size=1, max_size=5), JSON)
    def check(text, route, value):
        fields = inner = json.loads(text)
        for turn in route:
            if inner and isinstance(inner, dict | list):
                holder, key = inner, list(inner)[turn % len(inner)] if isinstance(inner, dict) else turn % len(inner)
                inner = holder[key]
        holder[key] = value
        with suppress(hs.InputError):
            model = hs.parse_model(json.dumps(fields))
            assert hs.parse_model(hs.model_text(model)) == model
            use(model)

    check()


@given(st.integers(0, 10**6), st.integers(1, 40), st.floats(0, 0.95), st.integers(1, 2000))
def test_posteriors_sum_to_one(seed, states, zeros, length):
    model = random_model(np.random.default_rng(seed), states, zeros=zeros)
    for table in hs.posteriors(model, hs.sample(model, 5, length, seed)):
        assert table.min() >= 0 and np.abs(table.sum(axis=1) - 1).max() < 1e-10
