"""Every sequence in hand: a sortable table, and the results as a file."""

from typing import Any

import numpy as np
import param

import hmmscope as hs
from hmmscope.api.files import output_suffix
from hmmscope.api.overview import overview
from hmmscope_explorer.views import Section
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.data_table import SortableTable
from hmmscope_explorer.widgets.layout import Card, toolbar
from hmmscope_explorer.widgets.prose import Prose, progress

_MOST_CLASS_COLUMNS = 5
_QUICK_CELLS = 2_000_000  # States times symbols that are decoded at once, without a job.
_TIPS = {
    "log-likelihood": "The natural log of the sequence's probability, for each position. Higher fits the model better.",
    "confidence": "The mean posterior probability of the chosen labels",
    "right": "The share of labelled positions at which the chosen label is the true one",
}


class AllSequences(Section):
    page = "decode"
    order = 10

    format = param.Selector(default="three-line", objects=list(hs.output_formats()))

    def build(self) -> Any:
        store = self.store
        self.table = SortableTable(lambda row: store.param.update(index=row, position=0))
        self._rows: list[dict[str, Any]] = []
        self._progress = Prose(on_action=lambda _: self.cancel_job())
        self._save = controls.download(store, "Save all results", "decoded.3line", self._results)
        bar = toolbar(controls.select("Format", self.param.format, width=140), self._save)
        self._card = Card(
            "All sequences",
            "Click a heading to sort, or a row to show it above.",
            self._progress,
            self.table.layout,
            bar,
            table=self.table.frame,
        )
        self.follow(self._start, "model", "records")
        self.follow(lambda: self._save.param.update(filename=f"decoded{output_suffix(self.format)}"), "format")
        return self._card

    def _results(self) -> Any:
        skipped: list[str] = []
        store = self.store
        decodings = hs.decode_stream(
            store.model,
            store.records,
            with_posteriors=hs.format_needs_posteriors(self.format),
            skipped=lambda _, error: skipped.append(str(error)),
        )
        yield from hs.format_decodings(decodings, self.format)
        if skipped:
            store.tell(f"{len(skipped):,} of the sequences are not in the file. {skipped[0]}", "warning")

    def _start(self) -> None:
        store = self.store
        self.cancel_job()
        self._rows, self.job = [], None
        self._card.describe(f"All {len(store.records):,} in {store.source}" if len(store.records) > 1 else "Results")
        steps = overview(store.model, store.records)
        if len(store.model.states) * sum(len(record.sequence) for record in store.records) <= _QUICK_CELLS:
            self._rows = [row for rows in steps for row in rows]
        else:
            self.start_job(steps, self._add).param.watch(lambda _: self._show(), "status")
        self._show()

    def _add(self, rows: list[dict[str, Any]]) -> None:
        self._rows += rows
        self._show_progress()

    def _show_progress(self) -> None:
        done, total = len(self._rows), len(self.store.records)
        problems = sum("problem" in row for row in self._rows)
        if self.is_busy:
            self._progress.content = progress(f"Decoded {done:,} of {total:,}", done / total)
        else:
            notes = [f"Stopped after {done:,} of {total:,}."] * (done < total) + [
                f"{problems:,} could not be decoded."
            ] * bool(problems)
            self._progress.content = " ".join(notes)

    def _show(self) -> None:
        model, rows = self.store.model, self._rows

        def numbers(key: str) -> np.ndarray:
            return np.array([row.get(key, np.nan) for row in rows], float)

        columns: dict[str, Any] = {
            "id": [row["id"] for row in rows],
            "length": numbers("length"),
            "log-likelihood": numbers("log_likelihood"),
        }
        for at, label in enumerate(model.classes if len(model.classes) <= _MOST_CLASS_COLUMNS else ()):
            columns[f"{model.class_name(label)} share"] = np.array(
                [row["content"][at] if "content" in row else np.nan for row in rows]
            )
        columns["confidence"] = numbers("confidence")
        if not np.isnan(numbers("accuracy")).all():
            columns["right"] = numbers("accuracy")
        formats = dict.fromkeys(list(columns)[1:], "0.0%") | {"length": "0,0", "log-likelihood": "0.000"}
        if any("problem" in row for row in rows):
            columns["problem"] = [row.get("problem", "") for row in rows]
        self.table.show(columns, formats, _TIPS)
        self._show_progress()


SECTION = AllSequences
