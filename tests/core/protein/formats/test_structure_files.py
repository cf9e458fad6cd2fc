import csv
import gzip
import pickle

import numpy as np
import pytest
from Bio.PDB import MMCIFParser, PDBParser
from Bio.PDB.DSSP import make_dssp_dict
from numpy.testing import assert_allclose

import hmmscope as hs
from hmmscope.data.files import ASSETS


def example(name):
    return gzip.decompress((ASSETS / "examples" / f"{name}.gz").read_bytes()).decode()


def without(text, unwanted):
    return "".join(line for line in text.splitlines(keepends=True) if not unwanted(line))


def residue_is(*numbers):
    return lambda line: line.startswith("ATOM") and int(line[22:26]) in numbers


UBIQUITIN = example("1ubi.pdb")
DSSP = """\
==== Secondary Structure Definition by the program DSSP ====
    3  2  0  0  0 TOTAL NUMBER OF RESIDUES, NUMBER OF CHAINS
  #  RESIDUE AA STRUCTURE BP1 BP2  ACC
"""
DSSP += "".join(
    f"{at:5}{number:>6}{chain} {letter}  {label}{area:21}{'':77}{x:7.1f}{0:7.1f}{-100:7.1f}\n"
    for at, (number, chain, letter, label, area, x) in enumerate(
        [
            ("7 ", "A", "G", " ", 52, 0),
            ("7A", "A", "a", "E", 0, 3.8),
            ("", " ", "!", " ", 0, 0),
            ("12 ", "A", "X", "H", 9, 20),
        ]
    )
)


@pytest.fixture(scope="module")
def files(data):
    return data / "structures" / "files"


def test_every_listed_file_gives_its_chains(files):
    for row in csv.DictReader((files / "MANIFEST.tsv").read_text().splitlines(), delimiter="\t"):
        if "chains: 0" in row["features"]:
            with pytest.raises(hs.InputError, match="no protein chain"):
                hs.read(files / row["file"])
            continue
        chains = hs.read(files / row["file"])
        assert f"chains: {len(chains)}" in row["features"] or (len(chains) == 5 and "DSSP" in row["features"]), row
        assert any(chain.breaks for chain in chains) == ("chain breaks" in row["features"]), row
        assert any(number[-1].isalpha() for each in chains for number in each.numbering) == (
            "insertion" in row["features"]
        )
        assert "X" not in "".join(chain.sequence for chain in chains)


@pytest.mark.parametrize(
    ("name", "parser"), [("1gbt.cif", MMCIFParser), ("1a8o.cif", MMCIFParser), ("3enl.pdb", PDBParser)]
)
def test_residues_agree_with_biopython(name, parser, tmp_path):
    (tmp_path / name).write_text(example(name))
    chain = parser(QUIET=True).get_structure("", tmp_path / name)[0]["A"]
    residues = [each for each in chain if "CA" in each and "N" in each]
    (record,) = hs.read(tmp_path / name)
    assert record.id == f"{name[:4].upper()}_A"
    assert list(record.numbering) == [f"{each.id[1]}{each.id[2]}".strip() for each in residues]
    assert_allclose(record.tracks["ca"], [each["CA"].coord for each in residues], atol=1e-4)


@pytest.mark.parametrize("entry", ["1A8O", "1LCD"])
def test_pdb_and_mmcif_give_the_same_record(files, entry):
    (first,), (second,) = (hs.read(files / f"{entry}.{kind}.gz") for kind in ("pdb", "cif"))
    assert (first.id, first.sequence, first.labels, first.numbering) == (
        second.id,
        second.sequence,
        second.labels,
        second.numbering,
    )
    assert_allclose(first.tracks["ca"], second.tracks["ca"])


def test_old_columns_and_selenomethionine():
    assert [len(chain.sequence) for chain in hs.parse(example("2hhb.pdb"))] == [141, 146, 141, 146]
    assert hs.parse(example("1a8o.cif"))[0].sequence.startswith("MDIRQ")


def test_labels_come_from_the_records_or_are_unknown():
    assert hs.parse(UBIQUITIN)[0].labels[:36] == "EEEEEEECCEEEEEEEECCCCCHHHHHHHHHHHHCC"
    assert hs.parse(without(UBIQUITIN, lambda line: line.startswith(("HELIX", "SHEET"))))[0].labels is None


