"""The cross-validated comparison on the card of a model with memory."""

from typing import Any

import param

import hmmscope as hs
from hmmscope_explorer.protein.context.charts import gains_chart
from hmmscope_explorer.shell.views import Section
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.layout import Card, beside, toolbar
from hmmscope_explorer.widgets.markup import action, html, table, term
from hmmscope_explorer.widgets.prose import Prose

_COLUMNS = {
    "Q3": ("Q3", "{:.1f}", "The percentage of residues labelled right"),
    "gain": ("gain", "{:+.1f}", "Points of Q3 over the three-state HMM"),
    "QH": ("helix", "{:.1f}", "The percentage of helix residues that are found"),
    "QE": ("strand", "{:.1f}", "The percentage of strand residues that are found"),
    "QC": ("coil", "{:.1f}", "The percentage of coil residues that are found"),
    "folds won": ("wins", "{:.0f}", "Folds in which the model beats the three-state HMM"),
    "p": ("p", "{:.3f}", "Sign test: the chance of so many wins if the model were no better"),
}
_SAVED_TITLES = {
    "Q3": "Q3, %",
    "SD": "SD of Q3 over folds",
    "gain": "points of Q3 over HMM",
    "QH": "helix found, %",
    "QE": "strand found, %",
    "QC": "coil found, %",
    "p": "p of the sign test",
}
_FOOTNOTE = "* Reads accessibility from the structure: not a prediction from sequence."


class ContextGains(Section):
    page = "evaluate"
    order = 40
    linked = ("gains", "gains_decoder")

    gains = param.String("", doc="The row of the comparison that is charted, or empty for the current model's.")
    gains_decoder = param.Selector(default="posterior", objects=list(hs.protein.DECODERS))

    @classmethod
    def applies(cls, model: hs.HMM) -> bool:
        return model.derived(hs.stored_context_comparison) is not None

    def build(self) -> Any:
        self.bars = self.chart("gains")
        self.scores = Prose(on_action=lambda name: self.param.update(gains=name))
        decoder = controls.select("Decoder", self.param.gains_decoder, {"posterior": "posterior", "Viterbi": "viterbi"})
        self._score_card = Card(
            "What do memory and accessibility add?",
            "",
            toolbar(decoder, Prose(_FOOTNOTE, styles={"flex": "1 1 0"}, align="center")),
            self.scores,
            table=lambda: self._comparison.scores(self.gains_decoder).rename(columns=_SAVED_TITLES),
        )
        self._chart_card = Card(
            "",
            "How much more often each amino acid is labelled right than by the three-state HMM.",
            self.bars,
            table=lambda: self._comparison.residue_gains(self.gains_decoder).add_prefix("points of Q3 gained by "),
        )
        self.follow(self._show, "model", "gains", "gains_decoder")
        return beside(self._score_card, self._chart_card, height="420px")

    @property
    def _comparison(self) -> Any:
        return self.store.model.derived(hs.stored_context_comparison)

    def _show(self) -> None:
        comparison = self._comparison
        baseline, *others = comparison.models
        own = (name for name in others if name.removesuffix(hs.protein.STRUCTURAL).lower() == self.store.model.name)
        charted = self.gains if self.gains in others else next(own, others[0])
        rows = [
            [
                html("<b>{}</b>", name) if name == charted else name if name == baseline else action(name, name),
                *(
                    "" if name == baseline and column in ("gain", "folds won", "p") else pattern.format(row[column])
                    for column, (_, pattern, _) in _COLUMNS.items()
                ),
            ]
            for name, row in comparison.scores(self.gains_decoder).iterrows()
        ]
        self.scores.content = table(["model", *(term(title, tip) for title, _, tip in _COLUMNS.values())], rows)
        self._score_card.describe(
            hint=f"{comparison.folds}-fold cross-validation on the model's training chains. Click a model to chart it."
        )
        self._chart_card.describe(f"Gain for each amino acid: {charted}")
        gains = {decoder: comparison.residue_gains(decoder)[charted] for decoder in hs.protein.DECODERS}
        self.bars.show(gains_chart(gains, charted))
