"""What each column of a table is for: parting the sequences, naming the positions, labels or observations."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from hmmscope.data.account import NO_COLUMN, Choices
from hmmscope.data.cells import plain_name
from hmmscope.data.columns import Column
from hmmscope.data.headings import CALENDAR, ROW_NAMES, TIMES, names_ids, names_labels, names_sequences
from hmmscope.data.source import Reader
from hmmscope.data.spelling import BIOLOGICAL, LONGEST_WORD, spelling_of_letters
from hmmscope.errors import InputError, listing

_SAMPLED_ROWS = 5_000
_FEWEST_STEPS = 5  # Rows that must rise before an unknown column is taken for the time.


@dataclass
class Roles:
    observed: list[Column] = field(default_factory=list)
    id: Column | None = None
    times: list[Column] = field(default_factory=list)
    label: Column | None = None
    has_a_sequence_a_row: bool = False


def _steps(column: Column, ids: Column | None) -> np.ndarray:
    """The differences between successive numbers of each sequence, in the first rows."""
    values = column.numbers[:1000]
    codes = np.zeros(len(values)) if ids is None else ids.factors[0][:1000]
    order = np.argsort(codes, kind="stable")
    steps = np.diff(values[order])[np.diff(codes[order]) == 0]
    return steps[~np.isnan(steps)]


def _counts_time(column: Column, ids: Column | None, is_first: bool) -> bool:
    """Whether it is called a time and runs one way, or rises: by one or, as the first, in equal or whole steps."""
    name = plain_name(column.name)
    if column.kind != "number":
        return column.kind == "date" or name in CALENDAR or (name in TIMES and len(set(column.sample)) > 10)
    if name in CALENDAR or name in ROW_NAMES:
        return True
    steps = _steps(column, ids)
    if name in TIMES or names_ids(column.name):
        return bool((steps >= 0).mean() > 0.9 or (steps < 0).all()) if len(steps) else True
    if len(steps) < _FEWEST_STEPS - 1 or not (steps > 0).all():
        return False
    are_whole = not (np.nan_to_num(column.numbers[:1000]) % 1).any()
    if is_first:
        return are_whole or np.allclose(steps, steps[0], rtol=1e-2)
    return are_whole and bool((steps == 1).all())


def _repeats(column: Column) -> bool:
    codes, cells = column.factors
    return len(cells) < int((codes >= 0).sum()) or bool((codes < 0).mean() > 0.5)


def _names_blocks(column: Column, columns: Sequence[Column]) -> bool:
    """Whether it is text, each value's rows stand together, and no other column has the same words."""
    if column.kind != "text":
        return False
    codes, others = column.factors[0], (each for each in columns if each is not column and each.kind == "text")
    return bool((np.diff(codes[codes >= 0]) >= 0).all()) and not any(
        {*each.sample} & {*column.sample} for each in others
    )


def _restarts_the_time(column: Column, time: Column) -> bool:
    """Whether the times repeat, but never for one value of this column."""
    cells, times = (list(map(str, each.take(slice(_SAMPLED_ROWS)).tolist())) for each in (column, time))
    return len(set(times)) < len(times) == len(set(zip(cells, times, strict=True))) > 2 * len(set(cells))


def holds_sequences(column: Column, model: Reader | None, is_alone: bool) -> bool:
    """Whether each cell is a whole sequence. `is_alone` is whether there are no numbers to read instead."""
    cells, alphabet = column.sample, model and model.alphabet
    if column.kind not in ("text", "number") or not cells or (model and model.reads_numbers):
        return False
    length = float(np.median(list(map(len, cells))))
    if column.kind == "number" and (column.cells.dtype.kind != "O" or not (alphabet or names_sequences(column.name))):
        return False
    if alphabet:
        spelt = [alphabet.split(alphabet.clean(cell)) for cell in cells[:20]]
        known = [len(each) > 1 and sum(symbol in alphabet for symbol in each) > 0.9 * len(each) for each in spelt]
        return 2 * sum(known) > len(known)
    is_varied = len(set(cells)) > len(cells) / 2
    is_biological = spelling_of_letters("".join(cells)) in BIOLOGICAL and not any(" " in cell for cell in cells)
    if length >= LONGEST_WORD:
        return is_biological or names_sequences(column.name) or (is_alone and is_varied)
    is_spelt_so = is_biological and is_alone and all(map(str.isupper, cells)) and length >= 5
    return is_varied and length > 1 and (names_sequences(column.name) or is_spelt_so)


