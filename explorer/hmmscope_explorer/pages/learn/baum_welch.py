"""Baum-Welch, one step at a time."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import param

import hmmscope as hs
from hmmscope_explorer.pages.learn.climb import RUN_NAMES, Climb
from hmmscope_explorer.pages.learn.stepper import Stepper
from hmmscope_explorer.pages.learn.tool import Tool
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.layout import Card, beside, screen_height, toolbar
from hmmscope_explorer.widgets.markup import html, joined, table, term
from hmmscope_explorer.widgets.prose import Prose

_STAGES = ("1. Current guess", "2. Expected counts", "3. New guess")


class BaumWelchTool(Tool):
    title = "Baum-Welch"
    linked = ("start", "step")

    start = param.Selector(objects=list(RUN_NAMES))
    step = param.Integer(2, bounds=(1, None))
    result = param.Parameter(None)

    def build(self) -> Any:
        store = self.store
        self.climb, self.tables, self.outcome = Climb(), Prose(scrolls=True, css_classes=["projected"]), Prose()
        self.stepper = Stepper(store, lambda step: self.param.update(step=step), 0.35)
        self._card = Card("The likelihood rises", "", self.climb.figure, self.outcome, self.stepper.layout)
        bar = toolbar(
            controls.select("Show start", self.param.start, width=110), controls.number("Seed", store.param.seed)
        )
        hint = "Count how often the guess expects each event, then divide each count by its state's total."
        self._step_card = Card("One step", hint, self.tables, bar)
        self.follow(self._run, "model", "seed")
        self.follow(self._show, "result", "start", "step")
        self.follow_theme(self.climb.figure)
        return beside(self._card, self._step_card, shares=(1, 1.25), height=screen_height(52, least=470))

    def _run(self) -> None:
        model, seed = self.small_model, self.store.seed
        self.stepper.pause()
        # A whole class opens the default seed at once, so that run is kept with the model.
        result: hs.teaching.TwoStarts = hs.two_starts(model, seed) if seed else model.derived(hs.two_starts)
        self.climb.show(result)
        self._card.describe(
            hint=f"Both runs see the same {hs.teaching.SYMBOLS} symbols drawn from {model.name}, and never its states."
            + self.stand_in_note
        )
        first, second = (run.log_likelihoods[-1] for run in result.runs)
        verdict = (
            "different optima: each step only climbs, so where you start matters"
            if result.differ
            else "no clearly different optima. Try another seed"
        )
        self.outcome.content = f"Start A ends at {first:.1f} and start B at {second:.1f}: {verdict}."
        self.result = result

    def _show(self) -> None:
        if self.result is None:
            return
        last = max(len(run.counts) for run in self.result.runs)
        step, run = min(self.step, last), self.result.runs[RUN_NAMES.index(self.start)]
        self.stepper.show(step, last)
        self.climb.reach(step)
        at = min(step, len(run.counts)) - 1
        now, counts, new = run.models[at], run.counts[at], run.models[at + 1]
        self._step_card.describe(f"Step {at + 1} from start {self.start}: log-likelihood {counts.log_likelihood:.2f}")
        emissions = (now.emissions.display().values, counts.emissions, new.emissions.display().values)
        transitions = (now.transitions, counts.transitions, new.transitions)
        self.tables.content = joined(
            [
                _stages(now.states, [f"to {name}" for name in now.states], transitions, "first"),
                _stages(now.states, [f"emits {each}" for each in now.emissions.display().columns], emissions, "again"),
            ]
        )

    def hide(self) -> None:
        super().hide()
        self.stepper.pause()


def _stages(states: Sequence[str], events: Sequence[str], values: Sequence[np.ndarray], heading_class: str) -> str:
    """The guess, the counts and the update side by side, with a column for each state."""
    now, counts, new = (part.T for part in values)
    totals = counts.sum(axis=0)

    def divided(value: float, count: float, total: float) -> str:
        return term(f"{value:.3f}", f"{count:.2f} ÷ {total:.2f}")

    cells: tuple[list[list[Any]], ...] = (
        [[f"{value:.3f}" for value in row] for row in now],
        [*([f"{value:.1f}" for value in row] for row in counts), [html("<b>{:.1f}</b>", total) for total in totals]],
        [list(map(divided, row, own, totals)) for row, own in zip(new, counts, strict=True)],
    )
    names = [*events, "total"]
    tables = (
        table(["from", *states], ([name, *row] for name, row in zip(names, rows, strict=False))) for rows in cells
    )
    stage = partial(html, '<div><h3 class="{}">{}</h3>{}</div>', heading_class)
    return html('<div class="columns">{}</div>', joined(map(stage, _STAGES, tables)))
