import pytest

import hmmscope as hs
from hmmscope.api.files import ASSETS
from hmmscope_explorer.pages.evaluate import EvaluatePage
from hmmscope_explorer.sections.family import FamilySection
from hmmscope_explorer.shell.store import Store

GLOBINS = ASSETS / "examples" / "globins45.sto"


def shown(kind, **query):
    view = kind(Store(query=query))
    view.refresh()
    view.store.jobs.wait()
    return view


def test_a_link_sets_the_scores():
    page = shown(EvaluatePage, against="ss3", mapping="CK", correct="1", trim="5")
    expected = hs.evaluate(hs.load("oss36"), page.store.records, mapping="CK", length_correction=True, trim=5)
    assert f"<b>{expected.q3:.1f}</b>" in page.scores.content and "Welch" in page.scores.content
    assert page.scatter.source.data["y"] == pytest.approx(expected.protein_q3)


def test_a_rival_keeps_the_first_scores_and_a_setting_redoes_them():
    page = shown(EvaluatePage)
    first = page.report.results[0]
    page.against = "ss3"
    page.store.jobs.wait()
    assert page.report.results[0] is first and page.report.results[1].model.name == "ss3"
    page.trim = 5
    page.store.jobs.wait()
    assert page.report.results[0].q3 == hs.evaluate(first.model, page.store.records, trim=5).q3 != first.q3


def test_another_model_drops_the_settings_that_do_not_suit_it():
    page = shown(EvaluatePage, against="ss3", correct="1")
    page.store.choose_model("casino")
    page.refresh()
    page.store.jobs.wait()
    assert (page.against, page.correct, page.report.notes) == ("", False, [])
    assert "loaded" in page.confusion.content


@pytest.mark.parametrize("name", hs.bundled_models())
def test_each_bundled_model_has_scores_or_a_reason(name):
    assert EvaluatePage.why_not(hs.load(name)) or shown(EvaluatePage, model=name).report.results


@pytest.mark.parametrize(("text", "message"), [(">p\nMKVLAAG\n", "no labels"), (">p\nMKVLAAG\niiMMMoo\n", "membrane")])
def test_a_bad_upload_leaves_the_scores(text, message):
    page = shown(EvaluatePage)
    before = page.store.records
    with pytest.raises(hs.InputError, match=message):
        page.take(text, "mine.txt")
    assert page.store.records is before


def test_a_family_is_uploaded_and_a_bad_one_leaves_it():
    section = shown(FamilySection)
    assert "the share that is right" in section.summary.content
    section.take(GLOBINS.read_bytes(), "globins.sto")
    section.store.jobs.wait()
    section.take(b">q\nMKVL\n>one\nM-\n", "bad.a3m")
    section.store.jobs.wait()
    assert "row 2" in section.store.message[1] and "45 rows" in section.summary.content
    assert section.result.together.labels == hs.decode_family(hs.load("oss36"), hs.read_family(GLOBINS)).labels
    assert section.settings() == {}


def test_a_database_is_searched_for_the_sequence_on_show():
    pytest.importorskip("pyhmmer")
    section = shown(FamilySection, example="2HHB_B")
    section.search(GLOBINS.read_bytes(), "globins.sto")
    section.store.jobs.wait()
    assert section.result.family.query.id == "2HHB_B" and "46 rows" in section.summary.content