class _Chooser:
    """Hands out the columns, each to one role: first as the user says, then as the model does, then by rule."""

    def __init__(self, columns: Sequence[Column], name: str, choices: Choices, model: Reader | None) -> None:
        self._all, self._name, self._choices, self._model = list(columns), name, choices, model
        self._free = [column for column in columns if column.kind != "empty"]
        self.roles = Roles()

    def _find(self, name: str) -> Column | None:
        exact = [column for column in self._all if column.name == name]
        found = exact or [column for column in self._all if plain_name(column.name) == plain_name(name)]
        if len(found) > 1:
            raise InputError(f"{self._name} has {len(found)} columns called {name}. Give each a name of its own.")
        return found[0] if found else None

    def _take(self, column: Column) -> Column:
        if column in self._free:
            self._free.remove(column)
        return column

    def _chosen(self, name: str | None, option: str) -> Column | None:
        if name is None or (name == NO_COLUMN and self._find(name) is None):
            return None
        column = self._find(name)
        if column is None and name.isdecimal() and len(name) < 6 and 1 <= int(name) <= len(self._all):
            column = self._all[int(name) - 1]
        if column is None:
            names = listing(each.name for each in self._all if each.name)
            raise InputError(f"{self._name} has no column {name} for {option}. Its columns are {names}.")
        return self._take(column)

    def _first(self, test: Callable[[Column], bool]) -> Column | None:
        """The first free column that passes, unless it is the last that could be observed."""
        wants_numbers = self._model is not None and self._model.reads_numbers
        for column in self._free:
            others = [each for each in self._free if each is not column and each.kind != "date" and each.name]
            remains = self.roles.observed or any(each.kind == "number" or not wants_numbers for each in others)
            if remains and test(column):
                return self._take(column)
        return None

    def choose(self) -> Roles:
        roles, choices = self.roles, self._choices
        roles.id, roles.label = self._chosen(choices.id, "--id"), self._chosen(choices.label, "--label")
        roles.times = [column for column in [self._chosen(choices.time, "--time")] if column]
        roles.observed = [column for name in choices.columns or () if (column := self._chosen(name, "--columns"))]
        if not roles.observed and self._model and self._model.features:
            named = [self._find(feature) for feature in self._model.features]
            if all(column and not column.is_unnamed for column in named):
                roles.observed = [self._take(column) for column in named if column]
        if choices.format == "rows" or self._find_sequences():
            return self._for_rows()
        self._find_ids_and_times()
        if choices.label is None:
            roles.label = self._first(lambda column: names_labels(column.name))
        roles.observed = roles.observed or self._observations()
        words = [each for each in self._free if each.kind == "text" and _repeats(each)]
        if choices.label is None and roles.label is None and len(words) == 1:
            roles.label = self._take(words[0])
        return roles

    def _find_sequences(self) -> bool:
        roles = self.roles
        is_alone = not any(each.kind == "number" and not names_ids(each.name) and each.name for each in self._free)
        candidates = [each for each in roles.observed or self._free if holds_sequences(each, self._model, is_alone)]
        candidates = [
            each for each in candidates if roles.observed or not (names_labels(each.name) or names_ids(each.name))
        ]
        if not candidates or len(roles.observed) > 1:
            return False
        # Labels are as long as their sequences, and have fewer kinds of letter.
        best = max(
            candidates,
            key=lambda each: (names_sequences(each.name), len("".join(each.sample)), len(set("".join(each.sample)))),
        )
        roles.observed = [self._take(best)]
        return True

    def _for_rows(self) -> Roles:
        roles = self.roles
        roles.has_a_sequence_a_row = True
        if roles.observed and self._choices.label is None:
            lengths = list(map(len, roles.observed[0].sample))
            roles.label = self._first(
                lambda each: (
                    (max(lengths) > 8 and list(map(len, each.sample)) == lengths and not names_ids(each.name))
                    or (names_labels(each.name) and len("".join(each.sample)) > sum(lengths) / 4 > len(lengths))
                )
            )
        if self._choices.id is None:
            roles.id = self._first(lambda each: names_ids(each.name)) or self._first(
                lambda each: (
                    each.kind == "text" and (bool(roles.observed) or (not _repeats(each) and each is self._all[0]))
                )
            )
        roles.observed = roles.observed or [each for each in self._free if each.name]
        return roles

    def _find_ids_and_times(self) -> None:
        roles, choices = self.roles, self._choices
        if choices.id is None:
            roles.id = self._first(lambda each: names_ids(each.name) and _repeats(each))
            clock = next((each for each in [*roles.times, *self._free] if _is_a_clock(each, roles)), None)
            others = [each for each in self._free if each is not clock and not names_labels(each.name)]
            if roles.id is None and clock:
                roles.id = self._first(
                    lambda each: (
                        each in others
                        and (each.kind == "text" or each is self._all[0])
                        and not _is_a_clock(each, roles)
                        and _restarts_the_time(each, clock)
                    )
                )
            roles.id = roles.id or self._first(
                lambda each: each in others and _names_blocks(each, self._free) and _repeats(each)
            )
        kinds = [each.kind for each in [*self._free, *roles.observed]]
        first = self._free[:1] if "date" not in kinds and kinds.count("number") > 1 else []
        times = list(iter(lambda: self._first(lambda each: _counts_time(each, roles.id, each in first)), None))
        row_names = self._first(
            lambda each: each is self._all[0] and (not each.name or (names_ids(each.name) and not _repeats(each)))
        )
        if choices.time is None:
            dates = [each for each in times if each.kind == "date" or plain_name(each.name) in CALENDAR]
            named = [each for each in times if plain_name(each.name) not in ROW_NAMES]
            roles.times = [each for each in dates if each.kind == "date"] or dates or (named or times)[:1]
            roles.times = roles.times or [column for column in [row_names] if column]
        elif choices.time == NO_COLUMN:
            self._free = [each for each in self._all if each in self._free or (each in times and each.name)]

    def _observations(self) -> list[Column]:
        model = self._model
        numbers = [each for each in self._free if each.kind == "number"]
        words = [each for each in self._free if each.kind == "text"]
        if model and model.alphabet:
            known = [each for each in self._free if _is_spelt_in(each, model)]
            found = known or words or numbers
        else:
            found = numbers or ([] if model and model.reads_numbers else words)
        if not found:
            wanted = "numbers" if model and model.reads_numbers else "numbers or symbols"
            names = listing(each.name for each in self._all if each.name)
            raise InputError(f"{self._name} has no column of {wanted} to read. Its columns are {names}.")
        is_wide = found[0].kind == "number" and _are_successive(found) and self._has_row_names()
        if is_wide or (len(found) > 1 and (found[0].kind == "text" or (model and model.alphabet))):
            raise InputError(
                f"{self._name} has the columns {listing(each.name for each in found)}. If each row is a sequence, say "
                "--input-format rows. If each row is a position, name what is observed with --columns, and any "
                "labels with --label."
            )
        return [self._take(each) for each in found]

    def _has_row_names(self) -> bool:
        first = self._all[0]
        return (first.kind == "text" and not _repeats(first)) or (names_ids(first.name) and not _repeats(first))


def _is_a_clock(column: Column, roles: Roles) -> bool:
    return column in roles.times or column.kind == "date" or plain_name(column.name) in TIMES | CALENDAR


def _is_spelt_in(column: Column, model: Reader) -> bool:
    assert model.alphabet is not None
    cells = Counter(model.alphabet.clean("_".join(cell.removesuffix(".0").split())) for cell in column.sample)
    return 2 * sum(count for cell, count in cells.items() if cell in model.alphabet) > cells.total()


def _are_successive(columns: Sequence[Column]) -> bool:
    """Whether four or more headings count up, as in t1, t2 or 1990, 1991."""
    found = [re.fullmatch(r"(\D*)(\d{1,6})", column.name) for column in columns]
    names = [(each[1], int(each[2])) for each in found if each]
    counts_up = all(stem == other and after > before for (stem, before), (other, after) in pairwise(names))
    return len(names) == len(columns) >= 4 and counts_up


def roles_of(columns: Sequence[Column], name: str, choices: Choices, model: Reader | None) -> Roles:
    return _Chooser(columns, name, choices, model).choose()
