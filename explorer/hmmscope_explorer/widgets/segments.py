"""The runs of one label in the sequence on show."""

from contextlib import suppress

import hmmscope as hs
from hmmscope.analysis.regions import regions
from hmmscope.protein.topology import HELIX, is_topology_model
from hmmscope_explorer.figures.palette import class_colours
from hmmscope_explorer.markup import action, html, swatch, table, term
from hmmscope_explorer.shell import limits
from hmmscope_explorer.shell.store import Store
from hmmscope_explorer.widgets.layout import Card
from hmmscope_explorer.widgets.prose import Prose

_RELIABILITY = "The mean posterior probability of the segment's label over its length, from 0 to 1"
_MOST_ROWS = 500


class SegmentList:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._decoding: hs.Decoding | None = None
        self.listing = Prose(on_action=self._pick, scrolls=True)
        hint = "Click a range to pick its middle."
        self.card = Card(
            "Segments", hint, self.listing, table=lambda: self._decoding and hs.segment_table(self._decoding)
        )

    def _pick(self, position: str) -> None:
        if position.isdecimal() and len(position) < 10:
            self._store.position = int(position)

    def decode(self, decoder: str) -> hs.Decoding | None:
        """Decode the sequence on show and list it, unless the tracks above have said why that cannot be done."""
        model, record, self._decoding = self._store.model, self._store.record, None
        if record and len(record.sequence) * len(model.states) <= limits.LARGEST_LATTICE:
            with suppress(hs.InputError):
                [self._decoding] = hs.decode(model, [record], decoder, with_posteriors=True)
        self.listing.content = self._listed(self._decoding) if self._decoding else "This sequence cannot be decoded."
        return self._decoding

    def _listed(self, decoding: hs.Decoding) -> str:
        model, found, rows, helices = decoding.model, regions(decoding), [], 0
        colours = dict(zip(model.classes, class_colours(model), strict=True))
        for label, start, end, reliability in found[:_MOST_ROWS]:
            is_helix = label == HELIX and is_topology_model(model)
            helices += is_helix
            title = swatch(colours[label], f"helix {helices}" if is_helix else model.class_name(label))
            middle = (start + end) // 2
            position = middle if decoding.places is None else int(decoding.places.searchsorted(middle - 1)) + 1
            first, last = (decoding.numbering[at - 1] if decoding.numbering else at for at in (start, end))
            rows.append((title, action(str(position), f"{first}–{last}"), f"{reliability:.2f}"))
        rest = f"The CSV has all {len(found):,}." if len(found) > _MOST_ROWS else ""
        return html("{}{}", table(("segment", "range", term("reliability", _RELIABILITY)), rows), rest)
