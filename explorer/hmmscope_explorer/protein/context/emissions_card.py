"""Emissions in a chosen context, for a model whose emissions have memory."""

from typing import Any

import param

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.protein.context.charts import SymbolHeatmap
from hmmscope_explorer.shell.views import Section
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.layout import Card, beside, screen_height, stack, toolbar
from hmmscope_explorer.widgets.markup import action, html, joined
from hmmscope_explorer.widgets.prose import Prose

_ANY = "any"  # The average over contexts, as opposed to an empty choice, which shows the strongest.
_LOG_LIMIT = 1.5
_MOST_SENTENCES = 4
_MOST_SYMBOLS = 200


class Contexts(Section):
    page = "model"
    order = 15
    linked = ("previous", "earlier")

    previous = param.String("", doc="The previous state, or empty for the average.")
    earlier = param.String("", doc="The earlier symbol, or `any`, or empty for the one that shifts most.")

    @classmethod
    def applies(cls, model: hs.HMM) -> bool:
        return hs.memory_of(model) is not None and len(model.alphabet or ()) <= _MOST_SYMBOLS

    def build(self) -> Any:
        where = [("state", "@row{name}")]
        self.shifts = SymbolHeatmap(
            "context shifts",
            [*where, ("earlier", "@column{name}"), ("shift", "@value{0.000} bits"), ("seen in training", "@seen{0,0}")],
        )
        self.changes = SymbolHeatmap(
            "context emissions",
            [*where, ("emits", "@column{name}"), ("here", "@here{0.000}"), ("usually", "@usual{0.000}")],
        )
        self.changes.scale(palette.DIVERGING, -_LOG_LIMIT, _LOG_LIMIT, "log₂ of here over usual")
        self.shifts.on_pick(self._pick)
        self.changes.on_pick(lambda state, _: self.store.param.update(state=state))
        self._previous = controls.select("Previous state", self.param.previous, {_ANY: ""}, width=170)
        self._earlier = controls.select("Earlier symbol", self.param.earlier, {"the strongest": ""}, width=190)
        self.sentences = Prose(on_action=lambda row: self._pick(*self._shifts.loc[int(row), ["state", "earlier"]]))
        self._shifts: Any = None
        self._here: Any = None
        self._shift_card = Card("", "", self.shifts.figure, self.sentences, table=lambda: self._shifts)
        self._change_card = Card(
            "",
            "Red (+) is more often than the state usually emits it, blue less; 1 is twice.",
            toolbar(self._previous, self._earlier),
            self.changes.figure,
            table=lambda: self._here,
        )
        self.follow(self._show_model, "model")
        self.follow(self._show_shifts, "model", "previous")
        self.follow(self._show_changes, "model", "previous", "earlier", "state")
        return stack(beside(self._shift_card, self._change_card, height=screen_height(0, 0.5, 420)))

    @property
    def _memory(self) -> Any:
        return hs.memory_of(self.store.model)

    def _pick(self, state: str, symbol: str) -> None:
        self.earlier = symbol if symbol in self._earlier.options.values() else self.earlier
        self.store.state = state

    def _show_model(self) -> None:
        model, memory = self.store.model, self._memory
        possible = set(hs.context_shifts(model)["earlier"])
        symbols = {_spoken(each): each for each in memory.earlier_symbols if each in possible}
        choices = (
            ("previous", self._previous, {_ANY: ""}, {f"after {each}": each for each in memory.previous_states}),
            ("earlier", self._earlier, {"the strongest": "", _ANY: _ANY}, symbols),
        )
        for name, widget, general, own in choices:
            if getattr(self, name) not in (general | own).values():
                if self._here is None:  # From the link, not left over from another model.
                    self.store.stale(f"{name}={getattr(self, name)[:40]}")
                setattr(self, name, "")
            controls.set_options(widget, general | own, getattr(self, name))
            widget.visible = bool(own)
        self._earlier.label = f"Earlier {model.unit}"
        self._shift_card.visible = bool(symbols)
        has_blanks = memory.marks and len(symbols) < len(memory.earlier_symbols)
        self._shift_card.describe(
            f"Which earlier {model.unit} matters most?",
            f"How far each earlier {model.unit} moves a state's emissions from their average. Click a cell."
            + (" No residue falls in a blank class." if has_blanks else ""),
        )

    def _show_shifts(self) -> None:
        model, memory = self.store.model, self._memory
        self._shifts = shifts = hs.context_shifts(model, self.previous or None)
        if shifts.empty:
            return
        bits, seen = (
            shifts.pivot(index="state", columns="earlier", values=column).reindex(
                index=model.states, columns=memory.earlier_symbols
            )
            for column in ("bits", "seen")
        )
        self.shifts.scale(palette.SEQUENTIAL, 0, max(shifts["bits"].max(), 1e-3), "KL divergence (bits)")
        self.shifts.figure.xaxis.axis_label = f"earlier {model.unit}"
        self.changes.figure.xaxis.axis_label = f"emitted {model.unit}"
        self.shifts.show_table(bits, memory.marks, "{:.2f}", seen=seen)
        tops = shifts.drop_duplicates("state").head(_MOST_SENTENCES)
        self.sentences.content = joined(
            (
                html(
                    "<b>State {}</b> shifts most when the {} {} back is {} ({:.2f} bits): towards {}.",
                    top.state,
                    model.unit,
                    top.lag,
                    action(str(top.Index), _spoken(top.earlier)),
                    top.bits,
                    _spoken(top.favours),
                )
                for top in tops.itertuples()
            ),
            "<br>",
        )

    def _show_changes(self) -> None:
        model, state, previous = self.store.model, self.store.state, self.previous or None
        earlier = None if self.earlier == _ANY else self.earlier or None
        if not self.earlier and not self._shifts.empty:
            own = self._shifts[self._shifts["state"] == state]
            earlier = (self._shifts if own.empty else own)["earlier"].iloc[0]
        self._here, usual = hs.emissions_in_context(model, previous, earlier), hs.emissions_in_context(model)
        change = hs.context_log_odds(model, previous, earlier)
        self.changes.show_table(change, self._memory.marks, "{:+.1f}", here=self._here, usual=usual)
        parts = filter(None, [previous and f"after state {previous}", earlier and f"with {_spoken(earlier)} earlier"])
        self._change_card.describe(f"Emissions {', '.join(parts) or 'on average: choose a context'}")
        self.shifts.select(state, earlier or "")
        self.changes.select(state)


def _spoken(symbols: str) -> str:
    return symbols.replace(":", " ")
