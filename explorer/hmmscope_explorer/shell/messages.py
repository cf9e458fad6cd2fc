"""What is said to one visitor, under the header."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager

import param

from hmmscope.errors import InputError, notes_to

NO_MESSAGE = ("", "")


class Messages(param.Parameterized):
    message = param.Tuple(NO_MESSAGE, doc="Severity and plain text of the latest message.")
    notes = param.Dict({}, doc="The library's notes, by what caused them. None stands for a click.")

    def tell(self, text: str, severity: str = "info") -> None:
        self.message = (severity if text else "", text)

    def report(self, error: InputError) -> None:
        self.tell(str(error), "error")

    def set_notes(self, cause: Hashable, texts: Iterable[str]) -> None:
        """Put these notes in the place of the earlier ones from the same cause."""
        texts = tuple(dict.fromkeys(texts))
        if texts != self.notes.get(cause, ()):
            self.notes = {key: own for key, own in (self.notes | {cause: texts}).items() if own}

    def add_notes(self, cause: Hashable, texts: Iterable[str]) -> None:
        self.set_notes(cause, [*self.notes.get(cause, ()), *texts])

    @contextmanager
    def listening(self, cause: Hashable = None) -> Iterator[None]:
        """Show the library's notes from this block, in the place of those from the last time with this `cause`."""
        heard: list[str] = []  # The library's own threads may add to it, and must not touch the page.
        try:
            with notes_to(heard.append):
                yield
        finally:
            if heard or cause is not None:
                self.set_notes(cause, heard)

    @contextmanager
    def reporting(self, cause: Hashable = None) -> Iterator[None]:
        """`listening`, and show an `InputError` to the visitor in place of raising it."""
        try:
            with self.listening(cause):
                yield
        except InputError as error:
            self.report(error)
