"""One sequence's tracks beside the graph that explains them."""

from typing import Any

import param

import hmmscope as hs
from hmmscope.analysis import folding
from hmmscope.api.tracks import up_to_failure
from hmmscope.errors import InputError
from hmmscope.inference.exact import ImpossibleError
from hmmscope.protein.topology import Topology, is_topology_model
from hmmscope_explorer import sequence_text
from hmmscope_explorer.figures.graph import StateGraph
from hmmscope_explorer.figures.graph_data import MOST_NODES
from hmmscope_explorer.figures.playback import Playback
from hmmscope_explorer.figures.tracks import TrackView
from hmmscope_explorer.markup import action, html, joined
from hmmscope_explorer.shell import limits
from hmmscope_explorer.shell.views import Page
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.layout import Card, beside, screen_height, stack, toolbar
from hmmscope_explorer.widgets.prose import Prose
from hmmscope_explorer.widgets.sequences import SequencePicker

_SAMPLED_PATHS = 7
_LIKELIEST = 14  # States of a large model that are drawn: those that matter here and at the next position.
_TRACK_HINT = "► marks the answer. Click a position."
_GRAPH_HINT = "A halo's area is the probability of that state here."
_BUTTONS = {"back": "◀ Back", "play": "Play", "next": "Next ▶", "in": "Zoom in", "out": "Zoom out", "all": "Show all"}


