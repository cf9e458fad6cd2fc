import io

import numpy as np
import pytest
from pyhmmer import easel
from tests.conftest import ROOT

import hmmscope as hs
from hmmscope.data.files import ASSETS

CASES = ROOT / "tests" / "cases"
MODEL = hs.load("oss36")
COMPLEX = (CASES / "colabfold_complex.a3m").read_text()


def both_routes(name):
    records = hs.read(CASES / name)
    assert records == list(hs.read_family(CASES / name).records)
    return records


def classes(records):
    return ["".join("HEC?"["HEC".index(MODEL.classes[at]) if at >= 0 else 3] for at in own) for own in records]


def test_clustal_omega_ends_its_marks_with_blanks():
    assert [each.sequence for each in both_routes("clustal_trailing_blank.aln")] == ["MKVLAAGIEA", "MKVLSAGLWW"]


@pytest.mark.parametrize("format", ["clustal", "clustallike", "stockholm", "pfam", "a2m"])
@pytest.mark.parametrize("is_trimmed", [False, True])
def test_alignments_as_hmmer_writes_them(format, is_trimmed):
    with easel.MSAFile(ASSETS / "examples" / "globins45.sto") as file:
        alignment, written = file.read(), io.BytesIO()
    alignment.write(written, format)
    text = written.getvalue().decode().replace("EASEL (", "MUSCLE (")
    if is_trimmed:
        text = "\n".join(line.rstrip() for line in text.splitlines())
    expected = [(each.name, each.sequence.upper()) for each in alignment.sequences]
    for records in (hs.parse(text, f"globins.{format}"), hs.parse_family(text).records):
        assert [(each.id, each.sequence) for each in records] == expected


def test_mmseqs_rows_lose_their_gaps_and_keep_their_insertions():
    assert [each.sequence for each in both_routes("mmseqs_nul.a3m")][1:] == ["MKVLSAGLEDKQLTE", "MKVLSSAGEDKQLTE"]


def test_hh_suite_annotation_is_no_protein_whatever_the_file_is_called():
    assert [each.id for each in both_routes("hhsuite_without_family.a3m")] == ["q", "h1"]
    assert [each.id for each in hs.parse((CASES / "hhsuite_without_family.a3m").read_text())] == ["q", "h1"]


def test_a_complex_has_a_break_between_its_chains():
    assert [each.breaks for each in both_routes("colabfold_complex.a3m")] == [(20,), (20,), (), ()]
    text = "#3,2,4\t1,2,1\n>q\nMKVLAAGIE\n>insertions\nM-VggLAkA-IE\n>no_middle\nMKV--AGIE\n"
    assert [each.breaks for each in hs.parse(text)] == [(3, 5), (4, 7), (3,)]
    assert [each.breaks for each in hs.parse(f"#9\t2\n>q\nMKVLAAGIE\n\0{text}")] == [(), (3, 5), (4, 7), (3,)]


@pytest.mark.parametrize("name", ["oss36", "ss-large"])
def test_each_row_of_a_complex_is_decoded_as_its_chains_would_be(name):
    model = hs.load(name)
    rows = ["MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQ", "--IFVRTLTGRTITLEV------DNVKSKIQDKEGIP---"]
    rows.append("MQIWVKTLTGKTITLEVEPS" + "-" * 20)

    def result(heading, part):
        text = "".join(f">row\n{row[part]}\n" for row in rows if row[part].strip("-"))
        return hs.consensus(model, hs.parse_family(heading + text))

    whole, first, second = result("#20,20\t1,1\n", slice(40)), result("", slice(20)), result("", slice(20, 40))
    assert whole.decoding.breaks == [20]
    np.testing.assert_allclose(whole.row_posteriors[:, :20], first.row_posteriors)
    np.testing.assert_allclose(whole.row_posteriors[:2, 20:], second.row_posteriors)


def test_a_complex_must_be_as_wide_as_it_says():
    with pytest.raises(hs.InputError, match="41 columns in all, but row 1 has 40"):
        hs.parse(COMPLEX.replace("#20,20", "#20,21"))


def test_the_consensus_structure_labels_every_row():
    assert [(each.sequence, each.labels) for each in both_routes("ss_cons.sto")] == [("MKV", "HHE"), ("MAV", "H?E")]


@pytest.mark.parametrize(
    ("lines", "labels"),
    [
        ("#=GC SS_cons <..>\n", [None, None]),
        ("#=GC SS_cons ....\n", [None, None]),
        ("#=GR a SS EEEE\n#=GC SS_cons HHHH\n", ["EEEE", None]),
    ],
)
def test_a_consensus_that_is_no_row_s_structure(lines, labels):
    assert [each.labels for each in hs.parse(f"# STOCKHOLM 1.0\na ACGU\nb ACGA\n{lines}//\n")] == labels


def test_s_is_a_bend_in_stockholm():
    assert classes(hs.true_classes(MODEL, both_routes("pfam_helix_bend.sto")[:1])) == ["CCHHHHHCCC"]


def test_each_alignment_keeps_its_own_labels():
    labels = [each.labels for each in hs.read(CASES / "two_alignments_same_name.sto")]
    assert labels == ["CHHHHHHHCC", None, "CEEECCCEEC", None]


def test_structure_lines_in_blocks_are_joined_and_must_be_whole():
    text = "# STOCKHOLM 1.0\nq MKV\n#=GR q SS CHH\n\nq LAA\n#=GR q SS HHC\n//\n"
    assert hs.parse(text)[0].labels == "CHHHHC"
    with pytest.raises(hs.InputError, match="Stockholm"):
        hs.parse(text.replace("HHC", "HC"))


def test_a_colon_parts_the_chains_of_a_family():
    family = hs.parse_family(">q\nMKVL:AAGIE\n>h\nM-VL:AAGLE\n")
    assert [(each.sequence, each.breaks) for each in family.records] == [("MKVLAAGIE", (4,)), ("MVLAAGLE", (3,))]
