"""The options with which every command reads its data, and the line that says back how it was read."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import Annotated, Any

import typer

import hmmscope as hs
from hmmscope_explorer.cli.console import note
from hmmscope_explorer.cli.skipping import Skipped

_OPTIONS = {
    "format": (
        "--input-format",
        "NAME",
        "Overrule the contents: table, rows, numbers, words, letters, fasta, three-line, pdb and more.",
    ),
    "columns": ("--columns", "A,B", "A table's columns that are observed."),
    "id": ("--id", "COLUMN", "The column that parts the sequences, or none."),
    "time": ("--time", "COLUMN", "The column that names the positions, or none."),
    "label": ("--label", "COLUMN", "The column of labels, or none."),
}


class Reader:
    """Reads files as the options say. Records that cannot be read go to `skipped`."""

    def __init__(self, **choices: str | None) -> None:
        self.skipped = Skipped()
        self._options: dict[str, Any] = choices | {"on_read": self._say, "skipped": self.skipped.say}

    def _say(self, reading: "hs.Reading") -> None:
        note(str(reading))

    def stream(self, path: str, model: "hs.HMM") -> Iterator["hs.Record"]:
        return hs.stream(path, model, **self._options)

    def read(self, paths: Iterable[str] | str, model: "hs.HMM | None" = None) -> list["hs.Record"]:
        return hs.read_all(paths, model, **self._options)


def reads_data(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options in place of its first parameter, which is then handed a `Reader`."""

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        reader = Reader(**{name: arguments.pop(f"input_{name}") for name in _OPTIONS})
        command(reader, **arguments)
        reader.skipped.finish()

    own = list(inspect.signature(command).parameters.values())[1:]
    added = [
        inspect.Parameter(
            f"input_{name}",
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[str | None, typer.Option(flag, metavar=metavar, help=help)],
        )
        for name, (flag, metavar, help) in _OPTIONS.items()
    ]
    with_options.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *added]}
    return with_options
