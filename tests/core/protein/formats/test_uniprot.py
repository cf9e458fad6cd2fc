import gzip
import re

import numpy as np
import pytest
from tests.conftest import refuse

import hmmscope as hs
from hmmscope.data.files import ASSETS

EXAMPLES = ASSETS / "examples" / "uniprot.dat.gz"
TOPOLOGY = hs.HMM.categorical(np.ones(3) / 3, np.eye(3), np.ones((3, 20)) / 20, "ACDEFGHIKLMNPQRSTVWY", labels="iMo")


def current(kind, place, note=""):
    return f"FT   {kind:<16}{place}\n" + (f'FT{"":19}/note="{note}"\n' if note else "")


def old(kind, place, note=""):
    begin, _, end = place.partition("..")
    return f"FT   {kind:<8} {begin:>6} {end or begin:>6}       {note}\n"


def entry(*features, name="TEST_ECOLI"):
    return (
        f"ID   {name}              Reviewed;          10 AA.\nAC   P00000;\nDE   RecName: Full=A test {{ECO:1}};\n"
        f"{''.join(features)}SQ   SEQUENCE   10 AA;  1000 MW;  0000000000000000 CRC64;\n     MKVLAAGIEW\n//\n"
    )


@pytest.mark.parametrize("feature", [old, current])
def test_structure_and_topology(feature):
    text = entry(
        feature("TOPO_DOM", "<1..2", "Cytoplasmic"),
        feature("TRANSMEM", "3..6", "Helical"),
        feature("TOPO_DOM", "7..9", "Periplasmic"),
        feature("VARIANT", "3", "Odd"),
        feature("HELIX", "2..4"),
        feature("TURN", "5"),
        feature("STRAND", "8..>10"),
    )
    assert hs.parse(text) == [hs.Record("TEST_ECOLI", "MKVLAAGIEW", "CHHHTCCEEE", "P00000 A test")]
    assert hs.parse(text, model=TOPOLOGY)[0].labels == "iiMMMMooo?"


def test_unknown_ends_and_other_isoforms():
    text = entry(
        current("TRANSMEM", "2..4"), current("TOPO_DOM", "?..6", "Cytoplasmic"), current("HELIX", "P00000-2:1..3")
    )
    assert hs.parse(text)[0].labels == "?MMM??????"
    assert hs.parse(text, model=hs.load("ss3"))[0].labels is None
    assert hs.parse(entry(current("TURN", "1..2"), current("HELIX", "?..6")))[0].labels == "TT????CCCC"


def test_one_file_has_one_kind_of_label():
    records = hs.parse(entry(current("TRANSMEM", "2..4")) + entry(current("HELIX", "1..5")))
    assert [record.labels for record in records] == [None, "HHHHHCCCCC"]


def test_the_periplasm_is_inside_for_a_barrel():
    features = [("SIGNAL", "1..2"), ("TOPO_DOM", "3..4", "Periplasmic"), ("TRANSMEM", "5..7", "Beta stranded")]
    text = entry(*(current(*each) for each in features), current("TOPO_DOM", "8..10", "Extracellular"))
    assert hs.parse(text)[0].labels == "SSiiMMMooo"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (entry(current("HELIX", "8..12")), "HELIX feature outside its 10 residues"),
        (entry(current("HELIX", "8..2")), "not a readable UniProt entry"),
        (entry(current("HELIX", "a..b")), "not a readable UniProt entry"),
        (entry().replace("MKV", "M"), "has 8 residues, but says 10"),
        (entry()[:-3], "no closing //"),
        (entry()[:-3] + entry(name="NEXT"), "no closing //"),
    ],
)
def test_damaged_entries_are_named(text, message):
    with pytest.raises(hs.InputError, match=rf"TEST_ECOLI \(the text, line 1\).*{message}"):
        hs.parse(text, skipped=refuse)


def test_training_is_counting():
    records = hs.read(EXAMPLES)
    with pytest.warns(hs.InputNote, match="OPSD_HUMAN"):
        model = hs.train(records, pseudocount=0).model
    assert model.states == ("H", "E", "T", "C")
    pairs = [pair for each in records if each.labels for pair in zip(each.labels, each.sequence, strict=True)]
    in_helix = [residue for label, residue in pairs if label == "H"]
    assert hs.emission_table(model).loc["H", "L"] == pytest.approx(in_helix.count("L") / len(in_helix))
    after_turn = re.findall("T(?=([HETC]))", " ".join(each.labels or "" for each in records))
    assert hs.transition_table(model).loc["T", "C"] == pytest.approx(after_turn.count("C") / len(after_turn))


@pytest.mark.parametrize(("name", "count"), [("mixed_old_syntax", 29), ("mixed_current_syntax", 39)])
def test_real_files(data, name, count):
    path = data / "uniprot" / f"{name}.dat.gz"
    records = hs.read(path)
    helices = re.findall(r"^FT   HELIX +(\d+)[. ]+(\d+)", gzip.decompress(path.read_bytes()).decode(), re.MULTILINE)
    assert len(records) == count
    assert sum(each.labels.count("H") for each in records) == sum(int(end) - int(begin) + 1 for begin, end in helices)
