"""Reading a training set that is spread over files and folders."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hmmscope.data.files import FilePath, read
from hmmscope.data.records import Record
from hmmscope.data.source import Reader
from hmmscope.errors import InputError, note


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
