"""The Train page's choices: data, architecture, size and settings."""

from typing import Any

import panel as pn
import param

import hmmscope as hs
from hmmscope.errors import InputError, check_range
from hmmscope.training.search import Size, size_name, total_states
from hmmscope_explorer.shell.store import Store
from hmmscope_explorer.shell.store_links import EXAMPLES
from hmmscope_explorer.training_data import TrainingData
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.field import Field
from hmmscope_explorer.widgets.layout import toolbar

MOST_STATES = 120
_MOST_FIELDS = 8  # With more classes than this, one number serves for all.


class TrainingForm:
    """Widgets for a page's `data`, `architecture` and `states` parameters, and its plain numbers."""

    def __init__(self, page: param.Parameterized, store: Store) -> None:
        self._page, self._store = page, store
        self._uploaded: tuple[str, TrainingData] | None = None
        self.data = TrainingData((), ())
        self._counts: dict[tuple[str, ...], Field] = {}
        self.options: dict[str, Field] = {}
        self._is_filling = False
        self._sources = controls.select("Data", page.param.data, {"samples": "samples"}, width=215)
        self._sizes, self._options = (
            pn.Row(margin=0, styles={"gap": "6px 10px", "flex-wrap": "wrap"}) for _ in range(2)
        )
        self._use_labels = controls.checkbox("Use labels", page.param.labels)
        self.main = toolbar(
            self._sources,
            controls.upload(store, "Open data", self.open, "Sequences, best with labels"),
            self._sizes,
            controls.number("Restarts", page.param.restarts, width=95),
            controls.number("Passes a stage", page.param.passes, width=120),
            controls.number("Seed", store.param.seed, width=85),
            controls.checkbox("More options", page.param.more),
        )
        self.more = toolbar(
            self._use_labels,
            controls.number("Discriminative passes", page.param.discriminative, width=165),
            controls.select("Architecture", page.param.architecture, width=170),
            self._options,
        )

    def open(self, content: bytes, name: str) -> None:
        self._uploaded = name, TrainingData.parse(content, name)
        self._store.tell("")
        self._page.param.update(data="file", uploads=self._page.uploads + 1)

    def load(self) -> None:
        """Fetch the chosen data, or failing that the next best."""
        store, page = self._store, self._page
        in_hand = f"{len(store.records):,} examples" if store.source == EXAMPLES else store.source[:30]
        options = {f"samples of {store.model.name[:30]}": "samples", in_hand: "sequences"}
        if self._uploaded:
            options[f"file {self._uploaded[0][:30]}"] = "file"
        choice = page.data if page.data in options.values() else "samples"
        if choice == "samples":
            try:
                self.data = TrainingData.drawn_from(store.model, store.seed)
            except InputError:
                options, choice = dict(list(options.items())[1:]), "sequences"
        controls.set_options(self._sources, options, choice)
        if choice != "samples":
            self.data = self._uploaded[1] if choice == "file" and self._uploaded else TrainingData.of(store.records)

    @property
    def source(self) -> str:
        """The chosen data, in words."""
        return next(name for name, value in self._sources.options.items() if value == self._sources.value)

    def size(self) -> Size:
        """What the page asks for, where that suits the data."""
        data = self.data if self._page.labels else self.data._replace(classes=())
        try:
            asked = hs.size_grid(self._page.states)[0]
        except InputError:
            return data.suggested_size(self._store.model)
        suits = set(() if isinstance(asked, int) else asked) == set(data.classes)
        return asked if suits else data.suggested_size(self._store.model)

    def show_size(self) -> None:
        size = self.size()
        counts = {} if isinstance(size, int) else size
        groups = [(label,) for label in counts] if 0 < len(counts) <= _MOST_FIELDS else [tuple(counts)]
        if groups != list(self._counts):
            self._counts = {group: self._count_field(group) for group in groups}
            self._sizes.objects = list(self._counts.values())
        self._use_labels.disabled = not self.data.classes
        self._is_filling = True
        for group, field in self._counts.items():
            field.value = counts[group[0]] if group else size
        self._is_filling = False

    def _count_field(self, group: tuple[str, ...]) -> Field:
        label = f"{group[0][:10]} states" if len(group) == 1 else "States a class" if group else "States"
        field = controls.field(
            label, kind="whole", value=1, least=1, most=MOST_STATES, width=max(95, 30 + 7 * len(label))
        )

        def changed(event: Any) -> None:
            if not self._is_filling:
                size, count = self.size(), event.new
                self._page.states = size_name(count if isinstance(size, int) else size | dict.fromkeys(group, count))

        field.param.watch(changed, "value")
        return field

    def show_options(self) -> None:
        """A text field for each option of the architecture."""
        kind = hs.architectures()[self._page.architecture]
        fields, self._sizes.visible = kind.model_fields, kind.takes_size
        self.options = {
            name: controls.field(
                name.replace("_", " ").capitalize(),
                value="" if field.default is None else str(field.default),
                description=field.description or "",
                width=130,
            )
            for name, field in fields.items()
        }
        self._options.objects = list(self.options.values())

    def request(self) -> dict[str, Any]:
        """Arguments for `hs.watch_training`."""
        page, size, records = self._page, self.size(), self.data.records
        check_range("On this page, the number of states", total_states(size), 1, MOST_STATES)
        different = len({record.sequence for record in records})
        return {name: field.value.strip() or None for name, field in self.options.items()} | {
            "records": records,
            "states": size if self._sizes.visible else None,
            "folds": min(5, different) if different > 1 else 0,
            "architecture": page.architecture,
            "restarts": page.restarts,
            "max_iter": page.passes,
            "discriminative": page.discriminative,
            "seed": self._store.seed,
        }
