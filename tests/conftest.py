import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

import hmmscope as hs
from tests.browser import chromium

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("HMMSCOPE_DATA", ROOT.parent / "shared" / "data"))
CASES = ROOT / "tests" / "cases"
COMMAND = [sys.executable, "-m", "hmmscope_explorer.cli.main"]


def refuse(name, error):
    """For `skipped`, so that a record that would be skipped raises."""
    raise error


def messages(result):
    """A command's lines on standard error, apart from those that say what it read or compiled."""
    return [line for line in result.stderr.splitlines() if not re.match(r"Compiling|.*: [\d,]+ sequences?\b", line)]


@pytest.fixture(scope="session")
def data():
    """The folder of training and test sets, which is not part of the project."""
    if not DATA.is_dir():
        pytest.skip("the training and test sets are absent; set HMMSCOPE_DATA to their folder")
    return DATA


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield chromium.launch(playwright)


@pytest.fixture
def toy():
    return hs.HMM.categorical([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], [[0.8, 0.2], [0.3, 0.7]], alphabet="ab")


@pytest.fixture
def left_to_right():
    return hs.HMM.categorical([1, 0], [[0.5, 0.5], [0, 1]], [[1, 0], [0, 1]], alphabet="ab")


@pytest.fixture
def run(tmp_path):
    """Run the real command line in an empty folder."""

    def run(*arguments, stdin=None, **options):
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path, **options)

    return run
