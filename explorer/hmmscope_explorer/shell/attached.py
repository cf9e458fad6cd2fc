"""Settings that belong to something, as pins belong to one sequence."""

from collections.abc import Callable, Hashable

import hmmscope as hs
from hmmscope_explorer.shell.store import Store
from hmmscope_explorer.shell.views import View


def sequence_key(store: Store, record: hs.Record | None) -> Hashable:
    """Tells one of the sequences in hand from every other."""
    return record and (store.source, record.id, record.sequence)


def attached_text(store: Store, name: str, owner: Hashable) -> str:
    return store.attached.get((name, owner), "")


class Attached:
    """Keeps a view's text parameter `name` with its `owner`. It goes when the owner does, and comes back with it.

    `names` are the parameters on which the owner depends.
    """

    def __init__(self, view: View, name: str, owner: Callable[[], Hashable], *names: str) -> None:
        self._view, self._name, self._find_owner = view, name, owner
        self._owner: Hashable = None
        self._query: object = None
        view.follow(self._update, name, "query", *names)

    def _update(self) -> None:
        store, name, owner = self._view.store, self._name, self._find_owner()
        text = getattr(self._view, name)
        # A new text was either given by a link, for the owner that the link names, or typed for the owner on show.
        # A link that gives none leaves what is kept, but a lesson's step shows just what its text describes.
        linked = store.query.get(name, "" if store.lesson else None)
        is_given = owner == self._owner if store.query is self._query else text == linked
        self._owner, self._query = owner, store.query
        if is_given and text != attached_text(store, name, owner):
            store.attached = {key: own for key, own in (store.attached | {(name, owner): text}).items() if own}
        setattr(self._view, name, attached_text(store, name, owner))
