"""Whether the states come back in other training runs, with the matched states side by side."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import param

import hmmscope as hs
from hmmscope_explorer.figures.states.overview import stability_chart
from hmmscope_explorer.pages.states.study import FIGURE_ROOM, StudySection, in_hand
from hmmscope_explorer.shell.results import Inputs, Slot
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.layout import Card, beside, toolbar
from hmmscope_explorer.widgets.markup import html, notice, progress, table, term
from hmmscope_explorer.widgets.prose import Prose

RESTARTS = "new restarts"
_RESTART_COUNT = 4
_PROMPT = (
    "Would training find the same states again? Compare with restarts, which are trained afresh on {}, "
    "or with another model."
)
_CORRELATION = term("correlation", "Of the two states' probabilities along the sequences: 1 if they always agree")


class Compared(NamedTuple):
    others: list[hs.HMM]
    table: Any  # As `hs.stability` gives it.
    emits: list[Any]  # What each state emits, in words: for the model, and then for each of the others.
    against: str  # The others and the data, in words.


def _compare(inputs: Inputs) -> Iterator[str | Compared]:
    model, records, hand = inputs.measured, inputs.held, in_hand(inputs)
    if inputs.rival is not None:
        others, against = [inputs.rival], f"{inputs.rival.name}, on {hand}"
    elif inputs.versus == RESTARTS:
        others, against = [], f"{_RESTART_COUNT} restarts (seeds from {inputs.seed}), trained and compared on {hand}"
        for number in range(_RESTART_COUNT):
            yield f"Training restart {number + 1} of {_RESTART_COUNT}"
            others += hs.restarts(model, records, 1, inputs.seed + number)
    else:
        return
    for found in hs.stability_steps(model, others, records):  # noqa: B007
        yield "Matching the states"
    emits = []
    for each in (model, *others):
        emits.append(hs.atlas(each, records, ablate=False, use_labels=False).table["emits"])
        yield "Describing the states"
    yield Compared(others, found, emits, against)


def _saved(compared: Compared, model: hs.HMM) -> Any:
    titles = {"correlation": "median correlation of posteriors"}
    for number, other in enumerate(compared.others, 1):
        titles[f"partner {number}"] = f"partner in {other.name}"
        titles[f"correlation {number}"] = f"correlation with the partner in {other.name}"
    ordered = compared.table.reindex(model.states)
    return ordered.rename(columns=lambda own: titles.get(own, own.replace(" ", " with the partner in run ")))


def _reads_alike(model: hs.HMM, other: hs.HMM) -> bool:
    return (model.alphabet, model.features) == (other.alphabet, other.features)


class StabilitySection(StudySection):
    order = 20
    linked = ("versus",)

    versus = param.String("", doc="`RESTARTS`, the name of another model, or empty.")
    rival = param.Parameter(None, doc="The model that is called `versus`.")
    compared = param.Parameter(None)

    def build(self) -> Any:
        self.follow(self._show_choices, "model", "own_models", "versus")
        self.slot: Slot[Any] = Slot(
            self,
            "compared",
            _compare,
            "measured",
            "held",
            "source",
            "versus",
            "rival",
            "seed",
            is_long=lambda own: own.versus,
        )
        self.box, self.status, self.pairs = self.chart("stability"), Prose(on_action=self._cancel), Prose()
        self._others = controls.select("Compare with", self.param.versus, {"(nothing)": ""}, width=190)
        self._chart_card = Card("How well each state comes back", "", self.box, table=lambda: self._charted)
        self._chart_card.styles |= FIGURE_ROOM
        saved = self.slot.csv("stability", lambda compared: _saved(compared, self.store.model))
        self._card = Card("Stability", "", toolbar(self._others), self.status, self.pairs, table=saved)
        self.follow(self._show_chart, "compared", "shown", "model")
        self.follow(self._show_status, "compared")
        self.follow(self._show_pairs, "compared", "model", "state")
        return beside(self._chart_card, self._card, shares=(1.5, 1))

    @property
    def finished(self) -> Compared | None:
        """The comparison, if it is of the page's present model and data."""
        result = self.compared
        is_current = result is not None and result.inputs.agree(Inputs.of(self, "measured", "held"), "measured", "held")
        return result.value if is_current and isinstance(result.value, Compared) else None

    def _cancel(self, _: str) -> None:
        self.versus = ""

    def _show_choices(self) -> None:
        store = self.store
        alike = [
            name
            for name in store.model_names
            if name != store.model_title and _reads_alike(store.model, store.model_called(name))
        ]
        if self.versus not in (RESTARTS, *alike):
            self.versus = ""
        self.rival = store.model_called(self.versus) if self.versus in alike else None
        options = {"(nothing)": "", f"{_RESTART_COUNT} {RESTARTS}": RESTARTS} | {name: name for name in alike}
        controls.set_options(self._others, options, self.versus)

    def _show_chart(self) -> None:
        """Until the visitor compares, it shows any runs that the stored tables know of."""
        stored = self.shown.atlas.stability if self.shown and self.shown.atlas.source else None
        compared = self.finished or Compared([], stored, [], "other runs, from the stored tables")
        self._chart_card.visible = compared.table is not None
        self._charted = None if compared.table is None else _saved(compared, self.store.model)
        if compared.table is not None:
            chart = stability_chart(self.store.model, compared.table, compared.against, self.store.select_state)
            self.box.show(chart)
            self._chart_card.describe(hint=chart.notes)

    def _show_status(self) -> None:
        result = self.compared
        if self.finished:
            self.status.content = ""
        elif result.is_pending:
            self.status.content = progress(result.value or "Starting")
        else:
            self.status.content = notice(result.problem) if result.problem else _PROMPT.format(in_hand(result.inputs))

    def _show_pairs(self) -> None:
        model, compared = self.store.model, self.finished
        if compared is None:
            self.pairs.content = ""
            return
        state = self.store.state or str(compared.table["correlation"].idxmin())
        found = compared.table.loc[state]
        rows: list[Any] = [
            (model.name[:30], html("<b>{}</b>", model.titles[model.state_index(state)]), "", compared.emits[0][state])
        ]
        for number, other in enumerate(compared.others, 1):
            partner, correlation = found[f"partner {number}"], f"{found[f'correlation {number}']:.2f}"
            if partner in other.states:
                title = other.titles[other.state_index(partner)]
                rows.append((other.name[-30:], title, correlation, compared.emits[number][partner]))
            else:
                rows.append((other.name[-30:], "no partner", "", ""))
        self.pairs.content = html(
            '<h3>{} and its partners</h3><p class="muted">{}</p><div class="sideways">{}</div>',
            state,
            "" if self.store.state else "It is the least stable state. Click any other.",
            table(["model", "state", _CORRELATION, "emits"], rows, "text"),
        )
