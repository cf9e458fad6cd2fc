import gzip

import pytest

import hmmscope as hs
from hmmscope.api.search_files import search_text
from hmmscope_explorer.pages.train import TrainPage
from hmmscope_explorer.sections.search import SearchSection
from hmmscope_explorer.shell.store import Store


def opened(**query):
    page = TrainPage(Store(query={"page": "train", "passes": "4"} | query))
    page.refresh()
    page.job.wait()
    return page


def trained(page):
    page.start()
    page.job.wait()
    return page.snapshot.model


@pytest.mark.parametrize("model", hs.bundled_models())
def test_it_opens_on_a_finished_example_for_every_model(model):
    page = opened(model=model, passes="2")
    assert page.job.status == "finished" and page.store.message == ("", "")
    assert page.points[-1].training > page.points[0].training


def test_step_takes_one_pass_and_resuming_gives_the_same_model():
    page = opened(model="oss36", states="H=2,E=1,C=3")
    straight = page.snapshot.model
    assert straight.labels == tuple("HHECCC")
    for passes in range(3):
        page.step()
        page.job.wait()
        assert page.curves.source.data["passes"] == list(range(passes + 1)) and "Paused" in page.status.content
    page.pause_or_resume()
    page.job.wait()
    assert page.snapshot.model == straight


def test_a_cancelled_run_can_be_kept_without_changing_the_data():
    page = opened(model="casino")
    records = page.form.data.records
    for _ in range(2):
        page.step()
        page.job.wait()
    page.cancel_job()
    page.keep()
    page.refresh()
    assert page.store.model_name == "" and page.store.model.card.trained_on.startswith("240 sequences")
    assert "Cancelled" in page.status.content and page.form.data.records is records


def test_an_upload_of_another_kind_sets_the_classes_and_a_bad_one_changes_nothing():
    page = opened(model="oss36")
    page.form.open("".join(hs.format_records(hs.sample(hs.load("casino"), n=8))).encode(), "rolls.3line")
    with pytest.raises(hs.InputError):
        page.form.open(b"\x00\x01\x02", "junk.bin")
    assert trained(page).classes == ("F", "L")
    page.param.update(labels=False, states="3")
    assert len(trained(page).states) == 3 and "Q3" not in page.status.content


def test_options_reach_the_architecture():
    page = opened(model="ss3", data="sequences")
    page.form.options["alphabet"].value = "Li_4"
    assert len(trained(page).emissions.groups) == 4
    page.form.options["alphabet"].value = "Li_5"
    trained(page)
    assert page.job.status == "failed" and "Li_5" in page.store.message[1]


def test_an_architecture_with_its_own_states_is_given_no_size():
    page = opened(model="ss3", passes="1")
    record = ">p{}\n{}MKKRSTGNDE" + "LIVAF" * 4 + "DNGSTPEQYD\n" + "i" * 11 + "M" * 20 + "o" * 10 + "\n"
    page.form.open("".join(record.format(first, first) for first in "ACDEF").encode(), "membrane.3line")
    page.architecture = "membrane"
    page.form.options["passes"].value = "0"
    assert set(trained(page).classes) == set("iMo") and page.job.status == "finished"


def test_limits():
    page = opened(model="ss3")
    page.states = "H=100,E=100,C=1"
    with pytest.raises(hs.InputError, match="between 1 and 120"):
        page.start()
    with pytest.raises(hs.InputError, match="hmmscope train"):
        page.form.open(b">long\n" + b"MKVLAAGIEW" * 500_001, "long.fasta")


def test_the_bundled_search_fills_every_plot_and_a_grid_only_its_own():
    section = SearchSection(Store())
    section.refresh()
    assert not any(plot.is_empty for plot in section.plots.plots) and "H=15,E=9,C=12" in section.summary.content
    results = hs.select(["abab", "aabb", "bbba"], "1-3", restarts=1, folds=0, max_iter=2, workers=1).results
    section.open(gzip.compress(search_text(results.model_copy(update={"data": "<i>x"})).encode()), "results.json.gz")
    assert [plot for plot in section.plots.plots if not plot.is_empty] == [section.plots.around, section.plots.distance]
    assert section.plots.around.marks.data["y"] == [each.bic - results.best.bic for each in results.candidates]
    assert "&lt;i&gt;x" in section.summary.content and "Martin" not in section.summary.content
