"""The dates, times or indices of a table's rows."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from hmmscope.numeric import format_values


def _texts(cells: np.ndarray) -> list[str]:
    if cells.dtype.kind == "f":
        return format_values(cells[:, None])
    if cells.dtype.kind == "S":
        return [" ".join(cell.decode(errors="replace").split()) or "NA" for cell in cells.tolist()]
    if cells.dtype.kind == "M":
        return [text.replace("T", " ") for text in np.datetime_as_string(cells, unit="auto").tolist()]
    return [" ".join(str(cell).split()) if cell is not None and str(cell) != "nan" else "NA" for cell in cells.tolist()]


class Positions(Sequence[str]):
    """A name for each position, from one array or from several such as year and month.

    They are turned into text only when asked for, since most of a long series' are never shown.

    >>> list(Positions([np.array([1980.0, 1980.0]), np.array(["Jan", "Feb"])], "year month"))
    ['1980 Jan', '1980 Feb']
    """

    def __init__(self, arrays: Sequence[np.ndarray], title: str = "") -> None:
        self._arrays, self.title = arrays, title

    def __len__(self) -> int:
        return len(self._arrays[0])

    def __iter__(self) -> Iterator[str]:
        texts = list(map(_texts, self._arrays))
        return iter(texts[0]) if len(texts) == 1 else map(" ".join, zip(*texts, strict=True))

    def __getitem__(self, at: Any) -> Any:
        part = Positions([array[at if isinstance(at, slice) else [at]] for array in self._arrays], self.title)
        return part if isinstance(at, slice) else next(iter(part))

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        return start + list(self[start:stop]).index(value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __hash__(self) -> int:
        return hash(len(self))

    def __repr__(self) -> str:
        return f"<{len(self):,} positions from {self[0]} to {self[-1]}>" if len(self) else "<no positions>"
