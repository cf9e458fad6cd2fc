"""Arguments that several commands take."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from hmmscope.errors import InputError

_Value = TypeVar("_Value")

Model = Annotated[str, typer.Argument(metavar="MODEL", help="A bundled model's name, or a model file.")]
Labelled = Annotated[str, typer.Argument(metavar="LABELLED", help="Sequences with true labels; - is standard input.")]
Structures = Annotated[
    list[str], typer.Argument(metavar="STRUCTURE...", help="PDB, mmCIF or DSSP files, or folders of them.")
]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, not to the screen.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Decoder = Annotated[
    str | None, typer.Option(help="posterior, viterbi or posterior-viterbi. By default, the model's own.")
]


def assignments(text: str, convert: Callable[[str], _Value], option: str, example: str) -> dict[str, _Value]:
    """Read `H=15,E=9` into a dictionary."""
    pairs = [part.rpartition("=") for part in text.split(",") if part.strip()]
    try:
        values = {name.strip(): convert(value) for name, _, value in pairs}
    except ValueError:
        values = {}
    if not values or "" in values or len(values) < len(pairs):
        raise InputError(f"{option} takes each class once with a number, as in {example}, but was {text!r}.")
    return values


def state_counts(text: str | None) -> dict[str, int] | int | None:
    if text is None:
        return None
    return int(text) if text.strip().isdecimal() else assignments(text, int, "--states", "H=15,E=9,C=12")
