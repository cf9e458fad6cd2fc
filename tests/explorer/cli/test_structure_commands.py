import gzip
import json
import shutil

import pytest

import hmmscope as hs
from hmmscope.data.files import ASSETS

UBIQUITIN, HAEMOGLOBIN = (ASSETS / "examples" / f"{name}.pdb.gz" for name in ("1ubi", "2hhb"))


@pytest.fixture
def tripeptide(tmp_path):
    lines = gzip.decompress(UBIQUITIN.read_bytes()).decode().splitlines(keepends=True)
    path = tmp_path / "structures" / "short.pdb"
    path.parent.mkdir()
    path.write_text("".join(line for line in lines if line.startswith("ATOM") and int(line[22:26]) < 4))
    return path


def test_decode_prints_each_chains_letters(run):
    lines = run("decode", "sa27", UBIQUITIN, HAEMOGLOBIN).stdout.splitlines()
    assert lines[::3] == [">1UBI_A", *(f">2HHB_{chain}" for chain in "ABCD")]
    assert (len(lines[2]), lines[2][:2], lines[2].count("-")) == (76, "--", 3)


def test_rebuild_writes_a_file_and_names_what_it_skips(run, tmp_path, tripeptide):
    result = run("rebuild", "sa27", HAEMOGLOBIN, tripeptide, "--json", "-o", "out.pdb")
    assert (result.returncode, "skipped: short_A" in result.stderr, "predicts nothing" in result.stderr) == (
        1,
        True,
        True,
    )
    assert [each["rmsd"] < 1.1 for each in json.loads(result.stdout)] == [True] * 4
    assert [each.sequence for each in hs.read(tmp_path / "out.pdb")] == [each.sequence for each in hs.read(HAEMOGLOBIN)]


def test_rebuild_refuses_a_sequence(run):
    result = run("rebuild", "sa27", "-", stdin=">p\nMKVLAAGIE\n")
    assert (result.returncode, result.stdout, result.stderr.count("error: p has no coordinates")) == (2, "", 1)


def test_align_ranks_and_superposes(run, tmp_path):
    result = run("align", "sa27", UBIQUITIN, HAEMOGLOBIN, "--query", "B", "--json", "-o", "pair.pdb")
    assert [each["target"] for each in json.loads(result.stdout)][::3] == ["2HHB_D", "1UBI_A"]
    first, second = hs.read(tmp_path / "pair.pdb")
    assert abs(first.tracks["ca"] - second.tracks["ca"]).mean() < 0.5


@pytest.mark.full
def test_train_and_select_take_a_folder(run, tmp_path, tripeptide):
    for path in (UBIQUITIN, HAEMOGLOBIN):
        shutil.copy(path, tripeptide.parent)
    result = run("train", "structures", "--states", "4", "--restarts", "1", "-o", "four.json")
    assert (result.returncode, "Left out short_A" in result.stderr) == (0, True), result.stderr
    assert hs.is_structural_alphabet(hs.load(tmp_path / "four.json"))
    result = run(
        "select", "structures", "--states", "1-3", "--restarts", "1", "--folds", "0", "--workers", "1", "-o", "search"
    )
    assert result.returncode == 0, result.stderr
    assert hs.load(tmp_path / "search" / "best.json").states == ("A", "B", "C")
