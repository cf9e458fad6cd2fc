"""Decoding with homologs: each row of an alignment, its weight, and the consensus."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import param

import hmmscope as hs
from hmmscope.api.examples import needs_structure
from hmmscope.api.files import ASSETS
from hmmscope.api.topology import is_topology_model
from hmmscope.errors import InputError
from hmmscope_explorer.figures.family import FamilyPlot, Panel, row_panel
from hmmscope_explorer.markup import action, html, joined, legend, progress, term
from hmmscope_explorer.sequence_text import class_swatches
from hmmscope_explorer.shell import limits
from hmmscope_explorer.shell.data import Data
from hmmscope_explorer.shell.views import Section
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.layout import Card, toolbar
from hmmscope_explorer.widgets.prose import Prose

_EXAMPLES = {"fibronectin type III": "fn3", "globins": "globins45"}
_OWN = "own"
_ROWS = 6  # Homologs on show at a time.
_MOST_SYMBOLS = 6_000_000  # In the rows and in the alignment together.
_HINT = (
    "Each row is decoded alone: its bar is the likeliest class, and its curves are the posteriors, from 0 to 1. "
    "The consensus is their weighted mean."
)
_WEIGHT = "Henikoff weights: a row counts for more the less it is like the others, so close relatives share a vote"


class Result(NamedTuple):
    family: hs.Family
    alone: hs.Decoding
    consensus: hs.Consensus

    @property
    def together(self) -> hs.Decoding:
        return self.consensus.decoding


@cache
def _example(name: str) -> hs.Family:
    """The query is the first row whose structure is known, if there is one."""
    path = ASSETS / "examples" / f"{name}.sto"
    return hs.read_family(path, query=next((record.id for record in hs.read(path) if record.labels), None))


def _decoded(model: hs.HMM, family: hs.Family) -> Result:
    size = sum(len(record.sequence) for record in family.records) + len(family) * len(family.query.sequence)
    longest = max(len(record.sequence) for record in family.records)
    if size > _MOST_SYMBOLS or longest * len(model.states) > limits.LARGEST_LATTICE:
        raise InputError("This family is too large for the browser. Use hmmscope decode --family for it.")
    merged = hs.consensus(model, family)
    return Result(family, hs.decode(model, [family.query], merged.decoding.decoder)[0], merged)


class FamilySection(Section):
    page = "decode"
    order = 30
    linked = ("family",)

    family = param.Selector(objects=["", *_EXAMPLES.values(), _OWN], doc="Empty for the usual example, if one suits.")
    first_row = param.Integer(0)
    result = param.Parameter(None)

    @classmethod
    def applies(cls, model: hs.HMM) -> bool:
        return model.reads_amino_acids and not needs_structure(model)

    def build(self) -> Any:
        store = self.store
        self._own: hs.Family | None = None
        self.plot, self.summary = FamilyPlot(), Prose(on_action=self._act)
        self._choice = controls.select("Family", self.param.family, _EXAMPLES, width=210)
        bar = toolbar(
            self._choice,
            controls.upload(
                store, "Upload alignment", self.take, "A3M, aligned FASTA, Stockholm or Clustal, the query first"
            ),
            controls.upload(
                store,
                "Search a database",
                self.search,
                "Proteins as FASTA, to search for homologs of the sequence above",
            ),
            controls.download(
                store,
                "Save consensus",
                "consensus.3line",
                lambda: hs.format_decodings([self.result.together] if self.result else []),
            ),
        )
        self._card = Card("With homologs", _HINT, bar, self.summary, self.plot.figure, table=self._table)
        self.follow(self._choose, "model", "family")
        self.follow(self._show, "result", "first_row", "records")
        return self._card

    def settings(self) -> dict[str, str]:
        return {} if self.family == _OWN else super().settings()

    def take(self, content: bytes | str, name: str) -> None:
        model = self.store.model
        self._start(lambda: hs.parse_family(content, name, model), f"Reading {name}", is_own=True)

    def search(self, content: bytes | str, name: str) -> None:
        query, targets = self.store.record, Data.of(content, name).records(self.store.model)
        if query is None:
            raise InputError("Choose a sequence above, whose homologs are to be found.")
        self._start(lambda: hs.find_family(query, targets), f"Searching {name} for homologs of {query.id}", is_own=True)

    @property
    def _usual(self) -> str:
        """Both examples are soluble, and would show nothing under a model of membrane proteins."""
        return "" if is_topology_model(self.store.model) else "fn3"

    def _choose(self) -> None:
        if self.family == _OWN and self._own is None:
            self.family = self.param.family.default
        name = self.family or self._usual
        family = self._own if self.family == _OWN else _example(name) if name else None
        if family is None:
            self.cancel_job()
            self.result = None
            self._show()
        elif not (self.result and self.result.family is family and self.result.alone.model is self.store.model):
            self.result = None
            self._start(lambda: family, "Decoding")

    def _start(self, get: Callable[[], hs.Family], doing: str, is_own: bool = False) -> None:
        model = self.store.model

        def steps() -> Iterator[Result]:
            yield _decoded(model, get())

        def done(result: Result) -> None:
            if is_own:
                self._own = result.family
                self.store.tell("")
            self.param.update(result=result, first_row=0, **({"family": _OWN} if is_own else {}))

        job = self.start_job(steps(), done, paused=True)
        job.param.watch(lambda event: self._show() if event.new in ("failed", "cancelled") else None, "status")
        self.summary.content = progress(doing)
        job.resume()

    def _act(self, name: str) -> None:
        if name == "cancel":
            self.cancel_job()
        elif name in ("earlier", "later"):
            self.first_row += _ROWS if name == "later" else -_ROWS

    def _truth(self, result: Result) -> np.ndarray | None:
        """The query's true classes, from its alignment or from a labelled sequence in hand."""
        known = (result.family.query, *self.store.records)
        record = next((each for each in known if each.labels and each.sequence == result.alone.sequence), None)
        try:
            truth = hs.true_classes(result.alone.model, [record])[0] if record else None
        except InputError:  # Labels of another kind.
            return None
        return truth if truth is not None and (truth >= 0).any() else None

    def _show(self) -> None:
        result = self.result
        own = {self._own.query.id[:24] + " (yours)": _OWN} if self._own else {}
        usual = "" if self.family == self._usual else self.family
        examples = {title: "" if name == self._usual else name for title, name in _EXAMPLES.items()}
        controls.set_options(self._choice, ({} if self._usual else {"(none)": ""}) | examples | own, usual)
        self.plot.figure.visible = result is not None
        self._card.describe("With homologs" + ": an example family" * (result is not None and self.family != _OWN))
        if result is None:
            if not self.is_busy:
                self.summary.content = (
                    "Upload an alignment of homologs, or search a database for those of the sequence above."
                )
            return
        model, merged, truth = result.alone.model, result.consensus, self._truth(result)
        count = len(merged.family)
        distant = ", and only close relatives" * is_topology_model(model)
        parts: list[str] = [
            html(
                "{:,} rows{}. ",
                len(result.family),
                f", {count:,} of them used (no copies{distant})" * (count < len(result.family)),
            )
        ]
        homologs = 1 + np.argsort(-merged.weights[1:], kind="stable")
        first = min(max(self.first_row, 0), max(len(homologs) - 1, 0))
        shown = homologs[first : first + _ROWS].tolist()
        panels = [row_panel(merged, row) for row in (0, *shown)]
        if shown:
            parts.append(html("Homologs {} to {} by {}. ", first + 1, first + len(shown), term("weight", _WEIGHT)))
            parts += [action("earlier", "◀ Heavier", "chip"), " "] * (first > 0)
            parts += [action("later", "Lighter ▶", "chip"), " "] * (first + _ROWS < len(homologs))
        panels.append(Panel("CONSENSUS", result.together.classes, result.together.class_posteriors, 1.6))
        changed = int((result.alone.classes != result.together.classes).sum())
        parts.append(f"Homologs change {changed:,} of the query's {len(result.alone.classes):,} labels")
        if truth is not None:
            panels.append(Panel("observed", truth))
            before, after = ((each.classes == truth)[truth >= 0].mean() for each in (result.alone, result.together))
            parts.append(f", and the share that is right goes from {before:.0%} to {after:.0%}")
        self.summary.content = joined([*parts, ".", legend(class_swatches(model))])
        self.plot.show(model, panels)

    def _table(self) -> Any:
        return self.result and self.result.consensus.table()


SECTION = FamilySection
