"""The library's notes reach the visitor who caused them, and nobody else."""

import threading

import param

from hmmscope.errors import note
from hmmscope.threads import in_parallel
from hmmscope_explorer.shell.banners import notes_on_show
from hmmscope_explorer.shell.store import Store
from hmmscope_explorer.shell.views import View


class Noting(View):
    text = param.String("first")

    def build(self):
        self.follow(lambda: self.text and note(self.text), "text")


def test_visitors_at_work_at_once_hear_only_their_own_notes(monkeypatch):
    monkeypatch.setenv("HMMSCOPE_THREADS", "4")
    stores, together = {"mine": Store(), "theirs": Store()}, threading.Barrier(4)

    def speak(text):
        together.wait(60)  # So each visitor has one of the library's own threads at work too.
        note(text)

    def click(name):
        with stores[name].reporting():
            list(in_parallel(speak, [f"{name} 1", f"{name} 2"]))

    other = threading.Thread(target=click, args=["theirs"])
    other.start()
    click("mine")
    other.join()
    for name, store in stores.items():
        assert sorted(notes_on_show(store, [])) == [f"{name} 1", f"{name} 2"]


def test_a_followers_note_goes_with_its_view_and_its_inputs():
    view = Noting(Store())
    view.refresh()
    assert (notes_on_show(view.store, [view]), notes_on_show(view.store, [])) == (["first"], [])
    for text, shown in (("second", ["second"]), ("", [])):
        view.text = text
        assert notes_on_show(view.store, [view]) == shown


def test_a_jobs_notes_stay_until_the_next_job():
    view = Noting(Store())
    for text in ("first", "second"):
        view.start_job(map(note, [text]), lambda _: None).wait()
        assert notes_on_show(view.store, [view]) == [text]
