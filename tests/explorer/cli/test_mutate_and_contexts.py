import io
import json

import pandas as pd
import pytest

import hmmscope as hs
from hmmscope.data.files import ASSETS

FASTA = ">one\nMQIFVKTLTG\n>two\nMKAL\n"


def test_a_scan_is_a_table(run):
    done = run("mutate", "ss3", "-", stdin=FASTA)
    table = pd.read_csv(io.StringIO(done.stdout), sep="\t").set_index(["id", "mutation"])
    assert (done.returncode, len(table)) == (0, 14 * 19)
    expected = hs.mutate(hs.load("ss3"), "MKAL", "A3P").log_likelihood_change
    assert table.loc[("two", "A3P"), "delta_log_likelihood"] == pytest.approx(expected, abs=1e-6)


def test_a_record_that_lacks_the_residue_is_skipped(run, tmp_path):
    done = run("mutate", "mhmm", "-", "A3P", "--json", "-o", "out.json", stdin=FASTA)
    [found] = json.loads((tmp_path / "out.json").read_text())
    assert (done.returncode, found["id"], found["after"]["sequence"]) == (1, "two", "MKPL")
    assert "one: A3P: position 3 holds I, not A" in done.stderr


def test_rmhmm_reads_a_structure_and_refuses_a_bare_sequence(run):
    done = run("mutate", "rmhmm", ASSETS / "examples" / "1ubi.pdb.gz", "A28P")
    before, after = hs.parse(done.stdout)
    assert (before.sequence[27], after.sequence[27]) == ("A", "P")
    assert after.labels.count("H") < before.labels.count("H")
    refused = run("mutate", "rmhmm", "-", stdin=FASTA)
    assert (refused.returncode, refused.stdout) == (2, "") and "prmhmm" in refused.stderr


def test_contexts_leaves_out_what_needs_accessibility(run):
    done = run("contexts", ASSETS / "examples" / "proteins.3line", "--folds", "2", "--json")
    assert list(json.loads(done.stdout)["posterior"]["scores"]) == ["HMM", "MHMM"]
    assert "left out" in done.stderr
