"""Every page with every bundled model, in both themes. Set HMMSCOPE_PICTURES to a folder to keep a picture of each."""

import os
from pathlib import Path

import pytest

import hmmscope as hs
from hmmscope_explorer.shell.views import page_classes

pytestmark = pytest.mark.full


@pytest.mark.parametrize("page", page_classes())
def test_a_page_with_every_model_in_both_themes(visitor, page):
    visitor.open(f"page={page}&model=weather")
    for name in hs.bundled_models():
        visitor.choose_model(name)
        visitor.wait_for_link(model=name)
        for turn in range(2):
            visitor.settle(0.5 if turn == 0 else 0.3)
            assert not visitor.scrolls_sideways() and not visitor.page.locator(".message.error").count(), name
            assert not visitor.problems, name
            if folder := os.environ.get("HMMSCOPE_PICTURES"):
                visitor.page.screenshot(path=Path(folder) / f"{page}-{name}-{turn}.png")
            if turn == 0:
                visitor.page.get_by_label("Toggle theme").last.click()
