"""A model from the tables on a lecturer's slides. Rows and columns are matched by name, so their order is free."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hmmscope.data.alphabet import Alphabet
from hmmscope.errors import MOST_STATES, InputError, check_range, listing
from hmmscope.model.emissions.categorical import Categorical
from hmmscope.model.ending import END_STATE, END_SYMBOL, with_end_state
from hmmscope.model.files.grids import Grid
from hmmscope.model.hmm import HMM
from hmmscope.model.probabilities import ROUNDING
from hmmscope.numeric import number_or_none

_START = re.compile(r"((start|initial|begin|prior)( prob\w*)?|pi|π|p\(start\))", re.IGNORECASE)
_END = re.compile(r"end|stop", re.IGNORECASE)
_CORNER = re.compile(r"|states?|from\b.*|symbols?|hidden state", re.IGNORECASE)
_LABEL = re.compile(r"label|class", re.IGNORECASE)
_TOTAL = re.compile(r"(row )?(total|sum)", re.IGNORECASE)
_REMARKS = re.compile(r"notes?|remarks?|comments?|description", re.IGNORECASE)
_PREFIX = re.compile(r"^(to|from|emits) (?=.)", re.IGNORECASE)
_CONDITIONAL = re.compile(
    r"p ?\( ?(?:(?:\.\.\.)? ?\| ?(.+?)|(.+?) ?\| ?(?:\.\.\.)?) ?\)", re.IGNORECASE
)  # p(...|H), p(H|...)
_DATE = re.compile(r"\d{1,2}[-. ]+[^\W\d]{3,4}\.?|[^\W\d]{3}[- ]\d{1,2}|\d+[-/.]\d+[-/.]\d+.*")
_WHOLE = re.compile(r"[0-9]+[.,]0+|[0-9]([.,]0+)?E\+00")
_BLANK = ("", "-", "–")


class _Table(NamedTuple):
    title: str  # The file, the sheet and the line above: all that may say what it is.
    where: str
    rows: list[str]
    columns: list[str]
    cells: list[list[str]]

    def transposed(self) -> "_Table":
        return self._replace(
            rows=self.columns, columns=self.rows, cells=[list(column) for column in zip(*self.cells, strict=True)]
        )

    def number(self, row: int, column: int) -> float:
        text = self.cells[row][column]
        value = 0.0 if text in _BLANK else number_or_none(text)
        if value is None:
            why = (
                "A spreadsheet has turned a fraction into a date: type it as =1/6"
                if _DATE.fullmatch(text)
                else "Write a probability like 0.25, 25% or 1/4"
            )
            raise InputError(
                f"{self.where}: row {self.rows[row]}, column {self.columns[column]} holds {text[:40]!r}. {why}."
            )
        return value

    def values(self, rows: Iterable[int], columns: Iterable[int]) -> np.ndarray:
        columns = list(columns)
        return np.array([[self.number(row, column) for column in columns] for row in rows])

    def says(self, stem: str) -> bool:
        return stem in self.title.casefold()


def _name(cell: str) -> str:
    """A die's faces stay 1 to 6 when a spreadsheet has formatted them as 1.00."""
    name = _PREFIX.sub("", unicodedata.normalize("NFKC", cell))
    if found := _CONDITIONAL.fullmatch(name):
        name = found[1] or found[2]
    return f"{float(name.replace(',', '.')):.0f}" if _WHOLE.fullmatch(name) else name


def _is_header(row: list[str], after_gap: bool) -> bool:
    if _CORNER.fullmatch(row[0]):
        return True
    values = [number_or_none(cell) for cell in row[1:] if cell not in _BLANK and not _DATE.fullmatch(cell)]
    if after_gap:
        return any(value is not None and value > 1 for value in values) or values[1:] == [None] * max(
            len(values) - 1, 1
        )
    return len(values) > 1 and all(value is None for value in values)


def _holds_no_number(rows: list[list[str]], column: int) -> bool:
    return all(number_or_none(row[column]) is None for row in rows)


def _names_first(rows: list[list[str]]) -> list[list[str]]:
    """The rows without any column of remarks, and with the one that is headed "state" at the left."""
    columns = list(range(len(rows[0]))) if rows else []
    headings = next((row for row in rows if len(row) - row.count("") > 1), [])
    for at, heading in enumerate(headings):
        if _REMARKS.fullmatch(heading) and _holds_no_number(rows, at):
            columns.remove(at)
        elif heading.casefold() == "state" and any(headings[:at]) and _holds_no_number(rows, at):
            columns.remove(at)
            columns.insert(0, at)
    return [[row[at] for at in columns] for row in rows]


