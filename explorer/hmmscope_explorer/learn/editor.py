"""Building or changing a small model in tables."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import param

import hmmscope as hs
from hmmscope.api import editing
from hmmscope.api.encoding import is_usable
from hmmscope.errors import InputError
from hmmscope.model.ending import END_STATE, END_SYMBOL
from hmmscope.numeric import parse_number
from hmmscope_explorer.figures.graph import StateGraph
from hmmscope_explorer.learn.editor_tables import editable_tables
from hmmscope_explorer.learn.tool import Tool, TypedSequence
from hmmscope_explorer.markup import facts, html, joined, legend
from hmmscope_explorer.sequence_text import class_swatches, coloured
from hmmscope_explorer.shell.store_links import EXAMPLES, TYPED
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.layout import Card, beside, screen_height, stack, toolbar
from hmmscope_explorer.widgets.prose import Prose

_MOST_UNDONE = 100
_SHOWN_CHARACTERS = 52
_HINT = "Type 0.3, 30% or 1/6. Cells that you have not just typed make the row up to 1."
_ACTIONS: dict[str, Callable[..., hs.HMM]] = {
    "add state": editing.add_state,
    "add end": editing.add_end_state,
    "toggle end": editing.toggle_end,
    "add symbol": editing.add_symbol,
    "remove state": editing.remove_state,
    "remove symbol": editing.remove_symbol,
    "blank": lambda _: editing.blank_model(),
}
_RENAMES = {"state": editing.rename_state, "label": editing.relabel_state, "symbol": editing.rename_symbol}


class EditorTool(Tool):
    title = "Editor"

    def build(self) -> Any:
        store = self.store
        self._history: list[tuple[hs.HMM, str]] = []
        self._typed: list[tuple[str, int, int]] = []  # The cells typed since the visitor came to this row.
        self.tables, self.results = Prose(on_action=self.act, on_edit=self.edit, scrolls=True), Prose()
        self.graph, self.sequence = (
            StateGraph(aspect=1.9, is_annotated=False),
            TypedSequence(store, lambda: self.small_model, sizing_mode="stretch_width"),
        )
        self.graph.shown.start = 0
        bar = toolbar(
            controls.button(store, "Undo", self.undo),
            controls.button(store, "Start afresh", lambda: self.act("blank")),
            controls.download(store, "Save model file", "{model}.json", lambda: [hs.model_text(self.small_model)]),
        )
        self._card = Card("Your model", _HINT, self.tables, bar)
        graph = Card("State graph", "It follows the tables, as does every other page.", self.graph.figure)
        graph.styles |= {"flex": "1 1 0"}
        results = Card("Decoding and samples", "", self.sequence.widget, self.results)
        results.styles |= {"flex": "none"}
        self.follow(self._show, "model", "records", "index")
        self.follow_theme(self.graph.figure)
        return beside(self._card, stack(graph, results), shares=(1.15, 1), height=screen_height(52, least=470))

    def _sequence_for(self, model: hs.HMM) -> hs.Record:
        """The visitor's own sequence while it still fits, or else a short one from the examples."""
        assert model.alphabet is not None
        record = self.store.record
        if record is None or not is_usable(model, record):
            record = next(iter(hs.examples(model)), hs.Record("", model.alphabet.symbols[0]))
        elif self.store.source == TYPED and (END_STATE in self.small_model.states or END_STATE not in model.states):
            return record
        symbols = model.alphabet.split(model.alphabet.clean(record.sequence))[: self._most_symbols(model)]
        text = model.alphabet.clean(" ".join(symbols))
        if END_SYMBOL in model.alphabet.symbols and END_STATE in model.states:
            text = model.alphabet.clean(f"{text.partition(END_SYMBOL)[0]} {END_SYMBOL}")
        return hs.Record("sequence", text)

    def _most_symbols(self, model: hs.HMM) -> int:
        longest = max(map(len, model.emissions.display().columns))
        return _SHOWN_CHARACTERS // (longest + 1) + 1 if longest > 1 else _SHOWN_CHARACTERS

    def _apply(self, change: Callable[[hs.HMM], hs.HMM]) -> None:
        store = self.store
        try:
            edited = change(self.small_model)
        except InputError as error:
            store.report(error)
            self.tables.redraw()
            return
        self._history = [*self._history[-_MOST_UNDONE:], (store.model, store.model_name)]
        record = self._sequence_for(edited)
        is_own_upload = store.source not in (EXAMPLES, TYPED)
        with param.parameterized.batch_call_watchers(store):
            store.use_model(edited, replacing=store.model)
            if not is_own_upload:  # Holding the sequence still shows what the edit did, and puts it in the link.
                store.use_records([record], TYPED)

    def undo(self) -> None:
        if not self._history:
            raise InputError("There is nothing to undo.")
        self._typed = []
        self.store.use_model(*self._history.pop(), replacing=self.store.model)

    def act(self, name: str) -> None:
        kind, *numbers = name.split(":")
        self._typed = []
        with suppress(IndexError):  # A second click may arrive for a row that the first removed.
            self._apply(lambda model: _ACTIONS[kind](model, *map(int, numbers)))

    def edit(self, name: str, text: str) -> None:
        kind, *numbers = name.split(":")
        if kind == "name":
            self._apply(lambda model: editing.rename_model(model, text))
        elif kind in _RENAMES:
            self._apply(lambda model: _RENAMES[kind](model, int(numbers[0]), text))
        elif kind in ("start", "transitions", "emissions"):
            cell = kind, int(numbers[0]), int(numbers[1])
            # Typing a cell for the second time starts its row afresh.
            earlier = [] if cell in self._typed else [each for each in self._typed if each[:2] == cell[:2]]
            self._typed, kept = [*earlier, cell], [column for *_, column in earlier]
            self._apply(lambda model: editing.set_probability(model, *cell, parse_number(text), kept))

    def _show(self) -> None:
        model = self.small_model
        self._card.describe(hint=_HINT + self.stand_in_note)
        self.tables.content = editable_tables(model)
        self.graph.show(model, colouring="class")
        record = self._sequence_for(model)
        self.sequence.show(record.sequence)
        self.results.content = self._results(model, record)

    def _results(self, model: hs.HMM, record: hs.Record) -> str:
        most, rows = self._most_symbols(model), []
        try:
            for title, decoder in (("Viterbi", "viterbi"), ("Posterior", "posterior")):
                decoding = hs.decode(model, [record], decoder)[0]
                rows.append((title, coloured(model, decoding.sequence, decoding.labels, most)))
            [drawn] = hs.sample(model, 1, most)
            rows.append(("A sample", coloured(model, drawn.sequence, drawn.labels or "", most)))
        except InputError as error:
            rows.append(("Impossible", html("{}", error)))
        return joined([facts(rows), legend(class_swatches(model))])
