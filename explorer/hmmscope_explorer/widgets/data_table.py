"""A table with any number of rows, of which the browser is sent one page."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from hmmscope_explorer.widgets.markup import action, html, joined, swatch, term
from hmmscope_explorer.widgets.prose import Prose

_LONGEST_CELL, _LONGEST_TIP, _LONGEST_QUOTE = 160, 2_000, 16
_SEARCH = (
    '<input data-field="find" value="{}" placeholder="Find, then Enter" aria-label="Find in the table" maxlength="80">'
)


class SortableTable:
    """Columns of text or numbers, which can be sorted and searched.

    `on_pick` gets the index of a chosen row, and the card with the anchor `shows` is then brought into view.
    """

    def __init__(self, on_pick: Callable[[int], None] | None = None, most_rows: int = 10, shows: str = "") -> None:
        self.columns: Mapping[str, Any] = {}
        self.layout = Prose(on_action=self.act, on_edit=lambda _, text: self.find(text))
        self._on_pick, self._most_rows, self._shows = on_pick, most_rows, shows
        self.colours: Sequence[str] = ()  # If given, each row starts with a swatch.
        self._about: object = None
        self._marked: int | None = None
        self._formats: Mapping[str, str] = {}
        self._tips: Mapping[str, str] = {}
        self._wanted, self._sorted_by, self._is_descending, self._first = "", "", False, 0
        self._order = np.empty(0, int)

    def show(
        self,
        columns: Mapping[str, Any],
        formats: Mapping[str, str] | None = None,
        tips: Mapping[str, str] | None = None,
        about: object = None,
    ) -> None:
        """`formats` holds a format, such as ".1%", for each column of numbers, and `tips` the columns' meanings.

        The search and the marked row last only while the rows are `about` the same object.
        """
        if about is None or about is not self._about:
            self._wanted, self._marked, self._about = "", None, about
        self.columns, self._formats, self._tips = columns, formats or {}, tips or {}
        self.find(self._wanted)

    def mark(self, row: int | None) -> None:
        """Mark the row whose result is on show."""
        self._marked = row
        self._draw()

    def reveal(self, row: int | None) -> None:
        """Mark a row, and turn to its page."""
        if row is not None and row in self.order:
            self._first = self.order.index(row) // self._most_rows * self._most_rows
        self.mark(row)

    @property
    def order(self) -> list[int]:
        """The rows that the search has kept, as they are sorted."""
        return self._order.tolist()

    @property
    def _count(self) -> int:
        return max(map(len, self.columns.values()), default=0)

    def find(self, text: str) -> None:
        """Keep the rows that hold every word of `text`, in any case and column."""
        self._wanted, self._first, self._order = text, 0, np.arange(self._count)
        if self._sorted_by in self.columns:
            values = np.asarray(self.columns[self._sorted_by])
            if self._formats.get(self._sorted_by):  # What is missing comes last either way.
                self._order = np.argsort(values.astype(float) * (-1 if self._is_descending else 1), kind="stable")
            else:
                self._order = np.argsort(values, kind="stable")[:: -1 if self._is_descending else 1]
        if self._count and (words := text.casefold().split()):
            rows = zip(*(own for title, own in self.columns.items() if not self._formats.get(title)), strict=True)
            has_words = np.array([all(map(" ".join(row).casefold().__contains__, words)) for row in rows], bool)
            self._order = self._order[has_words[self._order]]
        self._draw()

    def act(self, name: str) -> None:
        kind, _, rest = name.partition(":")
        if kind == "row" and self._on_pick and rest.isdecimal() and int(rest) < self._count:
            self.mark(int(rest))
            self._on_pick(int(rest))
        elif kind == "sort":
            # Numbers start with the largest, and text with A.
            self._is_descending = not self._is_descending if rest == self._sorted_by else bool(self._formats.get(rest))
            self._sorted_by = rest
            self.find(self._wanted)
        elif kind in ("earlier", "later"):
            first = self._first + self._most_rows * (1 if kind == "later" else -1)
            self._first = first if 0 <= first < len(self._order) else self._first
            self._draw()

    def _heading(self, title: str) -> str:
        order = ("descending" if self._is_descending else "ascending") if title == self._sorted_by else "none"
        label = term(title, self._tips[title]) if title in self._tips else title
        label += {"descending": " ▼", "ascending": " ▲"}.get(order, "")
        kind = "" if self._formats.get(title) else "words"
        return html('<th class="{}" aria-sort="{}">{}</th>', kind, order, action(f"sort:{title}", label, ""))

    def _row(self, row: int) -> str:
        cells = []
        for title, values in self.columns.items():
            if pattern := self._formats.get(title):
                number = format(values[row], pattern).replace("inf", "∞")
                cells.append(html("<td>{}</td>", "–" if np.isnan(values[row]) else number))
            else:
                text = values[row]
                if len(text) > _LONGEST_CELL:
                    text = term(f"{text[:_LONGEST_CELL]}… (cut short)", text[:_LONGEST_TIP])
                text = swatch(self.colours[row], text) if self.colours and not cells else text
                text = action(f"row:{row}", text) if self._on_pick and not cells else text
                cells.append(html('<td class="words">{}</td>', text))
        if not self._on_pick:
            return html("<tr>{}</tr>", joined(cells))
        is_marked = "true" if row == self._marked else "false"
        return html('<tr data-action="row:{}" aria-current="{}">{}</tr>', row, is_marked, joined(cells))

    def _draw(self) -> None:
        rows = self._order[self._first : self._first + self._most_rows].tolist()
        place = f"{self._first + 1:,} to {self._first + len(rows):,} of {len(self._order):,}"
        if not rows:
            place = f"None of the {self._count:,} rows holds “{self._wanted[:_LONGEST_QUOTE]}”."
        pager = [
            html(_SEARCH, self._wanted),
            place,
            action("earlier", "◀ Earlier", "chip"),
            action("later", "Later ▶", "chip"),
        ]
        self.layout.content = html(
            '<div class="sideways"><table class="paged">'
            '<thead><tr>{}</tr></thead><tbody data-shows="{}">{}</tbody></table></div>{}',
            joined(map(self._heading, self.columns)),
            self._shows,
            joined(map(self._row, rows)),
            html('<div class="pager">{}</div>', joined(pager)) if self._count > self._most_rows else "",
        )
