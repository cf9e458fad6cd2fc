"""What is typed reaches the server ahead of the click that follows it, and what is refused is said."""

import pytest
from playwright.sync_api import expect

import hmmscope as hs

CASINO = hs.load("casino")
SAMPLE = "page=sample&model=casino&number=3&length=10"
SLOW_CLICK = 700  # Milliseconds from press to release: time enough for the server to answer.


def field(visitor, label):
    return visitor.page.get_by_label(label, exact=True).first


def button(visitor, name):
    return visitor.page.get_by_role("button", name=name, exact=True).first


def saved_samples(visitor):
    return hs.parse(visitor.download("Save three-line"))


def test_a_save_straight_after_typing_has_what_was_typed(visitor):
    field(visitor.open(SAMPLE), "Seed").fill("7")
    assert saved_samples(visitor) == hs.sample(CASINO, 3, 10, seed=7)
    field(visitor, "Target content").fill("L=0.6")
    assert saved_samples(visitor) == hs.sample(CASINO, 3, 10, seed=7, content={"L": 0.6})
    field(visitor, "Target content").fill("")
    visitor.page.keyboard.press("Shift+Tab")
    visitor.page.keyboard.type("8")
    with visitor.page.expect_download() as download:
        button(visitor, "Save three-line").press("Enter")
    assert hs.read(download.value.path()) == hs.sample(CASINO, 3, 10, seed=8)


def test_numbers_from_a_thousand_up(visitor):
    length = field(visitor.open(SAMPLE), "Length")
    for typed, meant in (("1000", 1000), ("1,200", 1200), ("2 500", 2500)):
        length.fill(typed)
        assert len(saved_samples(visitor)[0].sequence) == meant
    expect(length).to_have_value("2500")
    length.press("End")
    length.press("0")
    length.press("ArrowUp")
    visitor.wait_for_link(length="25050")


def test_a_refused_number_stays_with_its_reason_and_holds_back_the_buttons(visitor):
    count, saves = field(visitor.open(SAMPLE), "Sequences"), []
    visitor.page.on("download", lambda download: saves.append(download))
    for typed in ("0", "100001", "1.000", "1,5", "many", ""):
        count.fill(typed)
        visitor.press("Save three-line")
        visitor.sees("Sequences must be a whole number from 1 to 100,000.")
        expect(count).to_have_value(typed)
    assert visitor.settle().query["number"] == "3" and not saves
    count.press("Escape")
    expect(count).to_have_value("3")
    assert len(saved_samples(visitor)) == 3


@pytest.mark.parametrize("typed", ["gambler", ""], ids=["redraws the button", "moves it down with a message"])
def test_a_slow_click_outlasts_the_answer_to_the_typing(visitor, typed):
    field(visitor.open("page=learn&tool=editor&model=casino"), "name of state 1").fill(typed)
    button(visitor, "Add a state").click(delay=SLOW_CLICK)
    expect(field(visitor, "name of state 3")).to_have_value("state3")
    expect(field(visitor, "name of state 1")).to_have_value(typed or "fair")


def test_a_click_outlasts_a_redraw_that_was_already_on_its_way(visitor):
    name = field(visitor.open("page=learn&tool=editor&model=casino"), "name of state 1")
    name.fill("gambler")
    button(visitor, "Add a state").hover()
    visitor.page.keyboard.press("Enter")
    visitor.page.mouse.down()
    visitor.settle().page.mouse.up()
    expect(field(visitor, "gambler to state3")).to_be_visible()


def test_a_tab_a_menu_and_a_checkbox_straight_after_typing(visitor):
    field(visitor.open(SAMPLE), "Seed").fill("7")
    visitor.go_to("Learn").wait_for_link(seed="7")
    field(visitor, "Sequence").fill("661")
    visitor.choose("Algorithm", "Viterbi")
    visitor.wait_for_link(sequence="661", algorithm="viterbi")
    field(visitor, "Sequence").fill("1666")
    field(visitor, "Show logs").click()
    visitor.wait_for_link(sequence="1666", logs="1")


def test_the_editor_changes_no_number_until_it_is_asked_to(visitor):
    row = [f"sunny to {name}" for name in ("sunny", "cloudy", "rainy")]
    visitor.open("page=learn&tool=editor&model=weather")
    for label, text in reversed(list(zip(row, ["0.7", "0.2", "0.097"], strict=True))):
        field(visitor, label).fill(text)
    visitor.press("Save model file")
    visitor.sees("adds up to 0.997, not 1. Put that right, and then save.")
    assert [field(visitor, label).input_value() for label in row] == ["0.7", "0.2", "0.097"]
    field(visitor, row[2]).fill("10%")
    assert hs.parse_model(visitor.download("Save model file")).transitions[0].tolist() == [0.7, 0.2, 0.1]
    field(visitor, row[0]).fill("0.2")
    visitor.page.keyboard.press("Enter")
    visitor.press("Rescale")
    assert hs.parse_model(visitor.download("Save model file")).transitions[0] == pytest.approx([0.4, 0.4, 0.2])
