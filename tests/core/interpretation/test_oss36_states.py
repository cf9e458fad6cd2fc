"""What the states of oss36 mean: in its stored tables, and counted afresh where the data are at hand."""

import pytest

import hmmscope as hs

MODEL = hs.load("oss36")


@pytest.fixture(scope="module", params=["stored", "counted"])
def found(request):
    if request.param == "stored":
        return hs.stored_atlas(MODEL).interpretation
    return hs.interpret(MODEL, hs.read(request.getfixturevalue("data") / "secondary" / "accessibility.jsonl.gz"))


def test_caps_and_the_ends_of_segments(found):
    places, caps = found.places, found.place_counts["before H"]
    assert places.loc["C6", "before H"] == pytest.approx(2 / 3, abs=0.04)
    assert caps["C6"] > caps.sum() / 2
    assert (places["after H"].idxmax(), places["after H"].max()) == ("C1", pytest.approx(0.69, abs=0.03))
    assert (places["first"].idxmax(), places["first"].max()) == ("H1", pytest.approx(0.99, abs=0.07))
    strands = places.filter(regex="^E", axis=0)
    assert (strands["first"].idxmax(), strands["first"].max()) == ("E1", pytest.approx(0.74, abs=0.04))
    assert strands["last"].idxmax() == "E5"


def test_angles_and_burial(found):
    positive, rsa = found.distribution("positive phi")[True], found.means["rsa"]
    assert (positive.idxmax(), positive.max()) == ("C3", pytest.approx(0.58, abs=0.03))
    assert set(rsa.nsmallest(3).index) == {"E6", "H7", "H12"}
    assert rsa.nsmallest(3).max() < 0.1
    assert rsa["H15"] > 1.5 * rsa.filter(like="H").mean()
    assert list(found.enrichment("dssp8")) == list("-BEGHIST")


def test_what_the_named_states_emit(found):
    assert [found.context(state).loc[0].idxmax() for state in ("C3", "C8", "C11", "C12")] == list("GPMH")
    assert MODEL.start[MODEL.state_index("C11")] > 0.8


def test_the_artefacts_cost_likelihood_and_no_accuracy():
    table = hs.stored_atlas(MODEL).table
    assert table["log_likelihood"].nsmallest(2).to_dict() == pytest.approx({"C12": -0.011, "C11": -0.008}, abs=0.004)
    assert table.loc[["C11", "C12"], "accuracy"].abs().max() < 0.05
    assert table.loc["C12", "sentence"].endswith("helps the likelihood but not the accuracy.")


def test_stability_against_four_short_runs():
    stability = hs.stored_atlas(MODEL).table["stability"]
    assert stability[["C2", "C3", "C4", "C6", "E5"]].min() > 0.85
    assert stability.min() < 0.5


def test_the_n_cap_in_words():
    row = hs.stored_atlas(MODEL).table.loc["C6"]
    assert row["name"] == "helix N-cap"
    assert row["sentence"].startswith("Directly before a helix 64% of the time; favours D, S and N")