def _tables(grid: Grid) -> Iterator[_Table]:
    """The grid's tables, from the top down. Each has a row of column names, and may have a title."""
    blocks: list[tuple[str, list[list[str]]]] = []
    title, after_gap, rows = "", True, _names_first(grid.rows)
    # A title may stand further left than its table.
    indent = min((list(map(bool, row)).index(True) for row in rows if len(row) - row.count("") > 1), default=0)
    for whole in rows:
        row = whole[indent:]
        if not any(row[1:]):
            title, after_gap = "".join(whole) or title, True
        elif not blocks or _is_header(row, after_gap):
            blocks.append((title, [row]))
            title, after_gap = "", False
        else:
            blocks[-1][1].append(row)
            after_gap = False
    for title, (header, *body) in blocks:
        width = max(at for row in (header, *body) for at, cell in enumerate(row) if cell) + 1
        if not header[width - 1] and not _CORNER.fullmatch(header[0]):  # R leaves out the corner.
            header = ["", *header]
        columns = [at for at in range(1, width) if not _TOTAL.fullmatch(header[at])]
        body = [row for row in body if not _TOTAL.fullmatch(row[0])]
        if body and columns:
            names = [_name(row[0]) for row in body], [_name(header[at]) for at in columns]
            if "" in names[1]:
                raise InputError(
                    f"{grid.name} has a column of values with no name above it. "
                    "With decimal commas, separate cells by semicolons."
                )
            yield _Table(f"{grid.name} {title}", grid.name, *names, [[row[at] for at in columns] for row in body])


def _places(names: list[str], states: list[str]) -> list[int] | None:
    """Where each state is among the names, if all are there once. Case counts only where it has to."""
    for fold in (str, str.casefold):
        folded = list(map(fold, names))
        if len(set(map(fold, states))) == len(states) and all(folded.count(fold(state)) == 1 for state in states):
            return [folded.index(fold(state)) for state in states]
    return None


def _states_of(table: _Table) -> list[str]:
    return [name for name in table.rows if not _START.fullmatch(name) or _places(table.columns, [name])]


def _is_square(table: _Table) -> bool:
    return bool(_states_of(table) and _places(table.columns, _states_of(table)))


def _by_rows(table: _Table) -> _Table:
    """Transitions that have End among their rows, as Eisner's do, have a column for each state."""
    has_end_row = any(map(_END.fullmatch, table.rows)) and not any(map(_END.fullmatch, table.columns))
    return table.transposed() if has_end_row and _is_square(table.transposed()) else table


def _unmatched(tables: list[_Table]) -> InputError | None:
    """The error for transitions in which a name is misspelt or left out, if a table looks like that."""
    for table in sorted(tables, key=lambda each: not each.says("trans")):
        rows, columns = _states_of(table), table.columns
        odd_rows = [name for name in rows if not _places(columns, [name])]
        if odd_rows and (len(odd_rows) < len(rows) or table.says("trans")) and not table.says("emis"):
            others = (name for name in columns if not any(each.fullmatch(name) for each in (_START, _END, _LABEL)))
            odd_columns = [name for name in others if not _places(rows, [name])]
            also = f", and no single row for the column {listing(odd_columns)}" if odd_columns else ""
            return InputError(
                f"{table.where}: the transitions have no single column for the row {listing(odd_rows)}{also}. "
                "Give each state one row and one column, spelt alike."
            )
    return None


def _find_transitions(tables: list[_Table]) -> tuple[_Table, list[str]]:
    square = list(filter(_is_square, tables))
    if not square and (error := _unmatched(tables)):
        raise error
    if len(square) > 1:
        square = [table for table in square if table.says("trans") and not table.says("emis")] or [
            table for table in square if not table.says("emis")
        ]
    if len(square) != 1:
        places = listing(dict.fromkeys(each.where for each in tables)) or "the file"
        found = "No table has" if not square else "Several tables have"
        raise InputError(
            f"{found} the same names on its rows and its columns, as transitions do, in {places}. "
            "Give one such table titled Transitions, and one with a row for each state and a column for each symbol."
        )
    # The header's order is the author's. Rows are what a spreadsheet sorts.
    columns = square[0].columns
    return square[0], [columns[at] for at in sorted(_places(columns, _states_of(square[0])) or [])]


