"""The pictures in the docs: `make screenshots`."""

from playwright.sync_api import sync_playwright
from tests.browser import chromium
from tests.browser.driver import ROOT, Visitor, serving

VIEWS = {
    "model": "page=model&state=H9",
    "decode": "page=decode&example=1UBI_A&position=28",
    "loops": "page=loops&state=C2",
    "sample": "page=sample",
    "evaluate": "page=evaluate",
    "train": "page=train",
    "structure": "page=structure&model=sa27",
    "learn": "page=learn&model=casino&sequence=1236666&algorithm=viterbi&step=11",
}

if __name__ == "__main__":
    with serving() as server, sync_playwright() as playwright:
        visitor = Visitor(chromium.launch(playwright), server.url)
        for name, query in VIEWS.items():
            visitor.open(query).settle(2.5).screenshot(ROOT / "docs" / "images" / f"{name}.png")
        assert not visitor.problems, visitor.problems
