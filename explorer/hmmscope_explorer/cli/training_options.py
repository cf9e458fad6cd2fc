"""Arguments that `train` and `select` share."""

from typing import Annotated

import typer

import hmmscope as hs
from hmmscope.errors import InputError


def _list_architectures(wanted: bool) -> None:
    if wanted:
        for name, kind in hs.architectures().items():
            print(f"{name}: {kind.summary()}")
            for option, field in kind.model_fields.items():
                print(f"    {option}: {field.description}")
        raise typer.Exit


Inputs = Annotated[
    list[str],
    typer.Argument(metavar="LABELLED...", help="Files or folders of sequences or structures; - is standard input."),
]
Architecture = Annotated[
    str | None, typer.Option(metavar="NAME", help="The kind of model. By default, the one that suits the data.")
]
Emissions = Annotated[
    str | None, typer.Option(metavar="FAMILY", help="What the states emit: categorical, gaussian, or an added family.")
]
ListArchitectures = Annotated[
    bool,
    typer.Option("--architectures", callback=_list_architectures, is_eager=True, help="List them, with their options."),
]
Alphabet = Annotated[
    str | None, typer.Option(metavar="Li_8", help="A reduced protein alphabet: its name, or its groups in quotes.")
]
Options = Annotated[
    list[str] | None, typer.Option("--option", metavar="NAME=VALUE", help="An option of the architecture. May repeat.")
]
Restarts = Annotated[int, typer.Option(min=1, help="Random starts, of which the best is kept.")]
MaxIter = Annotated[int, typer.Option(min=1, help="The most passes over the data.")]
Tol = Annotated[float, typer.Option(min=0, help="Stop once a pass gains less than this for each symbol.")]
Pseudocount = Annotated[float, typer.Option(min=0, help="Added to each expected count.")]


def architecture_options(assignments: list[str] | None, **named: str | None) -> dict[str, str]:
    """Keywords for `hs.train` or `hs.select`."""
    known = {option for kind in hs.architectures().values() for option in kind.model_fields}
    options = {name: value for name, value in named.items() if value is not None}
    for text in assignments or ():
        name, equals, value = text.partition("=")
        name = name.strip().replace("-", "_")
        if not equals or name not in known:
            raise InputError(f"--option takes NAME=VALUE, but was {text!r}. --architectures lists the names.")
        options[name] = value
    return options