def _oriented(table: _Table, states: list[str]) -> tuple[_Table, list[int]]:
    for each in (table, table.transposed()):
        if (rows := _places(each.rows, states)) is not None:
            if unknown := [name for at, name in enumerate(each.rows) if at not in rows and not _START.fullmatch(name)]:
                raise InputError(
                    f"{table.where} has a row for {listing(unknown)}, but the states are {listing(states)}."
                )
            return each, rows
    raise InputError(
        f"{table.where} has a table with rows {listing(table.rows)}, but needs each of {listing(states)} once."
    )


def model_from_grids(grids: Iterable[Grid], name: str) -> HMM:
    tables = [table for grid in grids for table in _tables(grid)]
    for table in tables:
        check_range(f"The number of rows in {table.where}", len(table.rows), 1, 3 * MOST_STATES)
    tables = list(map(_by_rows, tables))
    square, states = _find_transitions(tables)
    rows, columns = _places(square.rows, states) or [], _places(square.columns, states) or []
    transitions, notes = square.values(rows, columns), []
    ending = [at for at, title in enumerate(square.columns) if at not in columns and _END.fullmatch(title)][:1]
    chances = square.values(rows, ending).sum(axis=1)
    if ending and np.abs(transitions.sum(axis=1) + chances - 1).max() <= ROUNDING:
        going_on = transitions.sum(axis=1, keepdims=True)
        transitions = np.where(going_on > 0, transitions / np.maximum(going_on, 1e-300), np.eye(len(states)))
        notes.append(f"{END_STATE} is a state that emits {END_SYMBOL}, so end each sequence with {END_SYMBOL}.")
    elif ending and transitions.sum(axis=1).min() < 1 - ROUNDING:
        raise InputError(f"{square.where}: each state's transitions, with its chance of ending, must add up to 1.")
    else:
        ending = []
    if np.allclose(transitions.sum(axis=0), 1, atol=0.02) and not np.allclose(transitions.sum(axis=1), 1, atol=0.02):
        transitions = transitions.T
        notes.append("The transitions add up to 1 by column, so each column was read as one state's.")
    starts = [square.values([at], columns)[0] for at in range(len(square.rows)) if at not in rows]
    labels: list[str] = []
    emitted: dict[str, np.ndarray] = {}
    for given in tables:
        table, own_rows = (square, rows) if given is square else _oriented(given, states)
        for at, column in enumerate(table.columns):
            if given is square and at in [*columns, *ending]:
                continue
            is_lone_start = len(table.columns) == 1 and any(map(table.says, ("start", "init")))
            if _LABEL.fullmatch(column) and number_or_none(table.cells[own_rows[0]][at]) is None:
                labels = [table.cells[row][at] for row in own_rows]
            elif is_lone_start or (_START.fullmatch(column) and not _is_a_symbol(table, own_rows, given is square)):
                starts.append(table.values(own_rows, [at])[:, 0])
            elif column in emitted:
                raise InputError(f"{table.where} gives the symbol {column} twice.")
            else:
                emitted[column] = table.values(own_rows, [at])[:, 0]
    if not emitted:
        raise InputError(
            "There is no emission table. Add one with a row for each state and a column for each symbol, "
            "in the same file or a second one."
        )
    if len(starts) > 1:
        raise InputError("The start probabilities are given twice.")
    if not starts:
        notes.append("No start probabilities were given, so all states start equally. A column called start sets them.")
    try:
        alphabet = Alphabet(["_".join(symbol.split()) for symbol in emitted])
        emissions = Categorical(np.column_stack(list(emitted.values())), alphabet, names=states)
        model = HMM(
            starts[0] if starts else np.full(len(states), 1 / len(states)),
            transitions,
            emissions,
            tuple(states),
            tuple(labels),
            name=name,
        )
    except InputError as error:
        raise InputError(f"{listing(dict.fromkeys(each.where for each in tables))}: {error}") from None
    return (with_end_state(model, chances) if ending else model).noting(notes)


def _is_a_symbol(table: _Table, rows: list[int], is_transitions: bool) -> bool:
    """Whether a column called "start" is a word that states emit: the rows add up to 1 with it."""
    if is_transitions or len(table.columns) == 1 or any(map(_LABEL.fullmatch, table.columns)):
        return False
    return bool(np.allclose(table.values(rows, range(len(table.columns))).sum(axis=1), 1, atol=0.02))
