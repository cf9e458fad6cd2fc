"""Arguments that several commands take."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

Command = Callable[..., None]
Model = Annotated[str, typer.Argument(metavar="MODEL", help="A bundled model's name, or a model file.")]
Labelled = Annotated[str, typer.Argument(metavar="LABELLED", help="Sequences with true labels; - is standard input.")]
LoopClass = Annotated[str | None, typer.Option("--class", help="The class that plays the loop. By default, coil.")]
Structures = Annotated[
    list[str], typer.Argument(metavar="STRUCTURE...", help="PDB, mmCIF or DSSP files, or folders of them.")
]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, not to the screen.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Decoder = Annotated[
    str | None, typer.Option(help="posterior, viterbi or posterior-viterbi. By default, the model's own.")
]


def taking(group: Callable[..., Any], then: Callable[[Any], None] = lambda _: None) -> Callable[[Command], Command]:
    """Give a command the options in `group`'s signature in place of its first parameter, which gets what they make."""
    added = [each.replace(kind=each.KEYWORD_ONLY) for each in inspect.signature(group).parameters.values()]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(*given: Any, **arguments: Any) -> None:
            made = group(**{each.name: arguments.pop(each.name) for each in added})
            command(made, *given, **arguments)
            then(made)

        parameters = [*list(inspect.signature(command).parameters.values())[1:], *added]
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_options

    return decorate
