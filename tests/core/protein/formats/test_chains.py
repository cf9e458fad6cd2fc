import gemmi
import pytest
from tests.conftest import ROOT
from tests.core.protein.formats.test_structure_files import DSSP, UBIQUITIN, example

import hmmscope as hs

CASES = ROOT / "tests" / "cases"
SEGMENTS = (CASES / "segids.pdb").read_text().splitlines()[:12]


def chains(lines):
    return [(each.id, each.sequence, each.breaks) for each in hs.parse("\n".join(lines), "x.pdb")]


def rewritten(name, first_number, between):
    """The two chains without their segments."""
    lines = [f"{line[:21]}{name}{line[22:66]}" for line in SEGMENTS]
    second = [f"{line[:22]}{number:4}{line[26:]}" for number, line in enumerate(lines[6:], first_number)]
    return [*lines[:6], *between, *second]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("segids.pdb", {"segids_PROA": "MKVLAE", "segids_PROB": "GSVTYR"}),
        ("same_numbers.pdb", {"same_numbers_A": "IQKESTLHLVLR", "same_numbers_B": "IQKESTLHLVLR"}),
        ("four_letter_residue.pdb", {"four_letter_residue_A": "MKHLAE"}),
        ("modres.pdb", {"modres_A": "KMV"}),
        ("placeholder_id.pdb", {"placeholder_id_A": "MKVLAE"}),
    ],
)
def test_files_from_other_programs(name, expected):
    records = hs.read(CASES / name)
    assert {each.id: each.sequence for each in records} == expected
    assert not any(each.breaks for each in records)


@pytest.mark.parametrize(
    ("name", "first_number", "between", "second"),
    [
        ("A", 1, ["TER"], "A2"),
        ("A", 1, [], "A2"),
        ("A", 6, ["TER"], "A2"),
        (" ", 1, [], "B"),
        (" ", 7, ["TER"], "B"),
    ],
)
def test_chains_of_one_name_are_told_apart(name, first_number, between, second):
    assert chains(rewritten(name, first_number, between)) == [("x_A", "MKVLAE", ()), (f"x_{second}", "GSVTYR", ())]


def test_a_ter_in_a_named_chain_whose_numbers_run_on_is_a_break():
    assert chains(rewritten("A", 20, ["TER"])) == [("x_A", "MKVLAEGSVTYR", (6,))]


def test_a_helix_belongs_only_to_the_chain_that_has_its_residues():
    helix = "HELIX    1   1 LYS A    2  ALA A    5  1"
    assert [each.labels for each in hs.parse("\n".join([helix, *rewritten("A", 1, ["TER"])]))] == ["CHHHHC", "CCCCCC"]


@pytest.mark.parametrize("tail", ["1UBI{:4}", "{:8}", "{:<8}", "0.{:03} C", "PROA    "])
def test_the_last_columns_split_nothing(tail):
    lines = [f"{line[:72]:72}{tail.format(at)}" for at, line in enumerate(UBIQUITIN.splitlines(), 1)]
    assert chains(lines) == chains(UBIQUITIN.splitlines())


@pytest.mark.parametrize(("old", "new"), [("MET A", "NMETA"), ("LYS A", "LYSHA"), ("HIS A", "CHIEA")])
def test_names_of_four_letters(old, new):
    assert chains(UBIQUITIN.replace(old, new).splitlines()) == chains(UBIQUITIN.splitlines())


def test_chain_names_of_two_letters_are_kept():
    structure = gemmi.read_pdb_string(UBIQUITIN)
    structure.rename_chain("A", "EA")
    (record,), (plain,) = hs.parse(structure.make_pdb_string()), hs.parse(UBIQUITIN)
    assert (record.id, record.sequence, record.labels) == ("1UBI_EA", plain.sequence, plain.labels)


def test_a_parent_is_read_from_either_format():
    text = (CASES / "modres.pdb").read_text().replace("OMT", "ZZ9")
    structure = gemmi.read_pdb_string(text)
    structure.setup_entities()
    assert hs.parse(text)[0].sequence == hs.parse(structure.make_mmcif_document().as_string())[0].sequence == "KMV"
    assert hs.parse(text.partition("\n")[2])[0].sequence == "KXV"


def test_a_title_is_read_to_its_last_column():
    text = example("3enl.pdb")
    assert hs.parse(text)[0].description == gemmi.read_pdb_string(text).info["_struct.title"]


def test_dssp_s_rows_overrule_the_author_s_sheets():
    text = (CASES / "dssp_with_author_sheets.cif").read_text()
    assert hs.parse(text)[0].labels == "CEECCC"
    authors = text.replace("STRN1 STRN LYS A 2 VAL A 3\n", "").replace("BEND1 BEND", "TURN1 TURN_P")
    assert hs.parse(authors)[0].labels == "EEEEEC"


def test_dssp_chains_of_one_name_and_a_lone_bend():
    lines = DSSP.replace("a  E", "a  S").splitlines(keepends=True)
    records = hs.parse("".join([*lines[:6], *lines[3:5]]), "x.dssp")
    assert [(each.id, each.sequence, each.labels) for each in records] == [("x_A", "GC", "-C"), ("x_A2", "GC", "-C")]


@pytest.mark.parametrize(
    "text", [UBIQUITIN, DSSP, (CASES / "dssp_with_author_sheets.cif").read_text()], ids=["pdb", "dssp", "mmcif"]
)
def test_no_break_spaces_are_spaces(text):
    assert hs.parse(text.replace(" ", "\xa0")) == hs.parse(text)


@pytest.mark.parametrize("name", ["segids.pdb", "same_numbers.pdb"])
def test_chains_of_one_name_stay_apart_in_mmcif(name):
    structure = gemmi.read_pdb(str(CASES / name), split_chain_on_ter=True)
    structure.setup_entities()
    records = hs.parse(structure.make_mmcif_document().as_string())
    assert [each.sequence for each in records] == [each.sequence for each in hs.read(CASES / name)]
    assert len({each.id for each in records}) == 2
