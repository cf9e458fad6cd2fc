import csv
import io
import itertools
import json
import warnings
from dataclasses import replace
from urllib.parse import unquote

import numpy as np
import pytest
from tests.conftest import ROOT

import hmmscope as hs
from hmmscope.data.files import ASSETS

CASES = ROOT / "tests" / "cases"
SS3 = hs.load("ss3")
(CAPSID,) = hs.read(ASSETS / "examples" / "1a8o.cif.gz")  # Its residues are 151 to 220.


def written(records, format, model=SS3):
    return "".join(hs.format_decodings(hs.decode(model, records, with_posteriors=True), format))


def features(text):
    rows = [line.split("\t") for line in text.splitlines() if not line.startswith("#")]
    return [(row[0], int(row[3]), int(row[4]), dict(pair.split("=") for pair in row[8].split(";"))) for row in rows]


def test_jalview_is_given_the_name_and_the_first_residue():
    records = [*hs.read(CASES / "jalview_ranged_ids.sto"), hs.Record("a/b", "MKV"), hs.Record("c/9-3", "MKV")]
    lines = [line.split("\t")[1:] for line in written(records, "jalview").splitlines() if "SEQUENCE_REF" in line]
    assert lines == [["A_HUMAN", "11"], ["B_MOUSE", "5"], ["a/b"], ["c/9-3"]]


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_gff3_ids_differ(order):
    records = hs.read(CASES / "gff_id_clash.fasta")
    with pytest.warns(hs.InputNote, match="ids to differ"):
        text = written([records[at] for at in order], "gff3")
    assert len({name for name, *_ in features(text)}) == 3


def test_gff3_counts_from_1_and_gives_the_structure_s_numbers_too():
    found = features(written(CAPSID, "gff3"))
    assert (found[0][1], found[-1][2]) == (1, 70)
    assert all((int(own["input_start"]), int(own["input_end"])) == (a + 150, b + 150) for _, a, b, own in found)
    table = hs.segment_table(hs.decode(SS3, CAPSID)[0])
    assert table["input start"].tolist() == [own["input_start"] for *_, own in found]


@pytest.mark.parametrize("format", ["gff3", "ss2", "horiz", "jalview"])
def test_formats_that_count_from_1_say_how_the_input_differs(format):
    assert "in the input, 1 to 70 are 151 to 220" in written(CAPSID, format)
    odd = hs.Record("x", "MKVLAA", numbering=("-1", "0", "1", "1A", "5", "6"))
    assert "1 to 3 are -1 to 1, 4 is 1A, 5 to 6 are 5 to 6" in written(odd, format)
    assert written(replace(odd, numbering=tuple("123456")), format) == written(replace(odd, numbering=None), format)


def test_the_other_formats_use_the_structure_s_numbers():
    numbers = [str(number) for number in range(151, 221)]
    assert [line.split("\t")[1] for line in written(CAPSID, "tsv").splitlines()[1:]] == numbers
    assert json.loads(written(CAPSID, "json"))[0]["positions"] == numbers
    assert hs.trellis(SS3, CAPSID).frame("forward").columns[0] == "151 M"


def test_a_topology_has_the_structure_s_numbers():
    model, sequence = hs.load("membrane"), "MKRKRSDEEK" * 7 + "LLVIALGILAVLIFGALIWFL" + "DNESGTPQDS" * 3
    record = hs.Record("x", sequence, numbering=tuple(str(1001 + at) for at in range(len(sequence))))
    labels = hs.decode(model, record)[0].labels
    assert f"{1001 + labels.index('M')}-{1001 + labels.rindex('M')}" in written(record, "summary", model)


def test_times_from_a_table_stay_text():
    times = ("2020-01-01 10:00", "=1+1", "a\tb", 'say "x"\nnow', "-3", "x;y=z")
    record = hs.Record("x", "166666", numbering=times)
    model = hs.load("casino")
    rows = list(csv.reader(io.StringIO(written(record, "tsv", model)), delimiter="\t"))
    assert [row[1] for row in rows[1:]] == [times[0], "'=1+1", *times[2:]]
    assert json.loads(written(record, "json", model))[0]["positions"] == list(times)
    ((_, start, end, own),) = features(written(record, "gff3", model))
    assert (start, end, unquote(own["input_start"]), unquote(own["input_end"])) == (1, 6, times[0], times[-1])


def test_labels_on_no_path_get_a_note(run):
    model = hs.load(CASES / "forbidden.json")
    with pytest.warns(hs.InputNote, match="labels 0, 2 up to position 2 of sequence 2 lie on no path"):
        hs.decode(model, ["a", "aa"])
    with warnings.catch_warnings(action="error"):
        hs.decode(model, ["aa"], "posterior-viterbi")
        hs.decode(model, ["a", "a"])
    assert "lie on no path" in run("decode", CASES / "forbidden.json", "-", stdin="aa").stderr


def test_a_stream_gives_that_note_once():
    records = (hs.Record(f"r{number}", "a" * 1000) for number in range(700))
    with pytest.warns(hs.InputNote) as notes:
        assert len(list(hs.decode_stream(hs.load(CASES / "forbidden.json"), records))) == 700
    assert [each.category for each in notes].count(hs.InputNote) == 1


def test_viterbi_and_the_trellis_break_ties_alike():
    random = np.random.default_rng(0)
    models = [hs.load(CASES / "tie.json")]
    for size in (2, 3, 5, 11, 20):  # Rows that are turns of one row give many ties.
        row = random.choice([1, 1, 3, 9], size)
        steps = np.array([np.roll(row, turn) for turn in range(size)]) / row.sum()
        emissions = np.array([[0.1, 0.9], [0.9, 0.1]])[np.arange(size) % 2]
        models.append(hs.HMM.categorical(np.full(size, 1 / size), steps, emissions, "ab"))
    texts = ["".join(each) for length in (2, 3, 6) for each in itertools.product("ab", repeat=length)]
    for model in models:
        assert [hs.trellis(model, text).path for text in texts] == [
            path.states.tolist() for path in hs.viterbi(model, texts)
        ]
