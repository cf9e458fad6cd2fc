"""What the Learn page's tools share."""

from collections.abc import Callable
from typing import Any, ClassVar

import hmmscope as hs
from hmmscope.errors import InputError
from hmmscope_explorer.shell.store import Store
from hmmscope_explorer.shell.store_links import LONGEST_TYPED, TYPED
from hmmscope_explorer.shell.views import View
from hmmscope_explorer.widgets import controls

STAND_IN = "casino"


class Tool(View):
    title: ClassVar[str]

    @property
    def small_model(self) -> hs.HMM:
        """The current model or, if that is too large to work on by hand, a stand-in."""
        return self.store.model if hs.teaching.is_editable(self.store.model) else hs.load(STAND_IN)

    @property
    def stand_in_note(self) -> str:
        """Why the stand-in is on show, if it is."""
        if hs.teaching.is_editable(self.store.model):
            return ""
        return (
            f" This uses {STAND_IN}, not {self.store.model.name[:30]}: it needs a plain table of up to "
            f"{hs.teaching.MOST_STATES} states and {hs.teaching.MOST_SYMBOLS} symbols."
        )


class TypedSequence:
    """A field that shows the sequence in hand, and takes the visitor's own in its place."""

    def __init__(self, store: Store, model: Callable[[], hs.HMM], **options: Any) -> None:
        self._store, self._model, self._shown = store, model, ""
        self.widget = controls.field("Sequence", width=None, sizing_mode="stretch_width", **options)
        self.widget.param.watch(self._typed, "value")

    def show(self, sequence: str) -> None:
        self._shown = self.widget.value = sequence[:LONGEST_TYPED]

    def _typed(self, event: Any) -> None:
        if event.new != self._shown:
            with self._store.reporting():
                self.take(event.new)

    def take(self, text: str) -> None:
        if len(text) > LONGEST_TYPED:
            raise InputError(f"Up to {LONGEST_TYPED:,} characters can be typed here. Paste more on the Decode page.")
        model = self._model()
        clean = hs.as_read(model, hs.Record("Your sequence", text))
        if model is not self._store.model:
            self._store.choose_model(STAND_IN)
        self._store.use_records([hs.Record("sequence", clean)], TYPED)
