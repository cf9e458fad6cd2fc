"""What a visitor waits for on each page, with a small and a large input that the other benchmarks do not use."""

import re
import tempfile
import time

from playwright.sync_api import sync_playwright
from tests.benchmarks.everything import inputs
from tests.benchmarks.workloads import print_header, print_row
from tests.browser import chromium
from tests.browser.driver import PATIENCE, Visitor, serving

import hmmscope as hs

QUIET = 1.5


def actions(visitor, given):
    """Each step's name and time, in the order of one visit."""
    model = given.model

    def save(title, kind):
        visitor.download_file(visitor.card_button(re.compile(title), kind))

    def tab(page):
        visitor.press(page, "tab")

    steps = {
        "Model: open a model file": lambda: visitor.upload("Open model", "model.json", hs.model_text(model)),
        "Model: pick a state": lambda: visitor.choose("State", "H2"),
        "Model: colour by Neq": lambda: visitor.choose("Colour by", "Neq"),
        "Model: fold the classes": lambda: visitor.choose("Show", "classes"),
        "Model: save the heatmap as PDF": lambda: save("Emissions", "PDF"),
        "Decode: open": lambda: tab("Decode"),
        "Decode: upload one protein": lambda: visitor.upload("Upload", "one.fa", given.one_file.read_text()),
        "Decode: next position": lambda: visitor.press("Next ▶"),
        "Decode: pin a stretch": lambda: visitor.type("Pins", "10-25=E"),
        "Decode: mutate": lambda: visitor.type("Mutation", f"{given.one.sequence[30]}31P"),
        "Decode: save the tracks as CSV": lambda: save("sample1, ", "CSV"),
        "Decode: upload an alignment": lambda: visitor.upload("Upload alignment", "family.fa", given.family_text),
        "Decode: upload all": lambda: visitor.upload("Upload", "proteins.3line", given.text),
        "Decode: sort the table": lambda: visitor.press("confidence"),
        "Decode: save all": lambda: visitor.download_file("Save all results"),
        "Loops: open": lambda: tab("Loops"),
        "Loops: count the upload": lambda: visitor.choose("Count loops in", "proteins.3line"),
        "Sample: open": lambda: tab("Sample"),
        "Sample: aim at a content": lambda: visitor.type("Target content", "H=0.6"),
        "Evaluate: open": lambda: tab("Evaluate"),
        "Evaluate: compare": lambda: visitor.choose("Compare with", "ss3"),
        "Structure: open": lambda: tab("Structure"),
        "Structure: upload": lambda: visitor.upload("Upload", "chain.gz", given.structures[-1].read_bytes()),
        "Learn: open": lambda: tab("Learn"),
        "Learn: Viterbi": lambda: visitor.choose("Algorithm", "Viterbi"),
        "Learn: editor": lambda: visitor.press("Editor"),
        "Learn: edit a cell": lambda: visitor.type("fair to fair", "0.8"),
        "Learn: Baum-Welch": lambda: visitor.press("Baum-Welch"),
        "Train: open, and run the example": lambda: tab("Train"),
    }
    for name, step in steps.items():
        began = time.monotonic()
        step()
        visitor.settle()
        while visitor.last_received < began or visitor.page.locator("progress").filter(visible=True).count():
            assert time.monotonic() - began < PATIENCE, name
            visitor.settle()
        yield name, visitor.settle(QUIET).last_received - began


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright, serving() as server:
        browser, times = chromium.launch(playwright), []
        for is_large in (False, True):
            visitor = Visitor(browser, server.url).open()
            times.append(dict(actions(visitor, inputs(folder, is_large))))
            assert not visitor.problems, visitor.problems
            visitor.context.close()
        print_header("until the server falls silent", "small, s", "large, s")
        for name in times[0]:
            print_row(name, *(f"{each[name]:.2f}" for each in times))
