"""What a substitution changes in the sequence on show."""

from collections.abc import Iterator
from typing import Any

import param

import hmmscope as hs
from hmmscope import late_pandas as pd
from hmmscope.errors import InputError, counted
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.mutations import MutantTracks, ScanHeatmap
from hmmscope_explorer.figures.tracks.data import MOST_CLASS_LINES
from hmmscope_explorer.shell.attached import Attached, sequence_key
from hmmscope_explorer.shell.results import Inputs, Slot
from hmmscope_explorer.shell.views import Section
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.layout import Card, stack, toolbar
from hmmscope_explorer.widgets.markup import action, html, joined, notice, progress, swatch, term
from hmmscope_explorer.widgets.prose import Prose

_WINDOW, _SLOW_WINDOW = 250, 60  # Positions in the heatmap; fewer where each mutant must be decoded.
_POSITIONS_A_STEP = 4
_QUICK = 1_000  # Positions that are scanned at once, without a job.
_MOST_SAVED = 500_000  # Rows.
_LARGEST, _LARGEST_SLOW = 2_000_000, 200_000  # States times length.
_MOST_SYMBOLS = 100
_EXAMPLE_POSITION = 20
_LIKELIHOOD = "log-likelihood"
_NATS = "The natural log of the mutant's probability over the original's. Below 0 it fits the model worse."

Scans = dict[int, hs.MutationScan]  # By the index of their first position.


def _original(inputs: Inputs) -> hs.Decoding:
    model, record = inputs.model, inputs.record
    if record is None:
        raise InputError("Paste or upload a sequence.")
    longest = (_LARGEST if hs.acts_locally(model) else _LARGEST_SLOW) // max(len(model.states), 20)
    if len(record.sequence) > longest:
        raise InputError(f"The browser mutates up to {longest:,} symbols with this model. Use hmmscope mutate.")
    return hs.decode(model, [record], "posterior")[0]


def _numbers(inputs: Inputs) -> list[Any]:
    if inputs.original.problem:
        raise InputError(inputs.original.problem)
    return inputs.original.value.numbers


def _mutant(inputs: Inputs) -> hs.Mutant:
    """The mutation that was typed or, as an example, the strongest at the picked position."""
    model, record, numbers = inputs.model, inputs.record, _numbers(inputs)
    if not (mutation := inputs.mutation.strip()):
        number = numbers[min(inputs.position or _EXAMPLE_POSITION, len(numbers)) - 1]
        mutation = hs.scan_mutations(model, record, (number, number)).strongest
    return hs.mutate(model, record, mutation)


def _scans(inputs: Inputs) -> Iterator[Scans]:
    numbers, scans = _numbers(inputs), Scans()
    step = _WINDOW if hs.acts_locally(inputs.model) else _POSITIONS_A_STEP
    for first in range(inputs.start, min(inputs.stop, len(numbers)), step):
        part = numbers[first : first + step]
        scans = scans | {first: hs.scan_mutations(inputs.model, inputs.record, (part[0], part[-1]))}
        yield scans


def _is_long(inputs: Inputs) -> bool:
    return not inputs.original.problem and (not hs.acts_locally(inputs.model) or inputs.stop - inputs.start > _QUICK)


