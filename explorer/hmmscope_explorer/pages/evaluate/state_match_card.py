"""The current model's states against those of the model that it is compared with."""

from collections.abc import Iterator
from typing import Any

import param

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.heatmap import Heatmap
from hmmscope_explorer.figures.naming import titles_of, with_names
from hmmscope_explorer.shell.results import Inputs, Slot
from hmmscope_explorer.shell.views import Section
from hmmscope_explorer.widgets.data_table import SortableTable
from hmmscope_explorer.widgets.layout import Card, beside

_MOST_RECORDS = 1_000
_OVERLAP = "The correlation of two states' probabilities along the sequences: 1 if they rise and fall together"
_TIPS = {"overlap": _OVERLAP, "mutual": "Whether each is the other's closest"}


def _matching(inputs: Inputs) -> Iterator[tuple[hs.StateMatch, int]]:
    """Ever better matches, each with the number of sequences that will be used."""
    if inputs.rival is not None:
        models = inputs.model, inputs.rival
        usable = [each for each in inputs.records[:_MOST_RECORDS] if all(hs.is_usable(own, each) for own in models)]
        yield from ((match, len(usable)) for match in hs.interpretation.matching_steps(*models, usable))


def _overlaps(found: tuple[hs.StateMatch, int]) -> Any:
    match = found[0]
    table = match.overlap.set_axis(match.second.titles, axis="columns").add_prefix(
        f"overlap with {match.second.name}'s "
    )
    return with_names(match.first, table).rename_axis(f"state of {match.first.name}")


def _closest(found: tuple[hs.StateMatch, int]) -> Any:
    match = found[0]
    titles = {
        "closest": f"closest state of {match.second.name}",
        "overlap": "overlap (correlation, 0 to 1)",
        "mutual": "each is the other's closest",
        "positions": "expected positions in the state",
    }
    table = match.table.assign(closest=titles_of(match.second, match.table["closest"]))
    return with_names(match.first, table).rename_axis(f"state of {match.first.name}").rename(columns=titles)


class StateMatchSection(Section):
    page = "evaluate"
    order = 10

    match = param.Parameter(None)

    def build(self) -> Any:
        store = self.store
        slot: Slot[tuple[hs.StateMatch, int]] = Slot(
            self,
            "match",
            _matching,
            "model",
            "rival",
            "records",
            "source",
            is_long=lambda inputs: inputs.rival is not None,
        )
        self.heatmap = Heatmap("state match", [("states", "@row{name} and @column{name}"), ("overlap", "@value{0.00}")])
        self.table = SortableTable(lambda row: store.select_state(store.model.states[row]), most_rows=15)
        self._card = Card(
            "Which states correspond?", "", self.heatmap.figure, table=slot.csv("state-overlaps", _overlaps)
        )
        closest = Card("Closest states", "", self.table.layout, table=slot.csv("closest-states", _closest))
        self._row = beside(self._card, closest, shares=(1.9, 1), height="520px")
        self.follow(self._show, "match")
        self.follow(lambda: self.heatmap.highlight(row=store.state_index), "match", "state")
        self.follow(lambda: self.table.mark(store.state_index), "match", "state")
        return self._row

    def _show(self) -> None:
        self._row.visible = self.match.value is not None and not self.match.is_pending
        if not self._row.visible:
            return
        match, count = self.match.value
        self._card.describe(hint=f"{_OVERLAP}. On {count:,} of {self.match.inputs.source[:40]}.")
        first, second, overlap, table = match.first, match.second, match.overlap.to_numpy(), match.table
        self.heatmap.scale(palette.SEQUENTIAL, 0, 1, "overlap")
        self.heatmap.show(first.titles, second.titles, overlap, row_groups=first.labels, column_groups=second.labels)
        self.heatmap.figure.yaxis.axis_label, self.heatmap.figure.xaxis.axis_label = first.name, second.name
        columns = {
            "state": list(first.titles),
            "closest": titles_of(second, table["closest"]),
            "overlap": table["overlap"].to_numpy(),
        }
        self.table.show(
            columns | {"mutual": ["yes" if each else "no" for each in table["mutual"]]}, {"overlap": ".2f"}, _TIPS
        )
