"""The current model's states against those of the model that it is compared with."""

from typing import Any

import param

import hmmscope as hs
from hmmscope.api.encoding import is_usable
from hmmscope.api.state_matching import matching_steps
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.heatmap import Heatmap
from hmmscope_explorer.shell.views import Section
from hmmscope_explorer.widgets.data_table import SortableTable
from hmmscope_explorer.widgets.layout import Card, beside

_MOST_RECORDS = 1_000
_OVERLAP = "The positions that two states share, over the geometric mean of their own: from 0 to 1"
_TIPS = {"overlap": _OVERLAP, "mutual": "Whether each is the other's closest"}


class StateMatchSection(Section):
    page = "evaluate"
    order = 10

    match = param.Parameter(None)

    def build(self) -> Any:
        store = self.store
        self.heatmap = Heatmap("state match", [("states", "@row{name} and @column{name}"), ("overlap", "@value{0.00}")])
        self.table = SortableTable(lambda row: store.select_state(store.model.states[row]), most_rows=15)
        self._card = Card(
            "Which states correspond?", "", self.heatmap.figure, table=lambda: self.match and self.match.overlap
        )
        closest = Card("Closest states", "", self.table.layout, table=lambda: self.match and self.match.table)
        self._row = beside(self._card, closest, shares=(1.9, 1), height="520px")
        self.follow(self._start, "model", "records", "against")
        self.follow(self._show, "match")
        self.follow(lambda: self.heatmap.highlight(row=store.state_index), "match", "state")
        return self._row

    def _start(self) -> None:
        store, self.match = self.store, None
        self.cancel_job()
        if store.against in store.model_names:
            models = store.model, store.model_called(store.against)
            usable = [each for each in store.records[:_MOST_RECORDS] if all(is_usable(own, each) for own in models)]
            if usable:
                self._card.describe(hint=f"{_OVERLAP}. On {len(usable):,} of {store.source[:40]}.")
                self.start_job(matching_steps(*models, usable), lambda match: self.param.update(match=match), pace=2.0)

    def _show(self) -> None:
        match: hs.StateMatch | None = self.match
        self._row.visible = match is not None
        if match is None:
            return
        first, second, overlap, table = match.first, match.second, match.overlap.to_numpy(), match.table
        self.heatmap.scale(palette.SEQUENTIAL, 0, float(overlap.max()), "overlap")
        self.heatmap.show(first.states, second.states, overlap, row_groups=first.labels, column_groups=second.labels)
        self.heatmap.figure.yaxis.axis_label, self.heatmap.figure.xaxis.axis_label = first.name, second.name
        columns = {
            "state": list(first.states),
            "closest": list(table["closest"]),
            "overlap": table["overlap"].to_numpy(),
        }
        self.table.show(
            columns | {"mutual": ["yes" if each else "no" for each in table["mutual"]]}, {"overlap": ".2f"}, _TIPS
        )


SECTION = StateMatchSection
