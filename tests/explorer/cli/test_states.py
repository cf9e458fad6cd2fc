import json

import pytest

import hmmscope as hs


def test_a_bundled_model_needs_no_data(run):
    result = run("states", "oss36")
    (line,) = (line for line in result.stdout.splitlines() if "helix N-cap" in line)
    assert line.startswith("C6")
    assert "Directly before a helix" in line
    assert "from the model's card" in result.stderr


def test_data_with_an_annotation_and_a_record_that_cannot_be_read(run, tmp_path):
    (tmp_path / "rolls.fa").write_text(">a\n123451234566666666\n>b\n12x\n")
    (tmp_path / "late.bed").write_text("a\t10\t18\n")
    result = run("states", "casino", "rolls.fa", "--annotation", "late.bed", "--json")
    assert (result.returncode, "skipped: b" in result.stderr) == (1, True)
    loaded = json.loads(result.stdout)["states"][1]
    weights = hs.posteriors(hs.load("casino"), "123451234566666666")[0][:, 1]
    late = loaded["annotations"]["late"]
    assert late["counts"]["True"] == pytest.approx(weights[10:].sum())
    assert late["enrichment"]["True"] == pytest.approx(weights[10:].mean() / weights.mean())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["casino", "rolls.fa", "--annotation", "other.bed"], "It names chr1, and the sequences are a."),
        (["casino", "--annotation", "other.bed"], "need DATA"),
        (["own.json"], "no stored tables"),
    ],
)
def test_refusals(run, tmp_path, toy, arguments, message):
    (tmp_path / "rolls.fa").write_text(">a\n1266\n")
    (tmp_path / "other.bed").write_text("chr1\t0\t2\n")
    hs.save(toy, tmp_path / "own.json")
    result = run("states", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