def test_a_helix_whose_end_has_no_coordinates_is_kept():
    assert hs.parse(without(UBIQUITIN, residue_is(23)))[0].labels[20:34] == "CCHHHHHHHHHHHC"


def test_alphafold_strands_are_read_and_polyproline_is_no_helix(files):
    assert hs.read(files / "test.cif.gz")[0].labels[:20] == "CCCCEEEEEEEECCCCCHHH"


@pytest.mark.parametrize("only_alpha", [False, True])
def test_missing_residues_make_a_break(only_alpha):
    text = without(UBIQUITIN, lambda line: only_alpha and line.startswith("ATOM") and line[12:16] != " CA ")
    (record,) = hs.parse(without(text, residue_is(30, 31)))
    assert record.breaks == (29,)
    assert record.numbering[28:30] == ("29", "32")
    assert ("rsa" in record.tracks) != only_alpha
    model = hs.load("ss3")
    apart = hs.log_likelihood(model, [record.sequence[:29], record.sequence[29:]]).sum()
    assert hs.log_likelihood(model, record)[0] == pytest.approx(apart)


def test_files_from_simulations():
    atoms = [
        line[:21] + " " + line[22:54]
        for line in UBIQUITIN.replace("HIS A", "HIE A").splitlines()
        if line.startswith("ATOM")
    ]
    atoms.insert(next(at for at, line in enumerate(atoms) if int(line[22:26]) == 40), "TER")
    (record,) = hs.parse("\r\n".join(atoms), "frame 1.pdb")
    assert (record.id, record.sequence, record.breaks) == ("frame_1_A", hs.parse(UBIQUITIN)[0].sequence, ())


def test_a_free_amino_acid_is_a_ligand():
    ligand = "HETATM  999  CA  GLY A 300      90.000  90.000  90.000  1.00  0.00           C\n"
    assert len(hs.parse(UBIQUITIN.replace("MASTER", ligand + "MASTER"))[0].sequence) == 76


def test_dssp_breaks_disulphides_and_numbering():
    (record,) = hs.parse(DSSP, "small.dssp")
    assert (record.id, record.sequence, record.labels, record.breaks) == ("small_A", "GCX", "-EH", (2,))
    assert record.numbering == ("7", "7A", "12")
    assert_allclose(record.tracks["rsa"], [0.5, 0, np.nan])
    assert record.tracks["ca"][1].tolist() == [3.8, 0, -100]


def test_dssp_agrees_with_biopython_and_with_the_structure(files, tmp_path):
    (tmp_path / "plain").write_bytes(gzip.decompress((files / "2BEG.dssp.gz").read_bytes()))
    table, keys = make_dssp_dict(tmp_path / "plain")
    listed, computed = hs.read(files / "2BEG.dssp.gz"), hs.read(files / "2BEG.pdb.gz")
    assert "".join(each.labels for each in listed) == "".join(table[key][1] for key in keys)
    areas, ours = (np.concatenate([each.tracks["acc"] for each in chains]) for chains in (listed, computed))
    assert areas.tolist() == [table[key][2] for key in keys]
    assert np.corrcoef(areas, ours)[0, 1] > 0.95
    assert ours.mean() == pytest.approx(areas.mean(), rel=0.05)


def test_records_can_be_sent_to_a_worker():
    copy = pickle.loads(pickle.dumps(hs.parse(UBIQUITIN)[0]))
    assert copy.tracks["rsa"][[2, 29]].max() < 0.05  # Isoleucines 3 and 30 are in the core.


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (UBIQUITIN[: UBIQUITIN.index("\nATOM")], "holds no atoms"),
        (UBIQUITIN[: UBIQUITIN.index("\nATOM") + 40], "damaged or incomplete"),
        (example("1a8o.cif")[:60_000], "damaged or incomplete"),
        ("data_x\n_cell.length_a 3\n", "holds no atoms"),
        (without(UBIQUITIN, lambda line: line.startswith("ATOM")), "no protein chain"),
        (UBIQUITIN.replace("26.381", "   nan"), "not numbers"),
        (DSSP[:-30], "line 7"),
        (DSSP[: DSSP.rindex("    3  ")], "cut short"),
    ],
    ids=range(8),
)
def test_damaged_files_are_named(text, message):
    with pytest.raises(hs.InputError, match=message):
        hs.parse(text)
