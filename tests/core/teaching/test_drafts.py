from itertools import permutations

import pytest

import hmmscope as hs
from hmmscope.teaching import editing
from hmmscope.teaching.drafts import Draft

WEATHER = hs.load("weather")
FIRST = ("transitions", 0)


def typed(texts, order=(0, 1, 2), draft=None):
    draft = draft or Draft(WEATHER)
    for column in order:
        draft = draft.with_text(FIRST, column, texts[column])
    return draft


def texts(draft, place=FIRST):
    return [cell.text for cell in draft.rows[place].cells]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_row_typed_in_any_order_and_typed_again_has_exactly_those_numbers(order):
    draft = None
    for row in ([0.7, 0.2, 0.1], [0, 0, 1], [0.123456, 0.876544, 0], [0.4, 0.2, 0.4]):
        draft = typed(list(map(str, row)), order, draft)
        assert draft.model.transitions[0].tolist() == row and not draft.problems
        assert texts(Draft(draft.model)) == list(map(str, row))


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (["0.7", "0.2", "0.097"], "adds up to 0.997, not 1"),
        ([".33333", ".33333", ".33333"], "adds up to 0.99999, not 1"),
        (["0", "0", "0"], "adds up to 0, not 1"),
        (["7", "0", "0"], "holds '7'"),
        (["0.3", "half", "-0.1"], "holds 'half'"),
    ],
)
def test_a_wrong_row_stays_as_typed_and_out_of_the_model(row, said):
    draft = typed(row)
    assert texts(draft) == row and said in draft.problems[FIRST] and draft.model is WEATHER


def test_the_two_ways_to_mend_a_row():
    draft = typed(["1/4", "25%", "0"])
    row = draft.rows[FIRST]
    assert draft.with_row(FIRST, row.rescaled()).model.transitions[0].tolist() == [0.5, 0.5, 0]
    assert row.completed() is None and typed(["0"] * 3).rows[FIRST].rescaled() is None
    draft = typed(["0.2", "0.6", "0.2"]).with_text(FIRST, 0, "3/5")
    assert texts(draft.with_row(FIRST, draft.rows[FIRST].completed())) == ["3/5", "0.3", "0.1"]


def test_states_and_symbols_come_and_go_without_changing_a_number():
    draft = typed(["0.7", "1/5", "0.1"])
    grown = draft.with_model(editing.add_symbol(editing.add_state(draft.model)))
    assert grown.model.transitions[0].tolist() == [0.7, 0.2, 0.1, 0] and not grown.problems
    assert grown.model.emissions.probabilities[:3, :-1].tolist() == WEATHER.emissions.probabilities.tolist()
    shrunk = draft.with_model(editing.remove_state(draft.model, 1))
    assert texts(shrunk) == ["0.7", "0.1"] and "0.8" in shrunk.problems[FIRST]
    assert texts(shrunk, ("emissions", 1)) == texts(draft, ("emissions", 2))
    ended = draft.with_model(editing.add_end_state(draft.model))
    assert texts(ended) == ["0.7", "1/5", "0.1", "0.1"]
    assert texts(ended.with_row(FIRST, ended.rows[FIRST].completed())) == ["0.63", "0.18", "0.09", "0.1"]


def test_a_row_that_adds_up_once_a_state_is_removed_joins_the_model():
    draft = typed(["0.6", "0.4"], order=(0, 1))
    draft = draft.with_model(editing.rename_state(draft.model, 0, "bright"))
    assert "from bright" in draft.problems[FIRST]
    assert draft.with_model(editing.remove_state(draft.model, 2)).model.transitions[0].tolist() == [0.6, 0.4]
