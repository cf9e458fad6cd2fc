import json

import networkx
import numpy as np
import pytest

import hmmscope as hs

CASINO = hs.load("casino")
NAMED = hs.name_state(CASINO, "loaded", 'a "six" <b>', colour="#d55e00", group="cheating")


def test_names_are_saved_under_one_optional_key():
    assert "state_info" not in json.loads(hs.model_text(CASINO))
    assert hs.parse_model(hs.model_text(NAMED)) == NAMED != CASINO
    assert (NAMED.states, NAMED.titles) == (CASINO.states, ("fair", 'loaded (a "six" <b>)'))


def test_each_detail_is_kept_or_cleared_alone():
    info = hs.name_state(NAMED, "loaded", group="").info("loaded")
    assert (info.name, info.colour, info.group) == ('a "six" <b>', "#d55e00", "")
    assert hs.name_state(NAMED, "loaded", "", colour="", group="") == CASINO


def test_names_follow_their_states():
    ordered = hs.order_states(NAMED, ["loaded"])
    assert ordered.titles == NAMED.titles[::-1]
    assert hs.posteriors(ordered, "1666")[0] == pytest.approx(hs.posteriors(NAMED, "1666")[0][:, ::-1])
    assert NAMED.reordered([1, 0], ["fair", "loaded"]).info("fair").group == "cheating"


def test_a_cards_tables_follow_the_order():
    model = hs.load("sa27")
    ordered = hs.order_states(model, model.states[::-1])
    assert hs.log_odds(ordered).iloc[::-1].equals(hs.log_odds(model))
    assert np.array_equal(hs.substitution_matrix(ordered).iloc[::-1, ::-1], hs.substitution_matrix(model))


def test_names_outlast_further_training_but_not_a_fresh_start():
    records = hs.examples(CASINO)
    assert hs.fit(NAMED, records, max_iter=2).model.titles == NAMED.titles
    assert hs.restarts(NAMED, records, 1)[0].state_info == ()


def test_names_appear_in_tables_results_and_graphs():
    assert hs.state_table(NAMED).loc["loaded", ["name", "group"]].tolist() == ['a "six" <b>', "cheating"]
    (result,) = json.loads("".join(hs.format_decodings(hs.decode(NAMED, "166"), "json")))
    assert result["state_info"][0]["name"] == 'a "six" <b>'
    assert networkx.parse_graphml(hs.format_model(NAMED, "graphml")).nodes["loaded"]["name"] == 'a "six" <b>'
    assert r'label="loaded (a \"six\" <b>)", color="#d55e00"' in hs.format_model(NAMED, "dot")


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: hs.name_state(CASINO, "H1", "x"), "no state H1. Its states are fair, loaded"),
        (lambda: hs.name_state(CASINO, "fair", colour="red;x"), "colour: write #"),
        (lambda: hs.name_state(CASINO, "fair", "x" * 81), "80 characters"),
        (lambda: hs.name_state(CASINO, "fair", "\x1b[0m"), "control characters"),
        (lambda: hs.order_states(CASINO, ["fair", "fair"]), "each state once"),
        (
            lambda: hs.parse_model(hs.model_text(NAMED).replace('"state": "loaded"', '"state": "x"')),
            "state_info names x",
        ),
    ],
)
def test_refusals(ask, message):
    with pytest.raises(hs.InputError, match=message):
        ask()
