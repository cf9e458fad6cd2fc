"""Opening files, and reading the records in them."""

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from hmmscope.data.account import Choices, Reading
from hmmscope.data.reading import read_records
from hmmscope.data.records import Record
from hmmscope.data.source import Reader, Skipped, Source, unpacked
from hmmscope.errors import InputError, note

FilePath = str | os.PathLike[str]
ASSETS = Path(str(files("hmmscope_assets")))
LARGEST_UNPACKED = 200_000_000  # Bytes of a model file, or of anything handed over in memory.


@contextmanager
def file_blocks(path: FilePath, limit: float) -> Iterator[tuple[Iterator[bytes], str]]:
    if path == "-":
        yield unpacked(sys.stdin.buffer, "standard input", limit), "standard input"
        return
    try:
        stream = Path(path).open("rb", buffering=0)  # noqa: SIM115
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    with stream:
        yield unpacked(stream, Path(path).name, limit), Path(path).name


@contextmanager
def opened(path: FilePath, model: Reader | None = None, limit: float = float("inf")) -> Iterator[Source]:
    """A file as text. `-` is standard input."""
    with file_blocks(path, limit) as (blocks, name):
        yield Source(blocks, name, model)


def _unpacked(content: bytes | str, name: str) -> Iterator[bytes]:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return unpacked(io.BytesIO(data), name, LARGEST_UNPACKED)


def in_memory(content: bytes | str, name: str, model: Reader | None = None, **choices: Any) -> Source:
    return Source(_unpacked(content, name), name, model, Choices.of(**choices))


def _records(
    blocks: Iterable[bytes],
    name: str,
    model: Reader | None,
    on_read: Callable[[Reading], object] | None = None,
    skipped: Skipped | None = None,
    **choices: Any,
) -> Iterator[Record]:
    source = Source(blocks, name, model, Choices.of(**choices), skipped)
    yield from read_records(source)
    if on_read:
        on_read(source.reading)


def stream(path: FilePath, model: Reader | None = None, **options: Any) -> Iterator[Record]:
    """`read`, one record at a time. A table is still held whole."""
    with file_blocks(path, float("inf")) as (blocks, name):
        yield from _records(blocks, name, model, **options)


def read(
    path: FilePath,
    model: Reader | None = None,
    *,
    format: str | None = None,
    columns: str | Sequence[str] | None = None,
    id: str | None = None,
    time: str | None = None,
    label: str | None = None,
    on_read: Callable[[Reading], object] | None = None,
    skipped: Skipped | None = None,
) -> list[Record]:
    """The records in a file, gzipped or not, whose format is told from its contents. `-` is standard input.

    Args:
        model: The model that they are for. Its alphabet, classes and features settle what the file leaves open.
        format: One of `input_formats()`, to overrule the contents.
        columns: The names of a table's columns that are observed.
        id, time, label: The columns that part the sequences, name the positions and give labels. `"none"` is no column.
        on_read: Is handed a `Reading`, which says in a line how the file was read. Try `print`.
        skipped: Is handed the name and the error of each record that cannot be read. By default each is an
            `InputNote`. If no record can be read, that is an error.
    """
    choices = {"format": format, "columns": columns, "id": id, "time": time, "label": label}
    return list(stream(path, model, on_read=on_read, skipped=skipped, **choices))


def parse(content: bytes | str, name: str = "the text", model: Reader | None = None, **options: Any) -> list[Record]:
    """`read`, for contents that are already in memory.

    >>> parse(">p1\\nMKVLAAGIE\\nHHHEEECCC\\n")[0].labels
    'HHHEEECCC'
    >>> _ = parse("year,count\\n1900,13\\n1901,NA\\n", "quakes.csv", on_read=print)
    quakes.csv: 1 sequence, 2 positions by year; count; 1 value missing
    """
    return list(_records(_unpacked(content, name), name, model, **options))


def _read_folder(folder: Path, model: Reader | None, options: dict[str, Any]) -> list[Record]:
    records: list[Record] = []
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts):
            try:
                records += read(path, model, **options)
            except InputError as error:
                note(f"Skipped {path.name}: {error}")
    if not records:
        raise InputError(f"The folder {folder} holds no file of sequences or structures.")
    return records


def read_all(paths: Iterable[FilePath] | FilePath, model: Reader | None = None, **options: Any) -> list[Record]:
    """The records in these files and folders. In a folder, a file that cannot be read is skipped with a note."""
    listed = paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    return [
        record
        for path in listed
        for record in (
            _read_folder(Path(path), model, options) if Path(path).is_dir() else read(path, model, **options)
        )
    ]


def stream_content(
    content: bytes | str, name: str, model: Reader | None = None, **choices: Any
) -> tuple[Reading, Iterator[Record]]:
    """`parse`, one record at a time. The `Reading` fills in as they are read, so it also says how far a failure got."""
    source = in_memory(content, name, model, **choices)
    return source.reading, read_records(source)


def unpacked_size(content: bytes, name: str) -> int:
    """The bytes in a file once it is unzipped. One that is too large for `parse` is refused."""
    return sum(map(len, _unpacked(content, name)))


def read_text(path: FilePath) -> str:
    """A file's text, whatever its encoding, and gzipped or not."""
    with opened(path) as source:
        return source.text()
