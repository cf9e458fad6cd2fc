import pytest

import hmmscope as hs
from hmmscope.api.search_files import search_text


def test_step_resume_pause_cancel_download_and_keep(visitor):
    visitor.open("page=train&model=ss3&passes=3").sees("Converged")
    visitor.type("H states", "3")
    visitor.type("Passes a stage", "1000")
    visitor.wait_for_link(states="H=3,E=1,C=1", passes="1000")
    for points in (1, 2):
        visitor.press("Step")
        visitor.wait_for_source("learning", f"data.passes.length == {points}")
    assert len(visitor.source("graph nodes")["x"]) == 5
    visitor.press("Resume")
    visitor.wait_for_source("learning", "data.passes.length > 3")
    visitor.press("Pause")
    visitor.sees("Paused")
    visitor.press("Cancel")
    visitor.sees("Cancelled")
    assert hs.parse_model(visitor.download("Download model")).labels == tuple("HHHEC")
    visitor.press("Keep as current model")
    visitor.sees("trained-1 (yours)")
    assert not visitor.scrolls_sideways()


@pytest.mark.full
def test_a_visitors_own_search_is_plotted_and_a_wrong_file_leaves_it(visitor):
    found = hs.select(hs.sample(hs.load("casino"), n=6), "F=1-3,L=1", restarts=1, folds=2, max_iter=2, workers=1)
    visitor.open("page=train&model=casino").sees("Step 3")
    visitor.upload("Open results.json", "results.json", search_text(found.results))
    visitor.sees("among 3 sizes")
    visitor.upload("Open results.json", "model.json", hs.model_text(found.best))
    visitor.sees("model.json is not the results.json")
    assert visitor.source("final sizes marks")["name"] == ["F=1,L=1", "F=2,L=1", "F=3,L=1"]
