"""Every sequence in hand: a table to search and sort, and the results as a file."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import param

import hmmscope as hs
from hmmscope.api.files import formats_for, output_suffix
from hmmscope.api.overview import overview
from hmmscope_explorer.markup import progress
from hmmscope_explorer.shell.views import Section
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.data_table import SortableTable
from hmmscope_explorer.widgets.layout import Card, toolbar
from hmmscope_explorer.widgets.prose import Prose

_MOST_CLASS_COLUMNS = 5
_QUICK_CELLS = 2_000_000  # States times symbols that are decoded at once, without a job.
_TIPS = {
    "helices": "The number of helices that cross the membrane",
    "N-terminus": "The side on which the chain starts, after any signal peptide",
    "topology": "Sides (i, o) with each helix's residues between them. S is a signal peptide.",
    "confidence": "The mean posterior probability of the chosen labels",
    "right": "The share of labelled positions at which the chosen label is the true one",
}
_FORMATS = {
    "three-line": "sequence and labels",
    "summary": "a row for each sequence",
    "gff3": "segments, for genome tools",
    "tsv": "a row for each position",
    "fasta": "labels alone",
    "ss2": "as PSIPRED",
    "horiz": "as PSIPRED",
    "jalview": "annotations",
}


class _Results:
    """One pass over the records, which fills the table's `rows` and the `parts` of a file together."""

    def __init__(self, model: hs.HMM, records: Sequence[hs.Record], format: str) -> None:
        self.format, self.total, self.is_complete = format, len(records), False
        self.rows: list[dict[str, Any]] = []
        self.parts: list[str] = []
        self._overview = overview(model, records)

    def _decodings(self) -> Iterator[hs.Decoding]:
        for row, decoding in self._overview:
            self.rows.append(row)
            if decoding is not None:
                yield decoding

    def steps(self) -> Iterator[None]:
        for part in hs.format_decodings(self._decodings(), self.format):
            self.parts.append(part)
            yield
        self.is_complete = True

    def columns(self) -> dict[str, Any]:
        rows = self.rows[:]
        sample = next((row for row in rows if "problem" not in row), {"id": ""}) | {"problem": ""}
        columns = {
            title: [row.get(title, "") for row in rows]
            if isinstance(value, str)
            else np.array([row.get(title, np.nan) for row in rows], float)
            for title, value in sample.items()
        }
        return {
            title: own for title, own in columns.items() if (any(own) if type(own) is list else not np.isnan(own).all())
        }


class AllSequences(Section):
    page = "decode"
    order = 3

    format = param.Selector(default="three-line", objects=list(hs.output_formats()))

    def build(self) -> Any:
        store = self.store
        self.table = SortableTable(lambda row: store.param.update(index=row, position=0))
        self._wants_file = False
        self.status = Prose(on_action=lambda _: self.cancel_job(), styles={"flex": "1 1 0"}, align="center")
        self._formats = controls.select("Format", self.param.format, width=270)
        save = controls.button(store, "Save all results", self.save, variant="contained")
        hint = "Click a heading to sort, or a row to show it above."
        bar = toolbar(self._formats, save, self.status)
        self.card = Card("All sequences", hint, bar, self.table.layout, anchor="all")
        self.follow(self._take, "model", "records")
        return self.card

    def _take(self) -> None:
        store, offered = self.store, formats_for(self.store.model)
        self.format = self.format if self.format in offered else "three-line"
        titles = {f"{name}: {_FORMATS[name]}" if name in _FORMATS else name: name for name in offered}
        controls.set_options(self._formats, titles, self.format)
        self.card.describe(f"All {len(store.records):,} in {store.source}" if len(store.records) > 1 else "Results")
        self.table.show({})
        self._start(wants_file=False)

    def _start(self, wants_file: bool) -> None:
        store, self._wants_file = self.store, False
        self.cancel_job()
        self.results, self._wants_file = _Results(store.model, store.records, self.format), wants_file
        if len(store.model.states) * sum(len(record.sequence) for record in store.records) <= _QUICK_CELLS:
            list(self.results.steps())
            self._finish()
        else:
            job = self.start_job(self.results.steps(), lambda _: self._show_status(), pace=0.3)
            job.param.watch(lambda _: self._finish(), "status")
            self._show_status()

    def save(self) -> None:
        """Save the file now if it is ready, and otherwise as soon as it is."""
        if self.results.format != self.format or not (self.results.is_complete or self.is_busy):
            self._start(wants_file=True)
        else:
            self._wants_file = True
            self._show_status() if self.is_busy else self._send()

    def _send(self) -> None:
        store, self._wants_file = self.store, False
        stem = PurePath(store.source).name.split(".")[0].removeprefix("the ").removeprefix("your ")
        store.saver.save(f"{stem}.{store.model.name}{output_suffix(self.results.format)}", "".join(self.results.parts))

    def _finish(self) -> None:
        columns = self.results.columns()
        shares = [title for title in columns if title.endswith(" share")]
        columns = {title: own for title, own in columns.items() if title not in shares[_MOST_CLASS_COLUMNS:]}
        formats = {
            title: ".3f" if title.startswith("log-") else ",.0f" if title in ("length", "helices") else ".1%"
            for title, own in columns.items()
            if not isinstance(own, list)
        }
        self.table.show(columns, formats, _TIPS)
        self._show_status()
        if self._wants_file and self.results.is_complete:
            self._send()

    def _show_status(self) -> None:
        rows, total = self.results.rows, self.results.total
        if self.is_busy:
            then = ", to be saved when done" * self._wants_file
            self.status.content = progress(f"Decoded {len(rows):,} of {total:,}{then}", len(rows) / total)
            return
        notes = [f"Stopped after {len(rows):,} of {total:,}."] * (len(rows) < total)
        if len(rows) > 1 and any("helices" in row for row in rows):
            with_helix = sum(row.get("helices", 0) > 0 for row in rows)
            with_signal = sum(row.get("signal peptide") == "yes" for row in rows)
            notes.append(f"With a membrane helix: {with_helix:,}.")
            notes += [f"With a signal peptide: {with_signal:,}."] * ("S" in self.store.model.classes)
        if problems := [row["problem"] for row in rows if "problem" in row]:
            notes.append(f"Not decoded, and left out of saved files: {len(problems):,}. {problems[0]}")
        self.status.content = " ".join(notes)


SECTION = AllSequences
