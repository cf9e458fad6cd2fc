"""Sequences drawn from the model, set beside real ones."""

from typing import Any

import numpy as np
import param

import hmmscope as hs
from hmmscope.analysis.segments import LENGTH_BINS
from hmmscope.api.cards import Composition
from hmmscope.api.encoding import is_usable
from hmmscope.errors import InputError
from hmmscope.numeric import spelt
from hmmscope_explorer.cli.options import assignments
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.comparison_bars import ComparisonBars, shares
from hmmscope_explorer.markup import action, html, joined, legend, term
from hmmscope_explorer.sequence_text import class_swatch, coloured
from hmmscope_explorer.shell import limits
from hmmscope_explorer.shell.views import Page
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.layout import Card, beside, screen_height, stack, toolbar
from hmmscope_explorer.widgets.prose import Prose

_LISTED, _LISTED_SYMBOLS, _MOST_BARS, _MOST_CLASSES_LISTED = 25, 400, 40, 8
_MOST_IN_LAST_BAR = 0.25


class SamplePage(Page):
    order = 40
    linked = ("number", "length", "content", "segments")

    number = param.Integer(200, bounds=(1, 100_000))
    length = param.Integer(200, bounds=(1, 1_000_000))
    content = param.String("", doc="Target shares, as in H=0.6,E=0.1.")
    segments = param.String("", doc="The class whose segment lengths are shown; empty for the first that fits.")
    samples = param.Parameter(())

    def build(self) -> Any:
        store = self.store
        self._found: Composition | None = None
        self.symbols = ComparisonBars("composition", "", "share")
        self.lengths = ComparisonBars("lengths", "length", "share of segments", categories=False)
        self._content = controls.text("Target content", self.param.content, width=190)
        self._classes = controls.select("Segments of", self.param.segments, {"": ""}, width=130)
        bar = toolbar(
            controls.number("Sequences", self.param.number, step=100),
            controls.number("Length", self.param.length, step=50),
            controls.number("Seed", store.param.seed, width=100),
            self._content,
            self._classes,
            controls.download(
                store, "Save FASTA", "{model}-samples.fasta", lambda: hs.format_records(self.samples, "fasta")
            ),
            controls.download(
                store, "Save three-line", "{model}-samples.3line", lambda: hs.format_records(self.samples)
            ),
        )
        self.shares, self.listing = Prose(), Prose(on_action=self.send_to_decode, scrolls=True)
        listing = Card(
            "Samples",
            "The model walks from state to state and emits as it goes. Under each run is its hidden class.",
            self.shares,
            self.listing,
        )
        self._symbol_card = Card("Composition", "", self.symbols.figure, table=lambda: self._table(self.symbols))
        self._length_card = Card("Segment lengths", "", self.lengths.figure, table=lambda: self._table(self.lengths))
        for card in (self._symbol_card, self._length_card):
            card.styles |= {"flex": "1 1 0"}
        self._model: hs.HMM | None = None
        self.follow(self._draw, "model", "number", "length", "content", "seed")
        self.follow(self._show_lengths, "samples", "segments")
        self.follow_theme(self.symbols.figure, self.lengths.figure)
        return stack(
            bar, beside(listing, stack(self._symbol_card, self._length_card), height=screen_height(52, least=470))
        )

    def _table(self, bars: ComparisonBars) -> Any:
        return bars.source.to_df()[["name", "sampled", "real"]]

    def send_to_decode(self, index: str) -> None:
        with self.store.reporting():
            if index.isdecimal() and int(index) < len(self.samples):
                if not is_usable(self.store.model, self.samples[int(index)]):
                    raise InputError("This model cannot decode its own samples, which lack what it reads from a file.")
                self.store.use_records(self.samples, "the samples", int(index))
                self.store.page = "decode"

    def _draw(self) -> None:
        model = self.store.model
        if self._model is not None and self._model.classes != model.classes:
            self.param.update(content="", segments="")
            self._found, self.samples, self.listing.content = None, (), ""
        self._model = model
        self._content.placeholder = "H=0.6,E=0.1" if {"H", "E"} <= set(model.classes) else f"{model.classes[0]}=0.6"
        if (
            self.number * self.length > limits.MOST_SAMPLED
            or self.length * len(model.states) > limits.LARGEST_LATTICE // 10
        ):
            raise InputError(
                f"That is more than the browser draws: {limits.MOST_SAMPLED:,} symbols, or fewer for a large model. "
                "Use the command line."
            )
        target = (
            assignments(self.content, float, "The target content", self._content.placeholder)
            if self.content.strip()
            else None
        )
        samples = tuple(hs.sample(model, self.number, self.length, self.store.seed, target))
        self._found = found = hs.composition(model, samples)
        self.listing.content = joined(self._describe(index, record) for index, record in enumerate(samples[:_LISTED]))
        self.shares.content = self._describe_content(found, target or {})
        self._show_symbols(found)
        self.samples = samples
        if self.store.message[0] == "error":
            self.store.tell("")

    def _describe_content(self, found: Composition, target: dict[str, float]) -> str:
        model, parts = self.store.model, []
        for at in np.sort(np.argsort(-found.content)[:_MOST_CLASSES_LISTED]):
            label = model.classes[at]
            aim = f" (target {target[label]:.0%})" if label in target else ""
            share = term(f"{found.content[at]:.1%}", "The share of all sampled positions")
            parts.append(
                html(
                    "{} {}{}",
                    class_swatch(model, at),
                    share,
                    aim,
                )
            )
        return legend(parts)

    def _describe(self, index: int, record: hs.Record) -> str:
        symbols = coloured(
            self.store.model,
            record.sequence or " ".join(spelt(record.tracks["values"][: _LISTED_SYMBOLS + 1], 3)),
            record.labels or "",
            _LISTED_SYMBOLS,
        )
        return html("<p><b>{}</b> &nbsp;{}<br>{}</p>", record.id, action(str(index), "Decode this"), symbols)

    def _show_symbols(self, found: Composition) -> None:
        model = self.store.model
        if len(found.symbols):
            names, sampled = model.emissions.display().columns, found.symbols
            real = shares(model.card.background) if len(model.card.background) == len(sampled) else None
        else:
            names, sampled, real = model.classes, found.content, None
        shown = np.sort(np.argsort(-sampled, kind="stable")[:_MOST_BARS])
        self.symbols.show(
            [names[at] for at in shown], sampled[shown], None if real is None else real[shown], palette.SKY
        )
        self._symbol_card.describe(
            hint="Bars are the samples"
            + (
                ". The card holds no real data to compare."
                if real is None
                else ", and dots the real training sequences."
            )
        )

    def _show_lengths(self) -> None:
        model = self.store.model
        if self._found is None:
            return
        too_long = [shares(counts)[-1] > _MOST_IN_LAST_BAR for counts in self._found.segment_lengths]
        at = model.classes.index(self.segments) if self.segments in model.classes else int(np.argmin(too_long))
        label = model.classes[at]
        options = {model.class_name(each): self.segments if each == label else each for each in model.classes}
        controls.set_options(self._classes, options, self.segments)
        stored = (
            each.counts
            for each in model.card.segment_lengths
            if each.label == label and len(each.counts) == LENGTH_BINS
        )
        counts, real, width = self._found.segment_lengths[at], next(map(shares, stored), None), 1
        if too_long[at]:  # The card's lengths cannot be put in wider bins.
            real, width = None, -(-self.length // LENGTH_BINS)
            counts = hs.composition(model, self.samples, bin_width=width).segment_lengths[at]
        firsts = range(1, LENGTH_BINS * width + 1, width)
        names = [f"{first} to {first + width - 1}" if width > 1 else str(first) for first in firsts]
        names[-1] = f"{firsts[-1]} or more"
        self.lengths.show(names, shares(counts), real, palette.class_colours(model)[at], width)
        self._length_card.describe(
            f"Lengths of {model.class_name(label)} segments",
            f"{width:,} lengths a bar. Samples' ends cut some short."
            if width > 1
            else f"The last bar holds {LENGTH_BINS} and longer.",
        )


PAGE = SamplePage
