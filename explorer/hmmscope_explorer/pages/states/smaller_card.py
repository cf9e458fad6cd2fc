"""What each state is worth, and a smaller model without some of them."""

import csv
import io
from collections.abc import Iterator
from typing import Any, NamedTuple

import param

import hmmscope as hs
from hmmscope_explorer.figures.states.overview import ablation_chart
from hmmscope_explorer.figures.states.table import saved_atlas
from hmmscope_explorer.pages.states.study import FIGURE_ROOM, StudySection, in_hand
from hmmscope_explorer.shell.results import Inputs, Slot
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.layout import Card, beside, toolbar
from hmmscope_explorer.widgets.markup import action, html, joined, notice, progress, table, term
from hmmscope_explorer.widgets.prose import Prose

_HOW = {"remove them": "remove", "merge them into one": "merge"}
_PROMPTS = {
    "remove": "Add the states to remove. Paths that ran through them are led around. A short bar marks a state that "
    "the model can spare, though two states that can each be spared may not both be.",
    "merge": "Add two or more states to merge. The new state has the first one's name and class, and emits their mean.",
}
_COST_HINT = "The log-likelihood that is lost when paths are led around the state. Click a bar to pick it."
_SCORES = {
    "states": ("states", ",.0f", "The number of states"),
    "parameters": ("parameters", ",.0f", "Free transition and emission parameters"),
    "log_likelihood": ("log-likelihood, nats a position", ".4f", "Over all paths. Higher is better."),
    "accuracy": ("accuracy, %", ".2f", "The share of known labels that are decoded right"),
    "impossible": ("impossible sequences", ",.0f", "Sequences that no path can emit"),
}


class _Smaller(NamedTuple):
    model: hs.HMM
    scores: Any


def _chosen(cut: str, model: hs.HMM) -> list[str]:
    """The model's states in a line of CSV, since a state's name may hold a comma."""
    names = next(csv.reader(cut.splitlines()), [])
    return [name for name in dict.fromkeys(names) if name in model.states]


def _is_enough(inputs: Inputs) -> bool:
    return len(_chosen(inputs.cut, inputs.model)) >= (2 if inputs.how == "merge" else 1)


def _made_smaller(inputs: Inputs) -> Iterator[_Smaller]:
    if _is_enough(inputs):
        model, records, names = inputs.model, inputs.held, _chosen(inputs.cut, inputs.model)
        smaller = hs.merge_states(model, names, records) if inputs.how == "merge" else hs.remove_states(model, names)
        yield _Smaller(smaller, hs.scores_beside(model, smaller, records))


def _saved_scores(smaller: _Smaller) -> Any:
    return smaller.scores.dropna(axis=1, how="all").rename(columns={key: own[0] for key, own in _SCORES.items()})


def _score_table(scores: Any) -> str:
    rows = [
        (term(title, tip), *(format(scores[key].iloc[at], sign + pattern) for at, sign in enumerate(("", "", "+"))))
        for key, (title, pattern, tip) in _SCORES.items()
        if scores[key].fillna(0).any()
    ]
    return table(["", *scores.index], rows)


class SmallerSection(StudySection):
    order = 10
    linked = ("cut", "how")

    cut = param.String("", doc="The states to remove or merge, as a line of CSV.")
    how = param.Selector(objects=list(_HOW.values()))
    smaller = param.Parameter(None)

    def build(self) -> Any:
        self.slot: Slot[_Smaller] = Slot(
            self, "smaller", _made_smaller, "model", "held", "source", "cut", "how", is_long=_is_enough
        )
        self.costs = self.chart("ablation")
        self.chips, self.scores = Prose(on_action=self.drop), Prose(on_action=lambda _: self.slot.cancel())
        self._states = controls.menu("Add a state", self.add, width=150)
        self._keep = controls.button(self.store, "Keep as current model", self.keep, align="start")
        self._cost_card = Card("What each state is worth", _COST_HINT, self.costs, table=self._saved_costs)
        self._cost_card.styles |= FIGURE_ROOM
        self._card = Card(
            "A smaller model",
            "",
            toolbar(self._states, controls.select("And then", self.param.how, _HOW, width=190)),
            self.chips,
            self.scores,
            self._keep,
            table=self.slot.csv("smaller-model-scores", _saved_scores),
        )
        self.follow(self._show_costs, "shown")
        self.follow(self._show, "smaller")
        return beside(self._cost_card, self._card, shares=(1.5, 1))

    def _saved_costs(self) -> Any:
        return self.shown and saved_atlas(self.shown).filter(regex="bypassed|counted on")

    def _set_chosen(self, names: list[str]) -> None:
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(names)
        self.cut = line.getvalue()

    def add(self, name: str) -> None:
        if name:
            self._set_chosen([*_chosen(self.cut, self.store.model), name])

    def drop(self, name: str) -> None:
        self._set_chosen([each for each in _chosen(self.cut, self.store.model) if each != name])

    def keep(self) -> None:
        if (smaller := self.smaller.value) is not None:
            self.store.use_model(smaller.model)
            self.cut = ""

    def _show_costs(self) -> None:
        self._cost_card.visible = self.shown is not None and self.shown.atlas.ablation is not None
        if self._cost_card.visible:
            chart = ablation_chart(self.shown, self.store.select_state)
            self.costs.show(chart)

    def _show(self) -> None:
        result = self.smaller
        model, chosen = result.inputs.model, _chosen(result.inputs.cut, result.inputs.model)
        others = {title: name for title, name in zip(model.titles, model.states, strict=True) if name not in chosen}
        controls.set_options(self._states, {"(choose)": ""} | others, "")
        self.chips.content = joined((action(name, f"{name} ✕", "chip") for name in chosen), " ")
        self._card.describe(hint=f"Scored on {in_hand(result.inputs)}, without further training.")
        self._keep.visible = result.value is not None and not result.is_pending
        if result.is_pending:
            self.scores.content = progress("Scoring")
        elif result.problem:
            self.scores.content = notice(result.problem)
        elif result.value is None:
            self.scores.content = html('<p class="muted">{}</p>', _PROMPTS[result.inputs.how])
        else:
            self.scores.content = _score_table(result.value.scores)
