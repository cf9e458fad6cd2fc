"""The sequence on show as a snake plot, beside its segments."""

from typing import Any

import param

import hmmscope as hs
from hmmscope.api.topology import is_topology_model, segment_table
from hmmscope_explorer import limits
from hmmscope_explorer.figures.palette import class_colours
from hmmscope_explorer.figures.snake import SnakePlot
from hmmscope_explorer.store import is_usable
from hmmscope_explorer.views import Section
from hmmscope_explorer.widgets.layout import Card, beside, screen_height
from hmmscope_explorer.widgets.prose import Prose, action, html, swatch, table, term

_HINT = "A bead for each residue, paler where the model is less sure. Pins are not applied. Click a bead to pick it."
_RELIABILITY = "The mean posterior probability of the segment's label over its residues, from 0 to 1"
_MOST_ROWS = 500


class Topology(Section):
    page = "decode"
    order = 1

    decoding = param.Parameter(None)

    @classmethod
    def applies(cls, model: hs.HMM) -> bool:
        return is_topology_model(model)

    def build(self) -> Any:
        store = self.store
        self.plot = SnakePlot()
        self.plot.on_pick(lambda index: store.param.update(position=index + 1))
        self.segments = Prose(on_action=self._pick, scrolls=True)
        self._card = Card("Topology", _HINT, self.plot.figure)
        listing = Card(
            "Segments",
            "Click a range to pick its middle.",
            self.segments,
            table=lambda: self.decoding and segment_table(self.decoding),
        )
        self.follow(self._decode, "model", "records", "index")
        self.follow(lambda: self.plot.point_at(store.position - 1), "decoding", "position")
        self.follow_theme(self.plot.figure)
        return beside(self._card, listing, shares=(2.6, 1), height=screen_height(0, 0.7, 520))

    def _pick(self, position: str) -> None:
        if position.isdecimal() and len(position) < 10:
            self.store.position = int(position)

    def _decode(self) -> None:
        model, record = self.store.model, self.store.record
        self.decoding = None
        if record and len(record.sequence) * len(model.states) <= limits.LARGEST_LATTICE and is_usable(model, record):
            # Only a path can be drawn: the posterior decoder may cross the membrane without a helix.
            decoder = "posterior-viterbi" if model.decoder == "posterior" else model.decoder
            (self.decoding,) = hs.decode(model, [record], decoder, with_posteriors=True)
        self.plot.figure.visible = self.decoding is not None
        if self.decoding is None:
            self._card.describe("Topology")
            self.segments.content = "This sequence cannot be decoded here."
        else:
            self.plot.show(self.decoding)
            self._list(self.decoding)

    def _list(self, decoding: hs.Decoding) -> None:
        colours = dict(zip(decoding.model.classes, class_colours(decoding.model), strict=True))
        rows, count = [], 0
        for label, name, start, end, _, reliability in segment_table(decoding).itertuples(index=False):
            count += label == "M"
            title = swatch(colours[label], f"helix {count}" if label == "M" else name)
            rows.append((title, action(str((start + end) // 2), f"{start}–{end}"), f"{reliability:.2f}"))
        rest = f"The CSV has all {len(rows):,}." if len(rows) > _MOST_ROWS else ""
        listed = table(("segment", "residues", term("reliability", _RELIABILITY)), rows[:_MOST_ROWS])
        self.segments.content = html("{}{}", listed, rest)
        found = {0: "no membrane helix", 1: "1 membrane helix"}.get(count, f"{count} membrane helices")
        start = {"i": "N-terminus inside", "o": "N-terminus outside", "S": "signal peptide"}.get(decoding.labels[0])
        self._card.describe(
            f"{decoding.id[:40]}: {found}" + (f", {start}" if start and (count or "S" in decoding.labels) else "")
        )


SECTION = Topology
