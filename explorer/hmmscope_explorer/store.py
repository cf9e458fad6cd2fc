"""One visitor's choices. Pages read and set these, and never talk to each other."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import param

import hmmscope as hs
from hmmscope.api.encoding import encode
from hmmscope.api.files import in_memory
from hmmscope.errors import InputError
from hmmscope.io.reading import read_records
from hmmscope_explorer import limits, model_links
from hmmscope_explorer.catalog import DEFAULT_MODEL, Catalog, load_catalog
from hmmscope_explorer.jobs import Jobs

EXAMPLES = "the examples"
TYPED = "what you typed"  # On the Learn page, to be shared. A paste may be private, and stays out of links.
LINKED = ("page", "model", "edited", "example", "sequence", "state", "position", "seed", "lesson", "part")
_RECORDS_TRIED = 50


def is_usable(model: hs.HMM, record: hs.Record) -> bool:
    try:
        encode(model, [record])
    except InputError:
        return False
    return True


class Store(param.Parameterized):
    page = param.String("model")
    model = param.Parameter(doc="The current HMM. Set it with `use_model` or `choose_model`.")
    model_name = param.String("", doc="Its name in the catalog, or empty for the visitor's own.")
    own_model = param.Parameter(doc="The visitor's latest uploaded, edited or trained model.")
    records = param.Parameter((), doc="The sequences in hand. Set them with `use_records`.")
    source = param.String(EXAMPLES, doc="Where they came from, in words.")
    index = param.Integer(0, doc="Which of them is on show.")
    state = param.String("", doc="The name of the selected state, or empty.")
    position = param.Integer(0, bounds=(0, None), doc="The picked position, counted from 1, or 0.")
    seed = param.Integer(0, bounds=(0, 2**31))
    lesson = param.String("", doc="The name of the lesson in progress, or empty.")
    part = param.Integer(1, doc="Its step, counted from 1.")
    dark = param.Boolean(False)
    message = param.Tuple(("", ""), doc="Severity and plain text of the note under the header.")
    query = param.Dict({}, doc="The link that was last followed. Pages take their own settings from it.")

    def __init__(
        self, catalog: Catalog | None = None, document: Any = None, query: Mapping[str, str] | None = None
    ) -> None:
        super().__init__()
        self.catalog = catalog or load_catalog()
        self.jobs = Jobs(document, self.report)
        self._stale: list[str] = []
        self.follow(query or {})

    @property
    def record(self) -> hs.Record | None:
        return self.records[self.index] if self.index < len(self.records) else None

    @property
    def state_index(self) -> int | None:
        return self.model.states.index(self.state) if self.state in self.model.states else None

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
        self.use_model(self.catalog.model(name), name)

    def _changes_for(self, model: hs.HMM, name: str) -> dict[str, Any]:
        changes = {"model": model, "model_name": name, "state": self.state if self.state in model.states else ""}
        if not name:
            changes["own_model"] = model
        # The visitor's own sequences stay in hand for as long as the model can read them.
        if self.source == EXAMPLES or not any(is_usable(model, each) for each in self.records[:_RECORDS_TRIED]):
            examples = tuple(hs.examples(model))
            if examples != self.records or self.source != EXAMPLES:
                changes |= {"records": examples, "source": EXAMPLES, "index": 0, "position": 0}
        return changes

    def use_model(self, model: hs.HMM, name: str = "") -> None:
        """Make this the current model. Without a catalog `name` it is the visitor's own."""
        self.tell(" ".join(model.notes))
        self.param.update(**self._changes_for(model, name))

    def use_records(self, records: Sequence[hs.Record], source: str, index: int | None = None) -> None:
        """Take these sequences in hand, unless the model can read none of them."""
        usable = (number for number, each in enumerate(records[:_RECORDS_TRIED]) if is_usable(self.model, each))
        first = next(usable, None) if index is None else index
        if first is None:
            encode(self.model, records[:1])
        self.tell("")
        self.param.update(records=tuple(records), source=source, index=first or 0, position=0)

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
            f"Part of this link is out of date or mistyped ({', '.join(self._stale)}), so the default is shown.",
            "warning",
        )

    def _linked_model(self, query: Mapping[str, str]) -> tuple[hs.HMM, str]:
        try:
            if "edited" in query:
                return model_links.unpack(query["edited"]), ""
            if "model" in query:
                return self.catalog.model(query["model"]), query["model"]
        except InputError:
            self.stale("the edited model" if "edited" in query else f"model={query['model'][:40]}")
        return (self.model, self.model_name) if self.model else (self.catalog.model(DEFAULT_MODEL), DEFAULT_MODEL)

    def _linked_lesson(self, query: Mapping[str, str]) -> tuple[str, int]:
        name, part = query.get("lesson", ""), query.get("part", "1")
        if name not in self.catalog.lessons:
            if name:
                self.stale(f"lesson={name[:40]}")
            return "", 1
        if part not in map(str, range(1, len(self.catalog.lessons[name].steps) + 1)):
            self.stale(f"part={part[:40]}")
            return name, 1
        return name, int(part)

    def move_in_lesson(self, part: str) -> None:
        """Go to a step of the lesson, given by its number, or leave the lesson for anything else."""
        if part.isdecimal():
            self.follow({"lesson": self.lesson, "part": part})
        else:
            self.lesson = ""

    def follow(self, query: Mapping[str, str]) -> None:
        """Set up the view that a link, or a step of a lesson, describes."""
        self._stale = []
        self.tell("")
        lesson, part = self._linked_lesson(query)
        if lesson and not query.keys() & {"model", "edited"}:  # Otherwise the link is a whole view already.
            query = {**self.catalog.lessons[lesson].steps[part - 1].view, **query}
        model, name = self._linked_model(query)
        records, source = tuple(hs.examples(model)), EXAMPLES
        if "sequence" in query:
            typed = hs.Record("sequence", query["sequence"][: model_links.LONGEST])
            if is_usable(model, typed):
                records, source = (typed,), TYPED
            else:
                self.stale("the sequence")
        ids = [record.id for record in records]
        view = {"model": model, "model_name": name, "records": records, "source": source, "query": dict(query)}
        view["query"] = {"page": self.page, **query}
        view |= {"page": query.get("page", self.page), "state": "", "index": 0, "position": 0, "seed": 0}
        view |= {"lesson": lesson, "part": part}
        for key, text in query.items():
            if key == "state" and text in model.states:
                view["state"] = text
            elif key == "example" and text in ids:
                view["index"] = ids.index(text)
            elif key in ("position", "seed") and text.isdecimal() and len(text) < 10:
                view[key] = int(text)
            elif key in ("state", "example", "position", "seed"):
                self.stale(f"{key}={text[:40]}")
        self.param.update(**view, **({} if name else {"own_model": model}))

    def settings(self) -> dict[str, str]:
        """The store's part of the link to this view. An upload is never put in a link; a short typed sequence is."""
        query = {"page": self.page}
        if self.model_name:
            query["model"] = self.model_name
        elif packed := self.model.derived(model_links.pack):
            query["edited"] = packed
        if self.dark:
            query["theme"] = "dark"
        if self.lesson:
            query |= {"lesson": self.lesson, "part": str(self.part)}
        record = self.record
        if record and self.source == EXAMPLES and self.index:
            query["example"] = record.id
        elif record and self.source == TYPED and len(self.records) == 1 and len(record.sequence) <= 1000:
            query["sequence"] = record.sequence
        return query | {key: str(getattr(self, key)) for key in ("state", "position", "seed") if getattr(self, key)}
