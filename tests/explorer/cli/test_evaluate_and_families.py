import json

import pytest

import hmmscope as hs
from hmmscope.data.files import ASSETS

EXAMPLES = ASSETS / "examples"
GLOBINS = EXAMPLES / "globins45.sto"


def test_two_models_as_json(run):
    done = run(
        "evaluate", "oss36", EXAMPLES / "proteins.3line", "--against", "ss3", "--mapping", "ck", "--trim", 5, "--json"
    )
    found = json.loads(done.stdout)
    expected = hs.evaluate(hs.load("oss36"), hs.read(EXAMPLES / "proteins.3line"), mapping="CK", trim=5)
    assert done.returncode == 0 and found["q3"] == pytest.approx(expected.q3)
    assert found["comparison"]["q3_difference"] == pytest.approx(found["q3"] - found["against"]["q3"])
    assert found["comparison"]["welch_p"] < 0.01 < found["comparison"]["distance"]


def test_training_data_and_skipped_records_are_named(run, tmp_path):
    rolls = hs.sample(hs.load("casino"), n=10)
    hs.save(hs.train(rolls).model, tmp_path / "own.json")
    done = run("evaluate", "own.json", "-", stdin="".join(hs.format_records(rolls)) + ">seven\n1271\nFFFF\n")
    assert done.returncode == 1 and "Confusion matrix" in done.stdout
    assert "10 of the 10 records are the model's own training data" in done.stderr and "skipped: seven" in done.stderr


def test_each_family_gives_one_record_and_a_bad_one_is_skipped(run, tmp_path):
    (tmp_path / "bad.a3m").write_text(">q\nMKVL\n>one\nM-\n")
    done = run("decode", "oss36", "--family", "bad.a3m", GLOBINS)
    expected = hs.decode_family(hs.load("oss36"), hs.read_family(GLOBINS))
    assert done.stdout.split() == [">MYG_ESCGI", expected.sequence, expected.labels]
    assert done.returncode == 1 and "skipped: bad.a3m" in done.stderr


def test_a_database_supplies_the_homologs(run):
    model, query = hs.load("oss36"), next(each for each in hs.read(EXAMPLES / "proteins.3line") if each.id == "2HHB_B")
    done = run("decode", "oss36", "-", "--database", GLOBINS, stdin=f">beta\n{query.sequence}\n")
    assert done.returncode == 0 and "beta: 45 homologs found" in done.stderr
    labels = done.stdout.split()[2]
    assert (
        labels
        == hs.decode_family(model, hs.find_family(query, hs.read(GLOBINS))).labels
        != hs.decode(model, query)[0].labels
    )
