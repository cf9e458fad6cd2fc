"""The store's part of a link: writing it, and reading it back."""

from collections.abc import Mapping
from typing import Any, Protocol

import hmmscope as hs
from hmmscope.api.encoding import is_usable
from hmmscope.errors import InputError
from hmmscope_explorer.shell import model_links
from hmmscope_explorer.shell.catalog import DEFAULT_MODEL, Catalog

EXAMPLES = "the examples"
TYPED = "what you typed"  # On the Learn page, to be shared. A paste may be private, and stays out of links.
LONGEST_TYPED = 1_000
LINKED = ("page", "model", "edited", "own", "example", "sequence", "state", "position", "seed", "lesson", "part")


class Choices(Protocol):
    """What a link needs to know of a visitor."""

    catalog: Catalog
    page: str
    model: hs.HMM
    model_name: str
    own_models: dict[str, hs.HMM]
    own_records: tuple[tuple[hs.Record, ...], str] | None
    records: tuple[hs.Record, ...]
    source: str
    index: int
    lesson: str
    part: int
    dark: bool

    @property
    def record(self) -> hs.Record | None: ...


def store_settings(store: Choices) -> dict[str, str]:
    """An upload is never put in a link: `own` only marks that there was one."""
    query, own, record = {"page": store.page}, [], store.record
    if store.model_name:
        query["model"] = store.model_name
    elif packed := store.model.derived(model_links.pack):
        query["edited"] = packed
    else:
        own.append("model")
    if store.dark:
        query["theme"] = "dark"
    if store.lesson:
        query |= {"lesson": store.lesson, "part": str(store.part)}
    if record and store.source == EXAMPLES:
        query |= {"example": record.id} if store.index else {}
    elif record and store.source == TYPED and len(record.sequence) <= LONGEST_TYPED:
        query["sequence"] = record.sequence
    elif record:
        own.append("sequences")
    query |= {"own": ",".join(own)} if own else {}
    return query | {key: str(getattr(store, key)) for key in ("state", "position", "seed") if getattr(store, key)}


class LinkedView:
    """The `values` for a store that a link describes, its `stale` settings, and a `warning` of what it cannot hold."""

    def __init__(self, store: Choices, query: Mapping[str, str]) -> None:
        self._store, self.stale, self._lost = store, list[str](), list[str]()
        lesson, part = self._lesson(query)
        if lesson and not query.keys() & {"model", "edited", "own"}:  # Otherwise the link is a whole view already.
            query = {**store.catalog.lessons[lesson].steps[part - 1].view, **query}
        query = {"page": store.page, **query}
        model, name = self._model(query)
        records, source = self._records(query, model)
        self.values: dict[str, Any] = {"page": query["page"], "query": query, "lesson": lesson, "part": part}
        self.values |= {"model": model, "model_name": name, "records": records, "source": source}
        self.values |= {
            "state": "",
            "index": store.index if "own" in query and records is store.records else 0,
            "position": 0,
            "seed": 0,
        }
        if not self._lost:  # What was picked in one model or sequence would mislead in another.
            self._select(query, model, [record.id for record in records])

    @property
    def warning(self) -> str:
        if not self._lost:
            return ""
        shown = self.values["model"].name if "model" in self._lost else self.values["source"]
        return f"A link cannot hold your own {' or '.join(self._lost)}, so this shows {shown}. Open yours again."

    def _lesson(self, query: Mapping[str, str]) -> tuple[str, int]:
        lessons, name, part = self._store.catalog.lessons, query.get("lesson", ""), query.get("part", "1")
        if name not in lessons:
            self.stale += [f"lesson={name[:40]}"] * bool(name)
            return "", 1
        if part not in map(str, range(1, len(lessons[name].steps) + 1)):
            self.stale.append(f"part={part[:40]}")
            return name, 1
        return name, int(part)

    def _model(self, query: Mapping[str, str]) -> tuple[hs.HMM, str]:
        store = self._store
        try:
            if "edited" in query:
                return model_links.unpack(query["edited"]), ""
            if "model" in query:
                return store.catalog.model(query["model"]), query["model"]
        except InputError:
            self.stale.append("the edited model" if "edited" in query else f"model={query['model'][:40]}")
        if "model" in query.get("own", ""):
            if store.own_models:
                return [*store.own_models.values()][-1] if store.model_name else store.model, ""
            self._lost.append("model")
        return (store.model, store.model_name) if store.model else (store.catalog.model(DEFAULT_MODEL), DEFAULT_MODEL)

    def _records(self, query: Mapping[str, str], model: hs.HMM) -> tuple[tuple[hs.Record, ...], str]:
        if "sequence" in query:
            typed = hs.Record("sequence", query["sequence"][: model_links.LONGEST])
            if is_usable(model, typed):
                return (typed,), TYPED
            self.stale.append("the sequence")
        if "sequences" in query.get("own", ""):
            if self._store.own_records:
                return self._store.own_records
            self._lost.append("sequences")
        return tuple(hs.examples(model)), EXAMPLES

    def _select(self, query: Mapping[str, str], model: hs.HMM, ids: list[str]) -> None:
        for key, text in query.items():
            if key == "state" and text in model.states:
                self.values["state"] = text
            elif key == "example" and text in ids:
                self.values["index"] = ids.index(text)
            elif key in ("position", "seed") and text.isdecimal() and len(text) < 10:
                self.values[key] = int(text)
            elif key in ("state", "example", "position", "seed"):
                self.stale.append(f"{key}={text[:40]}")