class Mutations(Section):
    page = "decode"
    order = 5
    linked = ("mutation", "effect")

    mutation = param.String("")
    effect = param.String("", doc="The class whose posterior the heatmap shows, or empty for the log-likelihood.")
    first = param.Integer(0, doc="The index of the heatmap's first position.")
    is_whole = param.Boolean(False, doc="Whether every position is scanned, for saving, or only the heatmap's.")
    start = param.Integer(0)
    stop = param.Integer(0)
    original = param.Parameter(None)
    mutant = param.Parameter(None)
    scans = param.Parameter(None)

    @classmethod
    def applies(cls, model: hs.HMM) -> bool:
        return hs.can_mutate(model) and len(model.alphabet or ()) <= _MOST_SYMBOLS

    def build(self) -> Any:
        self.tracks, self.heatmap = MutantTracks(), ScanHeatmap()
        self.heatmap.on_pick(lambda name: self.param.update(mutation=name))
        self._drawn: tuple[list[hs.MutationScan], str] = ([], "")
        self._field = controls.text("Mutation", self.param.mutation, width=170)
        self._effects = controls.select("Colour by change in", self.param.effect, {_LIKELIHOOD: ""}, width=200)
        beside_control: dict[str, Any] = {"styles": {"flex": "1 1 240px"}, "align": "center"}
        self.summary, self.status = Prose(**beside_control), Prose(on_action=self._act, **beside_control)
        self._track_card = Card(
            "What does a mutation change?",
            "Type substitutions, or click a cell below. Dashed lines are before, and solid lines after. "
            "Pins are not applied.",
            toolbar(self._field, self.summary),
            self.tracks.figure,
            height="350px",
        )
        self._scan_card = Card(
            "Every substitution",
            "Red (+) is a rise and blue a fall; a dot is the original. It is the model's opinion, not a measurement.",
            toolbar(self._effects, self.status),
            self.heatmap.figure,
            table=self.save_table,
            height="450px",
        )
        store = self.store
        Attached(self, "mutation", lambda: sequence_key(store, store.record), "record")
        Slot(self, "original", _original, "model", "record")
        self.follow(self._start_afresh, "original")
        Slot(self, "mutant", _mutant, "model", "record", "original", "mutation", "position")
        self.follow(self._show_mutant, "mutant")
        self.follow(self._choose_span, "original", "first", "is_whole")
        self.slot: Slot[Scans] = Slot(
            self, "scans", _scans, "model", "record", "original", "start", "stop", is_long=_is_long
        )
        self._save_scans = self.slot.csv("mutations", lambda scans: pd.concat(scan.table for scan in scans.values()))
        self.follow(self._show_scans, "scans", "effect", "first")
        self.follow(self._show_status, "scans", "first")
        self.follow(lambda: self.heatmap.mark(self.mutant.value, self.first), "scans", "mutant", "first")
        self.follow_theme(self.tracks.figure)
        return stack(self._track_card, self._scan_card)

    @property
    def _window(self) -> int:
        return _WINDOW if hs.acts_locally(self.original.inputs.model) else _SLOW_WINDOW

    @property
    def _length(self) -> int:
        return len(self.original.value.classes) if self.original.value else 0

    def save_table(self) -> None:
        """Saves every substitution of the whole sequence, of which the heatmap may show only a part."""
        self.refresh()
        inputs = self.original.inputs
        if self._length * len(inputs.model.alphabet) > _MOST_SAVED:
            self.store.report(
                InputError(f"{inputs.record.id} has over {_MOST_SAVED:,} substitutions. Use hmmscope mutate for them.")
            )
            return
        self.is_whole = True
        if self.scans.problem:
            self.slot.redo()
        self._save_scans()

    def _start_afresh(self) -> None:
        model = self.original.inputs.model
        options = {_LIKELIHOOD: ""} | {f"P({model.class_name(each)}) at the site": each for each in model.classes[:60]}
        self.param.update(first=0, is_whole=False, effect=self.effect if self.effect in model.classes else "")
        controls.set_options(self._effects, options, self.effect)

    def _show_mutant(self) -> None:
        mutant, is_example = self.mutant.value, not self.mutant.inputs.mutation.strip()
        self.tracks.figure.visible = mutant is not None
        if mutant is None:
            self.summary.content = notice(f"Not applied. {self.mutant.problem}")
            return
        self.tracks.show(mutant)
        self.summary.content = _described(mutant, is_example)
        if is_example:
            self._field.placeholder = mutant.name
        if not any(self.first <= site < self.first + self._window for site in mutant.sites):
            self.first = mutant.sites[0] // self._window * self._window

    def _choose_span(self) -> None:
        start, stop = (0, self._length) if self.is_whole else (self.first, self.first + self._window)
        self.param.update(start=start, stop=min(stop, self._length))

    def _show_scans(self) -> None:
        shown = [scan for at, scan in (self.scans.value or {}).items() if self.first <= at < self.first + self._window]
        self._scan_card.visible, self.heatmap.figure.visible = self._length > 0, bool(shown)
        if shown and (shown, self.effect) != self._drawn:
            self._drawn = shown, self.effect
            self.heatmap.show_scans(shown, self.effect if self.effect in shown[0].classes else "")

    def _show_status(self) -> None:
        result, numbers = self.scans, self.original.value.numbers if self.original.value else []
        if not (shown := numbers[self.first : self.first + self._window]):
            return
        rest = f" of {len(numbers):,}. The CSV has them all." if shown != numbers else "."
        parts = [f"Positions {shown[0]} to {shown[-1]}{rest}"]
        if self.first > 0:
            parts.append(action("earlier", "◀ Earlier"))
        if self.first + self._window < len(numbers):
            parts.append(action("later", "Later ▶"))
        if result.is_pending:
            done = sum(len(scan.numbers) for scan in (result.value or {}).values())
            parts.append(progress("Decoding each mutant", done / (result.inputs.stop - result.inputs.start)))
        elif result.problem:
            parts += [result.problem, action("again", "Scan again")]
        self.status.content = joined(parts, " &nbsp; ")

    def _act(self, name: str) -> None:
        if name == "cancel":
            self.slot.cancel()
            self.is_whole = False
        elif name == "again":
            self.slot.redo()
        else:
            first = self.first + {"earlier": -1, "later": 1}.get(name, 0) * self._window
            self.first = first if 0 <= first < self._length else self.first


def _described(mutant: hs.Mutant, is_example: bool) -> str:
    model, count, site = mutant.before.model, len(mutant.relabelled), mutant.sites[0]
    assert mutant.before.class_posteriors is not None and mutant.after.class_posteriors is not None
    classes = zip(
        model.classes[:MOST_CLASS_LINES],
        palette.class_colours(model),
        mutant.before.class_posteriors[site],
        mutant.after.class_posteriors[site],
        strict=False,
    )
    changes = (
        swatch(colour, f"{model.class_name(label)} {before:.0%} → {after:.0%}")
        for label, colour, before, after in classes
    )
    return html(
        "{}<b>{}</b> changes the {} by {:+.2f} and relabels {}.<br>At {}: {}",
        "For example, " if is_example else "",
        mutant.name[:80],
        term(_LIKELIHOOD, _NATS),
        mutant.log_likelihood_change,
        counted(count, "position"),
        mutant.before.numbers[site],
        joined((html('<span style="white-space:nowrap">{}</span>', each) for each in changes), " &nbsp; "),
    )