class DecodePage(Page):
    order = 20
    linked = ("pins", "paths")

    pins = param.String("")
    paths = param.Boolean(False)
    pin_label = param.String("", doc="The class that a dragged stretch is pinned to, or empty to drag the view.")
    playing = param.Boolean(False)
    tracks = param.Parameter(None)

    def build(self) -> Any:
        store = self.store
        self.picker, self.view, self.graph = (
            SequencePicker(store),
            TrackView(),
            StateGraph(aspect=1.0, is_annotated=False),
        )
        self._playback = Playback(self.view, self.graph, self._stopped_at)
        self._record: hs.Record | None = None
        self.view.on_pick(self._pick)
        self.view.on_stretch(self._pin)
        self.graph.on_pick(store.select_state)
        self.summary, self.readout = (
            Prose(on_action=store.select_state),
            Prose(on_action=store.select_state, styles={"min-height": "52px"}),
        )
        self._zoom, self._steps = Prose(_buttons("in", "out", "all"), self._act), Prose(on_action=self._act)
        self._pin_labels = controls.select("Drag to", self.param.pin_label, {"move the view": ""}, width=160)
        self._pins = controls.text("Pins", self.param.pins, width=120)
        self._jumps = Prose(styles={"flex": "1 1 280px", "width": "auto", "padding-top": "6px"}, align="center")
        bar = toolbar(
            *self.picker.controls,
            self._pin_labels,
            self._pins,
            controls.checkbox("Sampled paths", self.param.paths),
            self._jumps,
        )
        self._track_card = Card(
            "Tracks", _TRACK_HINT, self.summary, self.view.figure, self.view.overview, self._zoom, table=self._table
        )
        self._graph_card = Card("Position", _GRAPH_HINT, self.graph.figure, self.readout, self._steps)
        self.follow(self.picker.show, "records", "index")
        self.follow(self._show_model, "model")
        self.follow(self._decode, "model", "records", "index", "pins", "paths", "seed")
        self.follow(self._show_position, "tracks", "position", "state", "playing")
        self.follow(lambda: self.view.marking(bool(self.pin_label)), "pin_label")
        self.follow_theme(self.view.figure, self.graph.figure)
        return stack(
            bar,
            self.picker.paste_box,
            beside(self._track_card, self._graph_card, shares=(1.75, 1), height=screen_height(52, least=470)),
        )

    def _show_model(self) -> None:
        model = self.store.model
        options = {"move the view": ""} | {
            f"pin as {model.class_name(label)} ({label})": label for label in model.classes[:60]
        }
        controls.set_options(self._pin_labels, options, "")
        self._pins.placeholder = f"3-8={model.classes[0]}"

    def _decode(self) -> None:
        store, record = self.store, self.store.record
        is_same = self.tracks is not None and record is self._record and self.tracks.model.states == store.model.states
        if self._record is not None and not is_same and self.pins != store.query.get("pins"):
            self.pins = ""
        self._record, self.playing = record, False
        tracks, text = (
            self._tracks_of(record) if record else (None, "This model has no examples. Paste or upload sequences.")
        )
        self.summary.content = text
        self.view.figure.visible = self.view.overview.visible = tracks is not None
        self._track_card.describe(_title(record, tracks))
        count = len(store.records)
        self._jumps.content = html(
            '<div class="buttons right">{}{}</div>',
            action("#answer", "Segments ↓", "button"),
            action("#all", f"Save, or list all {count:,} ↓" if count > 1 else "Save ↓", "button"),
        )
        if tracks is not None:
            self.view.show(tracks, keep_view=is_same and len(tracks.path) == len(self.tracks.path))
        self.tracks = tracks

    def _tracks_of(self, record: hs.Record) -> tuple[hs.Tracks | None, str]:
        model = self.store.model
        longest = limits.LARGEST_LATTICE // len(model.states)
        if len(record.sequence) > longest:
            return (
                None,
                f"With {len(model.states):,} states the browser shows up to {longest:,} symbols. "
                "Use the command line for this one.",
            )
        options = {"paths": _SAMPLED_PATHS * self.paths, "seed": self.store.seed}
        pin_problem = ""
        if self.pins:
            try:
                tracks = hs.tracks(model, record, pins=self.pins, **options)
                return tracks, sequence_text.describe_tracks(tracks)
            except InputError as error:
                pin_problem = html("<p><b>The pins are not applied.</b> {}</p>", error)
        try:
            tracks = hs.tracks(model, record, **options)
        except ImpossibleError as error:
            before = up_to_failure(model, record, error)
            return before, sequence_text.describe_failure(model, record, error, before)
        except InputError as error:
            return None, str(error)
        return tracks, joined([pin_problem, sequence_text.describe_tracks(tracks)])

    @property
    def _position(self) -> int:
        """The picked position or, until there is one, a worked example."""
        length = len(self.tracks.path)
        return min(self.store.position, length) or min(20, (length + 1) // 2)

    def _show_position(self) -> None:
        model, selected = self.store.model, self.store.state_index
        self._steps.content = _buttons("back", "play", "next", play="Pause" if self.playing else "Play")
        if self.tracks is None:
            self.graph.show(model, selected, colouring="class")
            self.graph.light(None)
            self._graph_card.describe("State graph", "")
            self.readout.content = ""
            return
        index = self._position - 1
        is_large = len(model.derived(folding.chains)) > MOST_NODES
        has_chains = len(model.derived(folding.chains)) < len(model.states)  # Too many nodes to read in this card.
        if (is_large and self.playing) or (has_chains and selected is None):
            self.graph.show(model, None, "classes", "class")
        elif is_large:
            likeliest = self.tracks.state_posteriors[index : index + 2].max(axis=0).argsort()[-_LIKELIEST:].tolist()
            self.graph.show(
                model, selected, colouring="class", only=[*{*likeliest, likeliest[0] if selected is None else selected}]
            )
        else:
            self.graph.show(model, selected, colouring="class")
        self.graph.light(self.tracks.state_posteriors[index])
        self.view.point_at(index + 1)
        self.view.select(selected)
        assert self.view.data is not None
        symbol = self.view.data.symbols[index]
        title = f"Position {self.view.data.numbers[index]} {symbol and f'({symbol})'}"
        self._graph_card.describe(
            *(("Playing", "The ring follows the path. " + _GRAPH_HINT) if self.playing else (title, _GRAPH_HINT))
        )
        self.readout.content = "" if self.playing else sequence_text.describe_position(self.tracks, index)
        self._playback.play(
            index + 1 if index + 1 < len(self.tracks.path) else 1
        ) if self.playing else self._playback.stop()

    def _pick(self, position: int, state: str | None) -> None:
        self.playing = False
        self.store.param.update(position=position, state=state or self.store.state)

    def _stopped_at(self, position: int) -> None:
        self.playing = False
        self.graph.forget_selection()
        self.store.position = position
        self.view.refresh()

    def _pin(self, first: int, last: int) -> None:
        if self.pin_label and self.view.data is not None:
            numbers = self.view.data.numbers
            self.pins = ", ".join(
                filter(None, [self.pins, f"{numbers[first - 1]}-{numbers[last - 1]}={self.pin_label}"])
            )

    def _act(self, name: str) -> None:
        if self.tracks is None:
            return
        if name == "play":
            self.playing = not self.playing
        elif name in ("back", "next"):
            self._pick(min(max(self._position + (1 if name == "next" else -1), 1), len(self.tracks.path)), None)
        else:
            self.view.zoom({"in": 0.4, "out": 2.5}.get(name, float("inf")))

    def _table(self) -> Any:
        return self.tracks and self.tracks.table()

    def hide(self) -> None:
        super().hide()
        self.playing = False
        self._playback.stop()


def _title(record: hs.Record | None, tracks: hs.Tracks | None) -> str:
    if record is None or tracks is None:
        return record.id[:40] if record else "Tracks"
    found = f": {Topology.of(tracks.main.labels).in_words}" if is_topology_model(tracks.model) else ""
    return f"{record.id[:40]}, {len(tracks.path):,} {tracks.model.unit}s{found}"


def _buttons(*names: str, **renamed: str) -> str:
    return html(
        '<div class="buttons">{}</div>', joined(action(name, (_BUTTONS | renamed)[name], "button") for name in names)
    )


PAGE = DecodePage
