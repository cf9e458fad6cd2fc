"""Whatever a table holds, reading and training give a result or an InputError, and no row is lost."""

import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import hmmscope as hs

CELLS = st.sampled_from(
    [
        *("", "", "NA", "0", "1", "2", "7", "1990", "0.5", "-1.25", "1,5", "1e999", "1.234", "#N/A", "-", '"', '"a,b"'),
        *("id", "ID", "year", "date", "time", "state", "sequence", "x1", "x2", "sun", "rain", "light rain", "H", "T"),
        *("2021-03-01", "2021-03-02", "1/2/2020", "12:30", "MKVLAAGIEKRDNWQPFYSTGSH", "ACGTACGGTT", "é", "Total"),
    ]
)
MODELS = [None, None, *map(hs.load, ("casino", "weather", "ss3")), hs.HMM.gaussian([1], [[1]], [0], [1])]
OPTIONS = [{}] * 6 + [
    {"format": "table"},
    {"format": "rows"},
    {"columns": "2"},
    {"id": "1"},
    {"time": "1"},
    {"label": "2"},
]


@st.composite
def tables(draw):
    columns = draw(st.lists(st.lists(CELLS, min_size=1, max_size=3), min_size=1, max_size=4))
    rows = [[draw(st.sampled_from(column)) for column in columns] for _ in range(draw(st.integers(0, 7)))]
    above = draw(st.lists(st.lists(CELLS, min_size=len(columns) - 1, max_size=len(columns)), max_size=2))
    return "\n".join(map(draw(st.sampled_from(",;\t ")).join, [*above, *rows]))


@pytest.mark.parametrize("effort", [300, pytest.param(4_000, marks=pytest.mark.full)])
def test_any_cells(effort):
    @settings(max_examples=effort)
    @given(tables(), st.sampled_from(["a.csv", "a.txt"]), st.sampled_from(MODELS), st.sampled_from(OPTIONS))
    def check(text, name, model, options):
        with suppress(hs.InputError), warnings.catch_warnings():
            warnings.simplefilter("ignore", hs.InputNote)
            records = hs.parse(text, name, model, on_read=str, **options)
            trained = model or hs.train(records, 2, max_iter=2, restarts=1).model
            assert "".join(hs.format_decodings(hs.decode(trained, records, with_posteriors=True), "tsv"))

    check()


@given(st.integers(0, 10**6), st.sampled_from([(",", "."), (";", ","), ("\t", ".")]), st.booleans(), st.booleans())
def test_what_pandas_writes_is_read_back(seed, marks, has_ids, has_index):
    random = np.random.default_rng(seed)
    values = random.normal(0, 10.0 ** random.integers(-3, 6), (random.integers(4, 40), random.integers(1, 4)))
    values[1:-1][random.random(values[1:-1].shape) < 0.3] = np.nan
    frame = pd.DataFrame(values, columns=["wind speed", "b", "Größe"][: values.shape[1]])
    if has_ids:
        frame.insert(0, "bird", np.where(frame.index < 2, "first", "second"))
    records = hs.parse(frame.to_csv(sep=marks[0], decimal=marks[1], index=has_index))
    assert len(records) == 1 + has_ids
    assert_allclose(np.concatenate([each.values for each in records]), values, rtol=1e-12)
