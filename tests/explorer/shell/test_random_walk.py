"""Whatever a visitor does, in whatever order, their work stays and their files are the library's."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from tests.explorer.shell.tab import Tab, query_of

import hmmscope as hs
from hmmscope.data.files import ASSETS
from hmmscope_explorer.pages.learn.page import TOOLS
from hmmscope_explorer.pages.train.page import TrainPage
from hmmscope_explorer.shell.results import Result
from hmmscope_explorer.shell.store_links import EXAMPLES, TYPED
from hmmscope_explorer.shell.views import page_classes
from hmmscope_explorer.shell.workspace import DATA, EDITED_MODEL, Workspace


def drawn(model, seed, format):
    return "".join(hs.format_records(hs.sample(hs.load(model), 3, 30, seed), format)).encode()


FILES = [
    drawn("ss3", 1, "three-line"),
    drawn("ss3", 2, "fasta"),
    drawn("casino", 3, "three-line"),
    (ASSETS / "examples" / "1ubi.pdb.gz").read_bytes(),
    b"\xff\x00\x01\x81",
]
MODELS = ["casino", "ss3", "oss36"]
SETTINGS = [
    ("sample", "number", 2),
    ("sample", "length", 12),
    ("decode", "paths", True),
    ("evaluate", "trim", 2),
    ("evaluate", "decoder", "viterbi"),
    ("structure", "prototypes", 1),
    ("states", "counted", "sequences"),
    ("train", "labels", False),
]
some = st.integers(0, 11)


def table(text):
    return pd.read_csv(io.StringIO(text.removeprefix("\ufeff")))


class Visit(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.workspace = Workspace()
        self.kept = {}  # By id: what each item held when it was first seen.
        self.pins = {}  # By the sequence and classes that they were typed for.
        self.history, self.at = [], -1  # Entries are (place, link, model, data, record).
        self.removed = set()

    @initialize(model=st.sampled_from(MODELS), page=st.sampled_from(["decode", "evaluate", "sample"]))
    def arrive(self, model, page):
        self.tab = Tab(self.workspace, f"page={page}&model={model}")

    @property
    def store(self):
        return self.tab.store

    def visit(self, page):
        self.store.tell("")
        self.store.page = page
        self.tab.finish_jobs()
        assert self.store.message[0] != "error", self.store.message
        self.remember()
        return self.tab.page

    # What a visitor does

    @rule(page=st.sampled_from(list(page_classes())))
    def change_page(self, page):
        self.visit(page)

    @rule(which=some)
    def change_model(self, which):
        names = [*MODELS, *self.store.own_models]
        self.store.choose_model(names[which % len(names)])

    @rule(name=st.sampled_from(MODELS))
    def upload_model(self, name):
        model = hs.parse_model(hs.model_text(hs.load(name).with_(name="mine")))
        self.store.use_model(model)
        assert self.store.model == model

    @rule(content=st.sampled_from(FILES), name=st.sampled_from(["mine.txt", "your paste"]))
    def upload_or_paste(self, content, name):
        with self.store.reporting():
            self.store.take(content, name)
        assert content in [item.value.content for item in self.workspace.of_kind(DATA)]

    @rule()
    def press_examples(self):
        self.store.use_examples()

    @rule(which=some)
    def choose_sequence(self, which):
        self.store.param.update(index=which % len(self.store.records), position=0)

    @rule(setting=st.sampled_from(SETTINGS), seed=st.integers(0, 2))
    def change_settings(self, setting, seed):
        if page := self.visit(setting[0]):
            setattr(page, *setting[1:])
        self.store.seed = seed

    @rule(which=some)
    def pin(self, which):
        if page := self.visit("decode"):
            first, classes = self.store.record.residue_numbers[0], self.store.model.classes
            page.pins = self.pins[self.pinned(self.store.record)] = f"{first}={classes[which % len(classes)]}"

    def pinned(self, record):
        return self.store.source, record.id, record.sequence, frozenset(self.store.model.classes)

    @rule()
    def decode_a_sample(self):
        page = self.visit("sample")
        page.param.update(number=3, length=20)
        page.send_to_decode("1")

    @rule(share=st.sampled_from([0.25, 0.5, 0.75]), is_undone=st.booleans())
    def edit(self, share, is_undone):
        page = self.visit("learn")
        page.tool = "editor"
        self.remember()
        editor = page.part(TOOLS["editor"])
        row = [share, 1 - share] + [0] * (len(editor.small_model.states) - 2)
        if self.store.model_item and self.store.model_item.kind == EDITED_MODEL:
            del self.kept[self.store.model_item.id]  # It is meant to change.
        for column, value in enumerate(row):
            editor.edit(f"transitions:0:{column}", str(value))
        assert editor.small_model.transitions[0].tolist() == row
        if is_undone:
            self.tab.press("Undo")

    @rule(which=some, key=st.sampled_from(["name", "order"]))
    def name_or_move_a_state(self, which, key):
        page, states = self.visit("states"), self.store.model.states
        state = states[which % len(states)]
        page.detail.edit(f"{key}:{state}", "1")
        assert "1" in (self.store.model.info(state).name, str(self.store.model.state_index(state) + 1))
        if item := self.store.model_item:  # It is meant to change, and Back leads to it as it is now.
            self.kept.pop(item.id, None)
            self.history, self.at = [], -1

    @rule(is_kept=st.booleans())
    def train(self, is_kept):
        self.visit("train")
        self.tab.press("Train")
        if is_kept and self.tab.press("Keep as current model"):
            assert self.store.model == self.tab.page.result()

    @precondition(lambda self: self.workspace.items)
    @rule(which=some, verb=st.sampled_from(["open", "remove"]))
    def use_the_list(self, which, verb):
        item = self.workspace.items[which % len(self.workspace.items)]
        self.tab.explorer.act_on_work(f"{verb}:{item.id}")
        if verb == "remove":
            self.removed.add(self.kept.pop(item.id)[0].id)

    @precondition(lambda self: len(self.history) > 1)
    @rule(is_back=st.booleans())
    def go_back_or_forward(self, is_back):
        self.at += -1 if (is_back and self.at) or self.at == len(self.history) - 1 else 1
        _, link, model, data, record = self.history[self.at]
        self.store.follow(query_of(link))
        self.tab.finish_jobs()
        if self.removed.isdisjoint(query_of(link).values()):
            assert self.store.model.with_(card=model.card) == model
            assert (self.store.data, self.store.record) == (data, record)
        else:
            assert self.store.message[0] == "warning"
        if self.store.page == "decode" and "pins" in query_of(link) and self.tab.page.pins:
            self.pins[self.pinned(self.store.record)] = query_of(link)["pins"]
        self.history[self.at] = self.entry()

    @rule()
    def reload(self):
        before, files = self.entry(), self.tab.downloads()
        self.store.close()
        self.tab = Tab(self.workspace, before[1])
        assert self.entry() == before
        if "demonstration.json" not in files:  # That is nobody's work, and begins again with the settings on show.
            assert self.tab.downloads() == files

    # The browser's history

    def entry(self):
        explorer, store = self.tab.explorer, self.store
        return explorer.place(), explorer.link(), store.model, store.data, store.record

    def remember(self):
        entry = self.entry()
        if self.history and entry[0] == self.history[self.at][0]:
            self.history[self.at] = entry
        else:
            self.history[self.at + 1 :], self.at = [entry], self.at + 1

    # What must hold after each step

    @invariant()
    def all_is_well(self):
        self.tab.finish_jobs()
        self.remember()
        self.check_that_nothing_is_gone()
        self.check_that_no_card_has_failed()
        files = self.tab.downloads()
        assert all(files.values())
        if self.tab.page and (check := getattr(self, f"check_{self.store.page}", None)):
            # A file is named for its inputs, and ends in what it holds.
            check(lambda ending: next(text for name, text in files.items() if name.endswith(ending)))

    def check_that_nothing_is_gone(self):
        for id, (item, value) in self.kept.items():
            assert self.workspace.get(id).value is value, item.name
        self.kept |= {item.id: (item, item.value) for item in self.workspace.items}
        assert len({item.name for item in self.store.items}) == len(self.kept)

    def check_that_no_card_has_failed(self):
        for view in self.tab.page.views_on_show() if self.tab.page else ():
            for result in (each for each in view.param.values().values() if isinstance(each, Result)):
                assert not result.is_pending and "failed on the server" not in result.problem

    def records(self):
        """What the page says is on show, read afresh."""
        store = self.store
        if store.source == EXAMPLES:
            return hs.examples(store.model)
        if store.source == TYPED:
            return [hs.Record("sequence", query_of(self.tab.explorer.link())["sequence"])]
        [content] = [item.value.content for item in self.workspace.items if item.name == store.source]
        return hs.parse(content, model=store.model) if isinstance(content, bytes) else list(content)

    def decoding(self, record):
        model, pins = self.store.model, self.pins.get(self.pinned(record), "")
        try:
            return hs.tracks(model, record, pins=pins)
        except hs.InputError:  # Pins that the model rules out are not applied.
            return hs.tracks(model, record)

    def check_decode(self, file):
        try:
            tracks = [self.decoding(record) for record in self.records()]
        except hs.InputError:  # An edit has made a sequence impossible.
            return
        assert file(f"{self.store.model.name}.3line") == "".join(hs.format_decodings(each.main for each in tracks))
        expected = tracks[self.store.index].table().select_dtypes(float)
        model = self.store.model
        plain = {f"P(state {title})": f"P(state {own})" for own, title in zip(model.states, model.titles, strict=True)}
        saved = table(file("tracks.csv")).rename(columns=plain)
        np.testing.assert_allclose(saved[expected.columns], expected, atol=1e-5)

    def check_sample(self, file):
        page, store = self.tab.page, self.store
        samples = hs.sample(store.model, page.number, page.length, store.seed)
        for format, ending in (("fasta", ".fasta"), ("three-line", ".3line")):
            assert file(ending) == "".join(hs.format_records(samples, format))

    def check_evaluate(self, file):
        page = self.tab.page
        try:
            decoder = None if page.decoder == "own" else page.decoder
            expected = hs.evaluate(self.store.model, self.records(), decoder=decoder, trim=page.trim)
        except hs.InputError:
            assert page.report.problem
        else:
            saved = table(file("confusion.csv")).filter(like="predicted")
            assert saved.values.tolist() == expected.confusion_table().iloc[:, 1:].values.tolist()

    def check_states(self, file):
        page, model = self.tab.page, self.store.model
        if page.result.problem:  # An edit has made a sequence impossible.
            with pytest.raises(hs.InputError):
                hs.atlas(model, self.records())
            return
        is_stored = page.source != self.store.source
        found = hs.stored_atlas(model).interpretation if is_stored else hs.interpret(model, self.records())
        saved = table(file("atlas.csv"))
        assert tuple(saved["state"].astype(str)) == model.states
        np.testing.assert_allclose(saved["use: share of all positions"], found.use, atol=1e-6)

    def check_structure(self, file):
        record, page = self.records()[self.store.index], self.tab.page
        chain = record if "ca" in record.tracks else hs.example_structures()[page.chain]
        assert file("rebuilt.pdb") == hs.format_rebuilt(hs.rebuild(hs.load("sa27"), chain, page.prototypes))

    def check_learn(self, file):
        if self.tab.page.tool == "editor" and not (editor := self.tab.page.part(TOOLS["editor"])).draft.problems:
            assert hs.parse_model(file(".json")) == editor.small_model

    def check_train(self, file):
        run, data = self.tab.page.shown, self.tab.page.training_data.value
        if run is not None and data is not None and run.inputs.choice == data.choice and data.is_own:
            content = self.store.data.value.content
            *_, last = hs.watch_training(
                hs.parse(content) if isinstance(content, bytes) else content, **run.inputs.settings
            )
            saved = hs.parse_model(file(".json"))
            assert saved == last.model.with_(name=saved.name, card=saved.card)

    def teardown(self):
        if hasattr(self, "tab"):
            self.store.close()


@pytest.mark.parametrize(
    ("walks", "steps"), [(3, 20), pytest.param(30, 40, marks=pytest.mark.full)], ids=["short", "long"]
)
def test_a_random_walk(walks, steps, monkeypatch):
    monkeypatch.setattr(TrainPage.param.passes, "default", 2)
    # A walk takes seconds, so shrinking one would take an hour.
    options = {"phases": [Phase.generate], "suppress_health_check": list(HealthCheck)}
    run_state_machine_as_test(Visit, settings=settings(max_examples=walks, stateful_step_count=steps, **options))


def test_a_moved_state_gives_the_same_files_after_a_reload():
    visit = Visit()
    visit.arrive(model="oss36", page="states")
    visit.name_or_move_a_state(which=8, key="order")
    visit.all_is_well()
    assert table(visit.tab.downloads()["How well each state comes back.csv"]).iloc[0, 0] == "H9"
    visit.reload()
    visit.teardown()
