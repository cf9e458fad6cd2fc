"""Every number and name in the lesson on what a state means is in the tables that its step opens."""

import re

import pytest
from tests.explorer.pages.test_saved_results import Tab

import hmmscope as hs
from hmmscope_explorer.shell.catalog import load_catalog

STEPS = load_catalog().lessons["meaning"].steps
OSS36 = hs.load("oss36")
ATLAS = hs.stored_atlas(OSS36)
FOUND, TABLE = ATLAS.interpretation, ATLAS.table
PLACES, CAPS, RSA = FOUND.places, FOUND.place_counts["before H"], FOUND.means["rsa"]
HAS_RSA = FOUND.counts("rsa").sum(axis=1)
# For each step, the states that it names and its numbers, both in order.
CLAIMS = [
    (["C6"], [f"{FOUND.sequences:,}", f"{PLACES.at['C6', 'before H']:.0%}", f"{CAPS['C6'] / CAPS.sum():.0%}"]),
    (["C1"], [f"{PLACES.at['C1', 'after H']:.0%}"]),
    (["H1", "E1"], [f"{PLACES.at[state, 'first']:.0%}" for state in ("H1", "E1")]),
    (
        ["C3"],
        [
            f"{FOUND.enrichment('positive phi').at['C3', True]:.1f}",
            f"{FOUND.counts('positive phi').at['C3', True]:,.0f}",
        ],
    ),
    (["H12", "H7", "E6"], [f"{RSA @ HAS_RSA / HAS_RSA.sum():.2f}", *{f"{each:.2f}" for each in RSA.nsmallest(3)}]),
    (
        ["C12", "C11"],
        [
            *(f"{-each:.3f}" for each in TABLE.loc[["C12", "C11"], "log_likelihood"]),
            *{f"{-each:.2f}" for each in TABLE.loc[["C12", "C11"], "accuracy"]},
        ],
    ),
    (["C6", "C10"], [f"{TABLE.at[state, 'stability']:.2f}" for state in ("C6", "C10")]),
]


@pytest.mark.parametrize(("step", "claims"), list(zip(STEPS, CLAIMS, strict=True)), ids=[step.title for step in STEPS])
def test_a_steps_names_and_numbers_are_the_stored_ones(step, claims):
    states, numbers = claims
    text = step.text.striptags()
    assert re.findall(r"\b[HEC]\d+(?: \([^)]*\))?", text) == [OSS36.titles[OSS36.state_index(each)] for each in states]
    assert re.findall(r"\b\d+(?:[.,]\d+)*%?", text) == numbers
    assert step.view["state"] in states


def test_its_claims_in_words_are_true():
    assert TABLE.at["C6", "emits"] == "favours D, S and N"
    assert set(RSA.nsmallest(3).index) == {"H12", "H7", "E6"}
    assert list(TABLE["log_likelihood"].nsmallest(2).index) == ["C12", "C11"]
    assert [hs.log_odds(OSS36).loc[state].idxmax() for state in ("C12", "C11")] == ["H", "M"]
    assert TABLE["stability"].idxmin() == "C10"
    assert set((FOUND.context("H1").loc[-1] / FOUND.background).nlargest(3).index) <= set("DSNT")
    assert FOUND.distribution("positive phi").at["C3", True] > 0.5


def test_each_step_opens_its_state_on_the_stored_tables():
    tab = Tab("lesson=meaning")
    for step in STEPS:
        tab.explorer.finish_painting()
        tab.wait()
        detail = tab.page.detail
        assert tab.store.page == "states" and tab.page.shown.table.equals(TABLE)
        assert detail.detailed == step.view["state"]
        assert detail.annotation == step.view.get("annotation", "")
        assert detail.annotation in ("", *FOUND.annotations)
        tab.store.move_in_lesson("next")
