"""Which states of a class serve which kind of loop."""

from typing import Any

import numpy as np
import param

import hmmscope as hs
from hmmscope.errors import InputError
from hmmscope.registry import SUBJECTS
from hmmscope_explorer.figures.base import on_tap
from hmmscope_explorer.figures.correspondence.chart import correspondence_chart, type_name
from hmmscope_explorer.figures.correspondence.table import LoopTable
from hmmscope_explorer.figures.model_text import chips
from hmmscope_explorer.figures.tables import saved as saved_tables
from hmmscope_explorer.shell.store_links import EXAMPLES
from hmmscope_explorer.shell.views import Page
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.layout import Card, beside, screen_height, stack, toolbar
from hmmscope_explorer.widgets.markup import facts, html, joined, term
from hmmscope_explorer.widgets.prose import Prose

_PLOT_HINT = "A state (circle) lies towards the loop types (diamonds) that use it more than the others do."
_INERTIA = term(
    "Inertia", "How far the table is from states and loop types being independent: chi-square over the total"
)


def _classes_with_choice(model: hs.HMM) -> list[str]:
    return [label for label, size in zip(model.classes, model.membership.sum(axis=1), strict=True) if size > 1]


class LoopsPage(Page):
    order = 30
    reads_data = True
    linked = ("loop", "counted")

    loop = param.String("", doc="The class that plays the loop; empty for the model's natural one.")
    counted = param.Selector(objects=["training", "examples", "yours"])
    result = param.Parameter(None)

    @classmethod
    def why_not(cls, model: hs.HMM) -> str | None:
        if SUBJECTS.ask("limits_lengths", model):
            return (
                "This model limits its segments' lengths, so no path follows real labels exactly, as this page needs."
            )
        if len(model.classes) < 2:
            return "A loop is a run of one class between other classes, and this model has only one class."
        if not _classes_with_choice(model):
            return "This page compares the states within a class, and this model has only one state in each."
        if len(model.classes) < 3:
            return "With two classes every loop lies between the same neighbours, so there is nothing to compare."
        return None

    def build(self) -> Any:
        store = self.store
        self.plot, self.table = self.chart("loops"), LoopTable()
        on_tap(
            self.table.figure,
            lambda _, y: (
                store.select_state(self.result.states[round(y)]) if 0 <= round(y) < len(self.result.states) else None
            ),
        )
        self._sources = controls.select("Count loops in", self.param.counted, width=290)
        self._classes = controls.select("Loop class", self.param.loop, {"coil": ""}, width=150)
        self.origin, self.axes = (
            Prose(styles={"flex": "1 1 300px", "width": "auto"}),
            Prose(on_action=store.select_state),
        )
        bar = toolbar(
            self._sources,
            controls.upload(store, "Upload", self._take, "Labelled sequences"),
            self._classes,
            self.origin,
        )
        plot = Card(
            "Correspondence plot",
            _PLOT_HINT,
            self.plot,
            table=lambda: self.result and saved_tables.loop_points(store.model, self.result),
        )
        table = Card(
            "Positions by state and loop type",
            "Red (+) is more than chance would give, and blue is fewer.",
            self.table.figure,
            table=lambda: self.result and saved_tables.loop_counts(store.model, self.result),
        )
        table.styles |= {"flex": "1 1 0"}
        axes = Card("What makes each axis", "", self.axes)
        axes.styles |= {"flex": "none"}
        self.follow(self._count, "model", "records", "loop", "counted")
        self.follow(self._show_state, "result", "state")
        return stack(bar, beside(plot, stack(table, axes), shares=(1.25, 1), height=screen_height(52, least=470)))

    def _take(self, content: bytes, name: str) -> None:
        self.store.take(content, name, lambda records: hs.loops(self.store.model, records, self._loop_class))
        self.counted = "yours"

    @property
    def _loop_class(self) -> str:
        model, choices = self.store.model, _classes_with_choice(self.store.model)
        return next(
            label for label in (self.loop, hs.interpretation.default_loop_class(model), choices[0]) if label in choices
        )

    def _count(self) -> None:
        store, model, label = self.store, self.store.model, self._loop_class
        sources = (
            {"the training set (from the card)": "training"} if hs.interpretation.has_stored_loops(model, label) else {}
        )
        sources |= {EXAMPLES: "examples"} | ({} if store.source == EXAMPLES else {store.source: "yours"})
        counted = self.counted if self.counted in sources.values() else next(iter(sources.values()))
        classes = {model.class_name(each): self.loop if each == label else each for each in _classes_with_choice(model)}
        controls.set_options(self._classes, classes, self.loop)
        # The option on show keeps the parameter's value, so that a fallback is not remembered as a choice.
        controls.set_options(
            self._sources,
            {name: self.counted if key == counted else key for name, key in sources.items()},
            self.counted,
        )
        records = {"training": None, "examples": hs.examples(model), "yours": store.records}[counted]
        source = {"training": None, "examples": EXAMPLES, "yours": store.source}[counted]
        try:
            result = hs.loops(model, records, label)
        except InputError as error:
            self.origin.content, result = html("<b>{}</b>", error), None
        self.plot.visible = self.table.figure.visible = result is not None
        self.axes.content = "" if result is None else self._describe_axes(result)
        if result is not None:
            where = (
                f"the training set ({model.card.trained_on}), as stored on the card"
                if records is None
                else f"{len(records):,} sequences of {source}"
            )
            self.origin.content = (
                f"{result.counts.sum():,} positions of {model.class_name(label)} between other segments, in {where}. "
                "States come from the best path that agrees with the true labels."
            )
            self.plot.show(correspondence_chart(model, result, source, store.select_state))
            self.table.show_loops(model, result)
        self.result = result

    def _describe_axes(self, result: hs.Loops) -> str:
        analysis = result.analysis
        if not len(result.inertia):
            return "There is only one type of loop here, or all types use the states alike, so there are no axes."
        rows = []
        for axis, share in enumerate(result.inertia[:2]):
            shares, places = analysis.row_contributions[:, axis], analysis.column_coordinates[:, axis]
            ends = (type_name(self.store.model, result.loop_types[at]) for at in (places.argmin(), places.argmax()))
            top = (
                html(
                    "{}&nbsp;{}",
                    chips(self.store.model, [result.states[at]]),
                    term(f"{shares[at]:.0%}", "This state's contribution to the axis"),
                )
                for at in np.argsort(-shares)[:4]
            )
            rows.append((f"Axis {axis + 1}, {share:.0%}", html("{} against {}<br>{}", *ends, joined(top, " &nbsp;"))))
        return facts([*rows, (_INERTIA, f"{analysis.total_inertia:.3f} in all")])

    def _show_state(self) -> None:
        if self.result is not None:
            state = self.store.state
            self.plot.ring(state)
            self.table.highlight(row=self.result.states.index(state) if state in self.result.states else None)
