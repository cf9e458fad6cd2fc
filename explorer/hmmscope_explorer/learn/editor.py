"""Building or changing a small model in tables."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import hmmscope as hs
from hmmscope.api import editing
from hmmscope.errors import InputError
from hmmscope.io.numbers import parse_number
from hmmscope_explorer.figures.graph import StateGraph
from hmmscope_explorer.learn.tool import Tool, TypedSequence
from hmmscope_explorer.sequence_text import class_swatches, coloured
from hmmscope_explorer.store import EXAMPLES, TYPED, is_usable
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.layout import Card, beside, screen_height, stack, toolbar
from hmmscope_explorer.widgets.prose import Prose, action, facts, field, html, joined, legend, table

_MOST_UNDONE = 100
_SHOWN_CHARACTERS = 52
_HINT = "Type 0.3, 30% or 1/6. The rest of the row rescales so that it adds up to 1."
_ACTIONS: dict[str, Callable[..., hs.HMM]] = {
    "add state": editing.add_state,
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
        self._typed: tuple[tuple[str, int], set[int]] = (("", 0), set())  # A row, and its columns typed in a run.
        self.tables, self.results = Prose(on_action=self.act, on_edit=self.edit, scrolls=True), Prose()
        self.graph, self.sequence = StateGraph(aspect=1.9), TypedSequence(store, sizing_mode="stretch_width")
        self.graph.threshold.value = self.graph.threshold.start
        bar = toolbar(
            controls.button(store, "Undo", self.undo),
            controls.button(store, "Start afresh", lambda: self.act("blank")),
            controls.download(store, "Save model file", "model.json", lambda: [hs.model_text(self.small_model)]),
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
        elif self.store.source == TYPED:
            return record
        symbols = model.alphabet.split(model.alphabet.clean(record.sequence))[: self._most_symbols(model)]
        return hs.Record("sequence", model.alphabet.clean(" ".join(symbols)))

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
        store.use_model(edited)
        if not is_own_upload:  # Holding the sequence still shows what the edit did, and puts it in the link.
            store.use_records([record], TYPED)

    def undo(self) -> None:
        if not self._history:
            raise InputError("There is nothing to undo.")
        self._typed = (("", 0), set())
        self.store.use_model(*self._history.pop())

    def act(self, name: str) -> None:
        kind, *numbers = name.split(":")
        self._typed = (("", 0), set())
        with suppress(IndexError):  # A second click may arrive for a row that the first removed.
            self._apply(lambda model: _ACTIONS[kind](model, *map(int, numbers)))

    def edit(self, name: str, text: str) -> None:
        kind, *numbers = name.split(":")
        if kind in _RENAMES:
            self._apply(lambda model: _RENAMES[kind](model, int(numbers[0]), text))
        elif kind in ("start", "transitions", "emissions"):
            row, column = map(int, numbers)
            held = self._typed[1] if self._typed[0] == (kind, row) else set()
            self._typed = ((kind, row), held | {column})
            self._apply(lambda model: editing.set_probability(model, kind, row, column, parse_number(text), held))

    def _show(self) -> None:
        model = self.small_model
        self._card.describe(hint=_HINT + self.stand_in_note)
        self.tables.content = _tables(model)
        self.graph.show(model, colouring="class")
        record = self._sequence_for(model)
        self.sequence.show(record.sequence)
        self.sequence.widget.disabled = model is not self.store.model
        self.results.content = self._results(model, record)

    def _results(self, model: hs.HMM, record: hs.Record) -> str:
        most, rows = self._most_symbols(model), []
        try:
            for title, decoder in (("Viterbi", "viterbi"), ("Posterior", "posterior")):
                decoding = hs.decode(model, [record], decoder)[0]
                rows.append((title, coloured(model, decoding.sequence, decoding.labels, most)))
            rows += [
                (f"Sample {number}", coloured(model, each.sequence, each.labels or "", most))
                for number, each in enumerate(hs.sample(model, 2, most), 1)
            ]
        except InputError as error:
            rows.append(("Impossible", html("{}", error)))
        return joined([facts(rows), legend(class_swatches(model))])


def _remover(what: str, index: int, name: str) -> str:
    return html(
        '<button type="button" data-action="remove {}:{}" title="Remove {}" aria-label="Remove {}">✕</button>',
        what,
        index,
        name,
        name,
    )


def _tables(model: hs.HMM) -> str:
    symbols, emissions, _ = model.emissions.display()

    def cells(kind: str, row: int, values: Iterable[float], labels: Iterable[str]) -> list[str]:
        return [
            field(f"{kind}:{row}:{at}", f"{value:.4g}", label)
            for at, (value, label) in enumerate(zip(values, labels, strict=True))
        ]

    starts = cells("start", 0, model.start, (f"start in {name}" for name in model.states))
    steps = (
        [
            field(f"state:{row}", name, f"name of state {row + 1}", "name"),
            field(f"label:{row}", model.labels[row], f"class of {name}", "name"),
            starts[row],
            *cells("transitions", row, model.transitions[row], (f"{name} to {other}" for other in model.states)),
            _remover("state", row, name),
        ]
        for row, name in enumerate(model.states)
    )
    emits = (
        [name, *cells("emissions", row, emissions[row], (f"{name} emits {symbol}" for symbol in symbols))]
        for row, name in enumerate(model.states)
    )
    heads = (field(f"symbol:{at}", symbol, f"name of symbol {at + 1}", "name") for at, symbol in enumerate(symbols))
    return html(
        "<h3>States, start and transitions</h3>{}{}<h3>Emissions</h3>{}{}",
        table(["state", "class", "start", *(f"to {name}" for name in model.states), ""], steps, "edit"),
        action("add state", "Add a state", "button"),
        table(
            ["", *heads], [*emits, ["", *(_remover("symbol", at, symbol) for at, symbol in enumerate(symbols))]], "edit"
        ),
        action("add symbol", "Add a symbol", "button"),
    )
