"""The sequence on show as a snake plot, beside its segments."""

from typing import Any

import hmmscope as hs
from hmmscope_explorer.pages.decode.answer_card import Answer
from hmmscope_explorer.pages.decode.pins import AnswerSection, pinned_words
from hmmscope_explorer.pages.decode.segments import SegmentList
from hmmscope_explorer.protein.membrane.snake import SnakePlot
from hmmscope_explorer.widgets.layout import Card, beside, screen_height

_HINT = (
    "A bead for each residue, paler where the model is less sure. Click one to pick it. "
    "The model knows only helices: it misses beta barrels, such as porins."
)


class Topology(AnswerSection):
    replaces = Answer

    @classmethod
    def applies(cls, model: hs.HMM) -> bool:
        return hs.protein.is_topology_model(model)

    @staticmethod
    def decoder(model: hs.HMM) -> str:
        """Only a path can be drawn: the posterior decoder may cross the membrane without a helix."""
        return "viterbi" if model.decoder == "viterbi" else "posterior-viterbi"

    def build(self) -> Any:
        store = self.store
        self.plot = SnakePlot()
        self.plot.on_pick(lambda index: store.param.update(position=index + 1))
        self.segments = SegmentList(store, self.follow_decoding(), "answer")
        self._card = Card("Topology", _HINT, self.plot.figure, anchor="answer")
        self.follow(self._show, "decoding")
        self.follow(self.segments.show, "decoding", "position")
        self.follow(lambda: self.plot.point_at(store.position - 1), "decoding", "position")
        self.follow_theme(self.plot.figure)
        return beside(self._card, self.segments.card, shares=(2.6, 1), height=screen_height(0, 0.7, 520))

    def _show(self) -> None:
        decoding = self.decoding.value
        self.plot.figure.visible = decoding is not None
        self._card.describe(
            f"{decoding.id[:40]}: {hs.protein.Topology.of(decoding.labels).in_words}" if decoding else "Topology",
            _HINT + pinned_words(self.decoding.inputs.pins),
        )
        if decoding is not None:
            self.plot.show(decoding)
