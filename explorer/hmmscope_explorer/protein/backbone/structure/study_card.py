"""The measurements on an alphabet's card: its size, its stability, and how well it rebuilds structures."""

from typing import Any

import hmmscope as hs
from hmmscope_explorer.protein.backbone import charts
from hmmscope_explorer.protein.backbone.structure.data import USUAL_ALPHABET, alphabet_for
from hmmscope_explorer.shell.views import Section
from hmmscope_explorer.widgets.layout import Card, beside, screen_height

_TWO_SETS_TITLES = {
    "overlap": "overlap with its partner, 0 to 1",
    "shift": "distance between the means (Å)",
    "share": "share of fragments",
    "partner's share": "partner's share of fragments",
}


class AlphabetStudy(Section):
    page = "structure"
    order = 30

    @classmethod
    def applies(cls, model: hs.HMM) -> bool:
        alphabet = alphabet_for(model)
        return alphabet is hs.load(USUAL_ALPHABET) and alphabet.card.table(hs.protein.TWO_SETS) is not None

    def build(self) -> Any:
        import pandas as pd

        model = hs.load(USUAL_ALPHABET)
        frames: dict[str, Any] = {table.name: hs.card_frame(model, table.name) for table in model.card.tables}
        curves = {
            name.removeprefix(hs.protein.BIC_PREFIX): frame
            for name, frame in frames.items()
            if name.startswith(hs.protein.BIC_PREFIX)
        }
        bic, two_sets, rebuilding = map(self.chart, ("bic study", "two sets", "rebuilding curve"))
        bic.show(charts.bic_chart(model, curves))
        two_sets.show(charts.two_sets_chart(model, frames[hs.protein.TWO_SETS]))
        rebuilding.show(charts.rebuilding_chart(model, frames[hs.protein.REBUILDING]))
        sizes = Card(
            "How many letters?",
            "Two disjoint sets of 57,000 fragments, solid and dashed. Stars mark the best size tried.",
            bic,
            table=lambda: pd.concat(curves, names=["model", "letters"]).add_prefix("BIC on ").reset_index(),
        )
        stability = Card(
            "Do the two sets agree?",
            "27 letters learned from each set, paired one to one. Equal densities have an overlap of 1.",
            two_sets,
            table=lambda: frames[hs.protein.TWO_SETS].rename_axis("letter").rename(columns=_TWO_SETS_TITLES),
        )
        accuracy = Card(
            "How close is a rebuilt chain?",
            "200 chains that the alphabet never saw. With one prototype, the letters alone give the shape.",
            rebuilding,
            table=lambda: frames[hs.protein.REBUILDING].rename_axis("prototypes").add_suffix(" RMSD (Å)"),
        )
        return beside(sizes, stability, accuracy, shares=(1.25, 1.05, 0.9), height=screen_height(0, 0.6, 430))
