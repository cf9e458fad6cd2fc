from pathlib import Path
from typing import Annotated, Any

import typer

import hmmscope as hs
from hmmscope.errors import InputError, listing
from hmmscope_explorer.cli import options
from hmmscope_explorer.cli.console import check_output, note
from hmmscope_explorer.cli.reading import Reader, reads_data

_FLAGS = {
    "width": "--width",
    "threshold": "--threshold",
    "colouring": "--colour",
    "view": "--view",
    "selected": "--state",
    "loop_class": "--class",
    "records": "LABELLED",
}


@reads_data
def command(
    reader: Reader,
    model: options.Model,
    kind: Annotated[str, typer.Argument(metavar="KIND", help="graph, emissions, transitions or loops.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="An .svg, .pdf or .png file.")],
    labelled: Annotated[
        str | None,
        typer.Argument(metavar="LABELLED", help="Labelled sequences for loops. By default, the card's table is used."),
    ] = None,
    width: Annotated[float | None, typer.Option(metavar="MM", help="170 by default; a column is about 85.")] = None,
    threshold: Annotated[
        float | None, typer.Option(help="Graph: hide arrows up to this. By default, 0.1, or 0 if it is small.")
    ] = None,
    colour: Annotated[str | None, typer.Option(help="Graph: preference (default), class, Neq or occupancy.")] = None,
    view: Annotated[str | None, typer.Option(help="Graph: states (default), neighbours or classes.")] = None,
    state: Annotated[str | None, typer.Option(help="Graph: the state whose neighbours, or module, to show.")] = None,
    loop_class: options.LoopClass = None,
) -> None:
    """Draw a figure for a paper, and print its caption."""
    from hmmscope_explorer.figures.printing.kinds import options_of, save_figure
    from hmmscope_explorer.figures.printing.saving import format_of

    values = zip(_FLAGS, (width, threshold, colour, view, state, loop_class, labelled), strict=True)
    given: dict[str, Any] = {name: value for name, value in values if value is not None}
    known = options_of(kind)
    format_of(output)  # Before any file is read.
    if unused := [_FLAGS[name] for name in given if name not in known]:
        raise InputError(f"The {kind} figure takes no {listing(unused)}.")
    check_output(output, [model, *([labelled] if labelled else [])])
    loaded = hs.load(model)
    if labelled is not None:
        given |= {"records": reader.read(labelled, loaded), "source": "" if labelled == "-" else Path(labelled).name}
    note(save_figure(loaded, kind, output, **given))
