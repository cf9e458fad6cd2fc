import pytest
from playwright.sync_api import expect

import hmmscope as hs

WIDTH = 390
_CELL_TEXT = """() => Bokeh.documents[0].get_model_by_name("trellis").renderers
    .find((each) => each.glyph.type == "Text" && each.data_source.name == "trellis cells").glyph.text_font_size.value"""


@pytest.fixture
def phone(visitor):
    visitor.page.set_viewport_size({"width": WIDTH, "height": 844})
    yield visitor
    assert not visitor.scrolls_sideways()


def test_the_trellis_shows_fewer_columns_and_follows_the_step(phone):
    phone.open("page=learn&model=casino&sequence=6631612345&step=1")
    phone.wait_for_source("trellis cells", "new Set(data.x).size < 5")
    phone.settle().press("Finish")
    phone.wait_for_source("trellis cells", "data.x.includes(10) && data.text.every(Boolean)")
    assert float(phone.settle().page.evaluate(_CELL_TEXT).removesuffix("px")) >= 10
    phone.tap("trellis", 9, 1)
    phone.wait_for_link(position="9", state="loaded")
    phone.page.set_viewport_size({"width": 1280, "height": 720})
    phone.wait_for_source("trellis cells", "new Set(data.x).size == 8")


def test_a_lesson_can_be_read_and_walked(phone):
    phone.open("lesson=forward")
    for part in "23":
        box = phone.page.locator(".lesson p").first.bounding_box()
        assert box["width"] > 0.8 * WIDTH and not phone.scrolls_sideways()
        phone.press("Next step")
        phone.wait_for_link(part=part)
        phone.settle()


def test_an_exercise_is_answered_and_each_tool_fits(phone):
    phone.open("page=learn&model=weather").press("Exercises")
    phone.page.get_by_label("Your answer").fill(f"{hs.exercise().answer:.3g}")
    phone.press("Check")
    phone.sees("Right.")
    phone.press("Show the worked solution")
    assert not phone.settle().scrolls_sideways()
    phone.press("Baum-Welch")
    phone.sees("Expected counts")
    assert not phone.settle().scrolls_sideways()
    phone.press("Editor")
    phone.type("rainy to rainy", "0.9")
    phone.sees("The row of transitions from rainy adds up to")
    expect(phone.page.get_by_label("rainy to rainy")).to_be_in_viewport(ratio=0.9)
