"""The explorer in Chromium, against the least that a Panel app can do. Times are taken inside the page."""

import sys
from statistics import median

from playwright.sync_api import sync_playwright
from tests.benchmarks.workloads import print_header, print_row
from tests.browser import chromium
from tests.browser.driver import Visitor, serving

import hmmscope as hs

REPEATS = 7

# Notes the end of the first frame in which the named figure has been drawn.
FIRST_PAINT = """name => {
  const look = () => {
    const model = window.Bokeh?.documents?.[0]?.get_model_by_name(name)
    if (model && Bokeh.index.find_one(model)?.has_finished()) window.painted = performance.now()
    else setTimeout(look, 10)
  }
  look()
}"""
# From the mouse's release to the end of the frame that follows the named source's change.
RESPONSE = """name => {
  window.took = null
  let began
  addEventListener("pointerup", () => began = performance.now(), {capture: true})
  const source = Bokeh.documents[0].get_model_by_name(name), changed = () => {
    source.properties.data.change.disconnect(changed)
    requestAnimationFrame(() => requestAnimationFrame(() => window.took = performance.now() - began))
  }
  source.properties.data.change.connect(changed)
}"""


def first_paint(browser, url, query, figure):
    times = []
    for _ in range(4):
        visitor = Visitor(browser, url)
        visitor.page.add_init_script(f"({FIRST_PAINT})('{figure}')")
        visitor.page.goto(f"{url}?{query}")
        times.append(visitor.page.wait_for_function("window.painted", polling=200).json_value())
        visitor.settle().context.close()
    return median(times[1:])


def response(visitor, source, act):
    times = []
    for turn in range(REPEATS):
        visitor.page.evaluate(RESPONSE, source)
        act(turn)
        times.append(visitor.page.wait_for_function("window.took", polling=200).json_value())
        visitor.settle(0.3)
    return median(times)


def click(visitor, figure, x, y):
    """As a person does it: the pointer arrives, and its tooltip opens, before the button is pressed."""
    visitor.page.mouse.move(*visitor.place(figure, x, y))
    visitor.settle(0.2).page.mouse.down()
    visitor.page.mouse.up()


def interactions(visitor):
    def opened(query):
        visitor.open(query).settle(1.5)
        return visitor

    nodes = opened("page=model").source("graph nodes")
    yield (
        "Model: pick a state",
        response(visitor, "graph selection", lambda turn: click(visitor, "graph", nodes["x"][turn], nodes["y"][turn])),
    )
    opened("page=decode")
    yield (
        "Decode: pick a residue",
        response(visitor, "track cursor", lambda turn: click(visitor, "tracks", 5 + turn, 2)),
    )
    names = ["1UBI_A ubiquitin", "1GBT_A trypsin"]
    yield (
        "Decode: another protein",
        response(visitor, "track runs", lambda turn: visitor.choose("Sequence", names[turn % 2])),
    )
    visitor.upload("Upload", "titin.fa", hs.sample(hs.load("oss36"), length=35_000)[0].sequence)
    visitor.settle(2).press("Show all")
    visitor.settle()
    yield (
        "Decode: zoom, 35,000 residues",
        response(visitor, "track runs", lambda turn: visitor.press("Zoom out" if turn % 2 else "Zoom in")),
    )
    points = opened("page=loops").source("correspondence points")
    yield (
        "Loops: pick a state",
        response(
            visitor,
            "correspondence selection",
            lambda turn: click(visitor, "correspondence", points["x"][turn], points["y"][turn]),
        ),
    )
    opened("page=learn&model=casino")
    yield "Learn: next step", response(visitor, "trellis cells", lambda _: visitor.press("Next ▶"))


def main():
    with (
        sync_playwright() as playwright,
        serving(sys.executable, "-m", "tests.benchmarks.bare_app") as bare,
        serving() as app,
    ):
        browser = chromium.launch(playwright)
        print_header("action", "ms", "over the bare app's", "target")
        least = first_paint(browser, bare.url, "", "bare")
        print_row("bare app: first paint", f"{least:.0f}", "", "")
        mine = first_paint(browser, app.url, "", "graph")
        print_row("first paint", f"{mine:.0f}", f"{mine / least:.1f}", 1.5)
        visitor = Visitor(browser, bare.url)
        visitor.page.goto(bare.url)
        visitor.page.wait_for_function("window.Bokeh?.documents[0]?.is_idle")
        least = response(visitor.settle(), "bare data", lambda turn: click(visitor, "bare", 100 + 20 * turn, 0.5))
        print_row("bare app: replace a data source", f"{least:.0f}", "", "")
        visitor.context.close()
        for name, mine in interactions(Visitor(browser, app.url)):
            print_row(name, f"{mine:.0f}", f"{mine / least:.1f}", 2)
