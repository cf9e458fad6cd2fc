"""What the README and the formats page show is run as it stands."""

import re
import shlex

import pytest

import hmmscope as hs
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_readmes_commands_run(run, tmp_path):
    (tmp_path / "assets").symlink_to(ROOT / "assets")
    commands = re.findall(r"^    hmmscope (?!serve)(.*)", PAGES[0].read_text(encoding="utf-8"), re.MULTILINE)
    assert len(commands) >= 5
    for command in commands:
        result = run(*shlex.split(command))
        assert result.returncode == 0, (command, result.stderr)
    exec(blocks("README.md", "python")[0], {})


@pytest.mark.parametrize("language", ["json", "csv"])
def test_the_models_on_the_formats_page_are_the_casino(language):
    model = hs.parse_model(blocks("docs/formats.md", language)[0])
    assert hs.log_likelihood(model, ["12666"]) == pytest.approx(hs.log_likelihood(hs.load("casino"), ["12666"]))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], anchor
