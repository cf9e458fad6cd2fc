"""What the commands that work on whole structures share."""

from typing import Annotated, TypeVar

import typer

import hmmscope as hs
from hmmscope.errors import InputError
from hmmscope_explorer.cli.console import SOME_SKIPPED, note

_Result = TypeVar("_Result")

Structures = Annotated[
    list[str], typer.Argument(metavar="STRUCTURE...", help="PDB, mmCIF or DSSP files, or folders of them.")
]


class LeftOut:
    """Collects the chains that could not be used."""

    def __init__(self) -> None:
        self._errors: list[InputError] = []

    def __call__(self, _: "hs.Record", error: InputError) -> None:
        self._errors.append(error)

    def report(self, results: list[_Result]) -> list[_Result]:
        """Name each one. If there is no result at all, that is one error and not a list."""
        if not results:
            raise self._errors[0]
        for error in self._errors:
            note(f"skipped: {error}")
        return results

    def finish(self) -> None:
        if self._errors:
            raise typer.Exit(SOME_SKIPPED)
