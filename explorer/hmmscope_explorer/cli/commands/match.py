from typing import Annotated

import typer

import hmmscope as hs
from hmmscope_explorer.cli import options
from hmmscope_explorer.cli.console import print_json, print_table
from hmmscope_explorer.cli.reading import Reader, reads_data
from hmmscope_explorer.figures.naming import titles_of


@reads_data
def command(
    reader: Reader,
    model: options.Model,
    other: Annotated[str, typer.Argument(metavar="OTHER", help="The model to match it to.")],
    source: Annotated[
        str | None, typer.Argument(metavar="INPUT", help="Sequences that both read. By default, the examples.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Find which states of two models take the same positions."""
    first = hs.load(model)
    match = hs.match_states(first, hs.load(other), None if source is None else reader.read(source, first))
    table = match.table.reset_index()
    titled = table.assign(state=first.titles, closest=titles_of(match.second, table["closest"]))
    if as_json:
        if first.state_info or match.second.state_info:
            table = table.assign(title=titled["state"], closest_title=titled["closest"])
        print_json({"states": table.to_dict("records"), "overlap": match.overlap.to_dict("index")})
        return
    print_table(
        ["state", f"closest in {match.second.name}", "overlap", "mutual", "positions"],
        (
            [state, closest, f"{overlap:.2f}", "yes" if is_mutual else "no", f"{positions:,.0f}"]
            for state, closest, overlap, is_mutual, positions in titled.itertuples(index=False)
        ),
    )
