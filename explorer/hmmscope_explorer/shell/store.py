"""One visitor's choices. Pages read and set these, and never talk to each other."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import param

import hmmscope as hs
from hmmscope.api.encoding import encode, is_usable
from hmmscope.api.files import in_memory
from hmmscope.errors import InputError
from hmmscope.io.reading import read_records
from hmmscope_explorer.shell import limits
from hmmscope_explorer.shell.catalog import Catalog, load_catalog
from hmmscope_explorer.shell.jobs import Jobs
from hmmscope_explorer.shell.store_links import EXAMPLES, TYPED, LinkedView
from hmmscope_explorer.widgets.saver import Saver

_RECORDS_TRIED = 50
_NO_MESSAGE = ("", "")


def _first_usable(model: hs.HMM, records: Sequence[hs.Record]) -> int | None:
    return next((index for index, each in enumerate(records[:_RECORDS_TRIED]) if is_usable(model, each)), None)


class Store(param.Parameterized):
    page = param.String("model")
    model = param.Parameter(doc="The current HMM. Set it with `use_model` or `choose_model`.")
    model_name = param.String("", doc="Its name in the catalog, or empty for the visitor's own.")
    own_models = param.Dict({}, doc="The visitor's latest uploaded, edited and trained models, by their titles.")
    records = param.Parameter((), doc="The sequences in hand. Set them with `use_records`.")
    source = param.String(EXAMPLES, doc="Where they came from, in words.")
    index = param.Integer(0, doc="Which of them is on show.")
    against = param.String("", doc="The model that the Evaluate page compares it with, among `model_names`.")
    state = param.String("", doc="The name of the selected state, or empty.")
    position = param.Integer(0, bounds=(0, None), doc="The picked position, counted from 1, or 0.")
    seed = param.Integer(0, bounds=(0, 2**31))
    lesson = param.String("", doc="The name of the lesson in progress, or empty.")
    part = param.Integer(1, doc="Its step, counted from 1.")
    dark = param.Boolean(False)
    message = param.Tuple(_NO_MESSAGE, doc="Severity and plain text of the note under the header.")
    query = param.Dict({}, doc="The link that was last followed. Pages take their own settings from it.")

    def __init__(
        self, catalog: Catalog | None = None, document: Any = None, query: Mapping[str, str] | None = None
    ) -> None:
        super().__init__()
        self.catalog = catalog or load_catalog()
        self.jobs = Jobs(document, self.report)
        self.saver = Saver(margin=0, width=0, height=0)
        self._stale: list[str] = []
        self.own_records: tuple[tuple[hs.Record, ...], str] | None = None  # The latest upload or paste, and its name.
        self.follow(query or {})

    @property
    def record(self) -> hs.Record | None:
        return self.records[self.index] if self.index < len(self.records) else None

    @property
    def state_index(self) -> int | None:
        return self.model.states.index(self.state) if self.state in self.model.states else None

    @property
    def model_names(self) -> list[str]:
        """Of every model that `choose_model` and `model_called` know."""
        return [*self.catalog.model_names, *self.own_models]

    def model_called(self, name: str) -> hs.HMM:
        return self.own_models.get(name) or self.catalog.model(name)

    @property
    def model_title(self) -> str:
        """What the current model is called among `model_names`."""
        return self.model_name or _title(self.model)

    def select_state(self, name: str) -> None:
        """Any name that is not a state's clears the selection."""
        self.state = name if name in self.model.states else ""

    def tell(self, text: str, severity: str = "info") -> None:
        self.message = (severity if text else "", text)

    def report(self, error: InputError) -> None:
        self.tell(str(error), "error")

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show an `InputError` to the visitor, in place of raising it."""
        try:
            yield
        except InputError as error:
            self.report(error)

    def choose_model(self, name: str) -> None:
        self.use_model(self.model_called(name), "" if name in self.own_models else name)

    def _with_own(self, model: hs.HMM, replacing: hs.HMM | None = None) -> dict[str, hs.HMM]:
        kept = {title: own for title, own in self.own_models.items() if own is not replacing} | {_title(model): model}
        return dict(list(kept.items())[-limits.MOST_OWN_MODELS :])

    def _records_for(self, model: hs.HMM) -> tuple[tuple[hs.Record, ...], str]:
        """The visitor's own sequences are in hand whenever the model can read them."""
        for records, source in [(self.records, self.source), self.own_records or ((), "")]:
            if source != EXAMPLES and _first_usable(model, records) is not None:
                return records, source
        return tuple(hs.examples(model)), EXAMPLES

    def use_model(self, model: hs.HMM, name: str = "", replacing: hs.HMM | None = None) -> None:
        """Make this the current model. Without a catalog `name` it is the visitor's own, perhaps `replacing` one."""
        changes = {"model": model, "model_name": name, "state": self.state if self.state in model.states else ""}
        if not name:
            changes["own_models"] = self._with_own(model, replacing)
        records, source = self._records_for(model)
        if (records, source) != (self.records, self.source):
            changes |= {"records": records, "source": source, "index": 0, "position": 0}
        # All at once: a frame drawn in between would put the old model back in the menu.
        self.param.update(**changes, message=("info", " ".join(model.notes)) if model.notes else _NO_MESSAGE)

    def use_records(self, records: Sequence[hs.Record], source: str, index: int | None = None) -> None:
        """Take these sequences in hand, unless the model can read none of them."""
        first, records = _first_usable(self.model, records) if index is None else index, tuple(records)
        if first is None:
            encode(self.model, records[:1])
        if source != TYPED:
            self.own_records = None if source == EXAMPLES else (records, source)
        self.param.update(records=records, source=source, index=first or 0, position=0, message=_NO_MESSAGE)

    def use_examples(self) -> None:
        self.use_records(hs.examples(self.model), EXAMPLES, 0)

    def parse(self, content: bytes | str, name: str) -> list[hs.Record]:
        """An upload's or a paste's records, within the limits."""
        records = list(islice(read_records(in_memory(content, name, self.model)), limits.MOST_RECORDS + 1))
        if len(records) > limits.MOST_RECORDS:
            raise InputError(f"{name} has more than {limits.MOST_RECORDS:,} sequences. Use the command line for it.")
        return records

    def stale(self, setting: str) -> None:
        """Say that a part of the link could not be used."""
        self._stale.append(setting)
        self.tell(
            f"Part of this link is out of date or mistyped ({', '.join(self._stale)}), and is left out.", "warning"
        )

    def move_in_lesson(self, move: str) -> None:
        """Go to the lesson's `next` or `previous` step, or leave it for anything else."""
        if self.lesson and move in ("next", "previous"):
            part = min(max(self.part + (1 if move == "next" else -1), 1), len(self.catalog.lessons[self.lesson].steps))
            self.follow({"lesson": self.lesson, "part": str(part)})
        else:
            self.lesson = ""

    def follow(self, query: Mapping[str, str]) -> None:
        """Set up the view that a link, or a step of a lesson, describes."""
        view, self._stale = LinkedView(self, query), []
        if not view.values["model_name"]:
            view.values["own_models"] = self._with_own(view.values["model"])
        with param.parameterized.batch_call_watchers(self):
            self.param.update(**view.values)
            self.tell(view.warning, "warning")
            for setting in view.stale:
                self.stale(setting)


def _title(own: hs.HMM) -> str:
    return f"{own.name[:40]} (yours)"
