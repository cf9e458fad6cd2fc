"""What a substitution changes in the sequence on show."""

from collections.abc import Iterator
from typing import Any

import param

import hmmscope as hs
from hmmscope.errors import InputError
from hmmscope.inference.substitutions import acts_locally
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.mutations import MutantTracks, ScanHeatmap
from hmmscope_explorer.figures.track_data import MOST_CLASS_LINES
from hmmscope_explorer.markup import action, html, joined, progress, swatch, term
from hmmscope_explorer.shell.views import Section
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.layout import Card, stack, toolbar
from hmmscope_explorer.widgets.prose import Prose

_WINDOW, _SLOW_WINDOW = 250, 60  # Positions in the heatmap; fewer where each mutant must be decoded.
_POSITIONS_A_STEP = 4
_LARGEST, _LARGEST_SLOW = 2_000_000, 200_000  # States times length.
_MOST_SYMBOLS = 100
_EXAMPLE_POSITION = 20
_LIKELIHOOD = "log-likelihood"
_NATS = "The natural log of the mutant's probability over the original's. Below 0 it fits the model worse."


class Mutations(Section):
    page = "decode"
    order = 5
    linked = ("mutation", "effect")

    mutation = param.String("")
    effect = param.String("", doc="The class whose posterior the heatmap shows, or empty for the log-likelihood.")
    first = param.Integer(0, doc="The index of the heatmap's first position.")
    mutant = param.Parameter(None)
    scans = param.Parameter(())

    @classmethod
    def applies(cls, model: hs.HMM) -> bool:
        return hs.can_mutate(model) and len(model.alphabet or ()) <= _MOST_SYMBOLS

    def build(self) -> Any:
        self.tracks, self.heatmap = MutantTracks(), ScanHeatmap()
        self.heatmap.on_pick(lambda name: self.param.update(mutation=name))
        self._record: hs.Record | None = None
        self._original: hs.Decoding | None = None
        self._problem = ""
        self._field = controls.text("Mutation", self.param.mutation, width=170)
        self._effects = controls.select("Colour by change in", self.param.effect, {_LIKELIHOOD: ""}, width=200)
        beside_control: dict[str, Any] = {"styles": {"flex": "1 1 0"}, "align": "center"}
        self.summary, self.status = Prose(**beside_control), Prose(on_action=self._act, **beside_control)
        self._track_card = Card(
            "What does a mutation change?",
            "Type substitutions, or click a cell below. Dashed lines are before, and solid lines after.",
            toolbar(self._field, self.summary),
            self.tracks.figure,
            height="350px",
        )
        self._scan_card = Card(
            "Every substitution",
            "Red (+) is a rise and blue a fall; a dot is the original. It is the model's opinion, not a measurement.",
            toolbar(self._effects, self.status),
            self.heatmap.figure,
            table=self._table,
            height="450px",
        )
        self.follow(self._take_record, "model", "records", "index")
        self.follow(self._mutate, "model", "records", "index", "mutation", "position")
        self.follow(self._scan, "model", "records", "index", "first")
        self.follow(self._show_scans, "scans", "effect")
        self.follow(lambda: self.heatmap.mark(self.mutant, self.first), "scans", "mutant")
        self.follow_theme(self.tracks.figure)
        return stack(self._track_card, self._scan_card)

    @property
    def _window(self) -> int:
        return _WINDOW if acts_locally(self.store.model) else _SLOW_WINDOW

    def _take_record(self) -> None:
        model, record = self.store.model, self.store.record
        if self._record is not None and record != self._record and self.mutation != self.store.query.get("mutation"):
            self.mutation = ""
        self._record, self._original, self._problem, self.first = record, None, "There is no sequence.", 0
        options = {_LIKELIHOOD: ""} | {f"P({model.class_name(each)}) at the site": each for each in model.classes[:60]}
        controls.set_options(self._effects, options, self.effect if self.effect in model.classes else "")
        self.effect = self._effects.value
        longest = (_LARGEST if acts_locally(model) else _LARGEST_SLOW) // max(len(model.states), 20)
        if record and len(record.sequence) > longest:
            self._problem = f"The browser mutates up to {longest:,} symbols with this model. Use hmmscope mutate."
        elif record:
            try:
                [self._original] = hs.decode(model, [record], "posterior")
            except InputError as error:
                self._problem = str(error)

    def _mutate(self) -> None:
        model, record, mutant = self.store.model, self._record, None
        self.summary.content = self._problem
        if record is not None and self._original is not None:
            numbers = self._original.numbers
            try:
                if not (typed := self.mutation.strip()):
                    number = numbers[min(self.store.position or _EXAMPLE_POSITION, len(numbers)) - 1]
                    self._field.placeholder = hs.scan_mutations(model, record, (number, number)).strongest
                mutant = hs.mutate(model, record, typed or self._field.placeholder)
            except InputError as error:
                self.summary.content = html("<b>Not applied.</b> {}", error)
                if self.mutant is not None and self.mutant.before.model is model and self.mutant.before.id == record.id:
                    return  # A slip in typing leaves the last tracks in place.
        self.tracks.figure.visible, self.mutant = mutant is not None, mutant
        if mutant is not None:
            self.tracks.show(mutant)
            self.summary.content = _described(mutant, is_example=not self.mutation.strip())
            if not any(self.first <= site < self.first + self._window for site in mutant.sites):
                self.first = mutant.sites[0] // self._window * self._window

    def _scan(self) -> None:
        self.cancel_job()
        self.job, self.scans = None, ()
        model, record = self.store.model, self._record
        if record is not None and self._original is not None:
            numbers = self._original.numbers[self.first : self.first + self._window]
            if acts_locally(model):
                self.scans = (hs.scan_mutations(model, record, (numbers[0], numbers[-1])),)
            else:
                self.start_job(_in_steps(model, record, numbers), self._arrived, pace=0.5).param.watch(
                    lambda _: self._show_status(), "status"
                )
        self._show_scans()

    def _arrived(self, scans: tuple[hs.MutationScan, ...]) -> None:
        self.scans = scans

    def _show_scans(self) -> None:
        self._scan_card.visible, self.heatmap.figure.visible = self._original is not None, bool(self.scans)
        if self.scans:
            self.heatmap.show_scans(self.scans, self.effect if self.effect in self.scans[0].classes else "")
        self._show_status()

    def _show_status(self) -> None:
        numbers = self._original.numbers if self._original else []
        if not (shown := numbers[self.first : self.first + self._window]):
            return
        parts = [f"Positions {shown[0]} to {shown[-1]}" + (f" of {len(numbers):,}." if shown != numbers else ".")]
        parts += [action("earlier", "◀ Earlier")] * (self.first > 0)
        parts += [action("later", "Later ▶")] * (self.first + self._window < len(numbers))
        if self.is_busy:
            done = sum(len(scan.numbers) for scan in self.scans)
            parts.append(progress("Decoding each mutant", done / len(shown)))
        elif self.job is not None and self.job.status != "finished":
            parts.append(action("again", "Scan again"))
        self.status.content = joined(parts, " &nbsp; ")

    def _act(self, name: str) -> None:
        if name == "cancel":
            self.cancel_job()
        elif name == "again":
            with self.store.reporting():
                self._scan()
        elif self._original is not None:
            first = self.first + {"earlier": -1, "later": 1}.get(name, 0) * self._window
            self.first = first if 0 <= first < len(self._original.classes) else self.first

    def _table(self) -> Any:
        import pandas as pd

        return pd.concat([scan.table for scan in self.scans]) if self.scans else None


def _in_steps(model: hs.HMM, record: hs.Record, numbers: list[Any]) -> Iterator[tuple[hs.MutationScan, ...]]:
    scans: tuple[hs.MutationScan, ...] = ()
    for first in range(0, len(numbers), _POSITIONS_A_STEP):
        part = numbers[first : first + _POSITIONS_A_STEP]
        yield (scans := (*scans, hs.scan_mutations(model, record, (part[0], part[-1]))))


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
    return html(
        "{}<b>{}</b> changes the {} by {:+.2f} and relabels {:,} position{}.<br>At {}: {}",
        "For example, " * is_example,
        mutant.name[:80],
        term(_LIKELIHOOD, _NATS),
        mutant.log_likelihood_change,
        count,
        "s" * (count != 1),
        mutant.before.numbers[site],
        joined(
            (
                swatch(colour, f"{model.class_name(label)} {before:.0%} → {after:.0%}")
                for label, colour, before, after in classes
            ),
            " &nbsp; ",
        ),
    )


SECTION = Mutations
