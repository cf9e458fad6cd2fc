import re

import pytest
from tests.browser.driver import PANEL_SERVE, Visitor, serving


@pytest.fixture(scope="session")
def server():
    with serving(*PANEL_SERVE) as running:
        yield running


@pytest.fixture
def visitor(browser, server):
    """A fresh tab. The test fails on any console error, outside request or error in the server's log."""
    tab, seen = Visitor(browser, f"{server.url}explorer"), len(server.output())
    yield tab
    tab.context.close()
    assert not tab.problems, re.sub(r"http\S+", "", tab.problems[0])
    assert "Traceback" not in server.output()[seen:], server.output()[seen:]
