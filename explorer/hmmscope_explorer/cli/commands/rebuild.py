from typing import Annotated

import typer

import hmmscope as hs
from hmmscope_explorer.cli import options
from hmmscope_explorer.cli.console import check_output, check_suffix, emit, note, print_json, print_table, progress_line
from hmmscope_explorer.cli.reading import Reader, reads_data


@reads_data
def command(
    reader: Reader,
    model: options.Model,
    structures: options.Structures,
    prototypes: Annotated[int, typer.Option(help="Fragments to choose from for each letter.")] = 3,
    beam: Annotated[int, typer.Option(help="Partial chains kept at each residue.")] = 500,
    curve: Annotated[
        bool, typer.Option("--curve", help="Print RMSD against the number of prototypes instead.")
    ] = False,
    as_json: options.AsJson = False,
    output: options.Output = None,
) -> None:
    """Rebuild structures from their letters, as a PDB file. The true structure guides this: it predicts nothing."""

    check_output(output, [model, *structures])
    check_suffix(output, [".pdb"], "End it in .pdb.")
    loaded, skipped = hs.load(model), reader.skipped
    with progress_line("Rebuilding"):
        chains = list(skipped.watching(hs.rebuild(loaded, reader.read(structures), prototypes, beam, skipped=skipped)))
        table = hs.rebuilding_curve(loaded, [each.record for each in chains], beam=beam) if curve else None
    if output is not None or not (as_json or curve):
        emit([hs.format_rebuilt(chains)], output)
    if table is not None and as_json:
        print_json(table.reset_index().to_dict("records"))
    elif table is not None:
        rows = ([count, *(f"{value:.2f}" for value in row)] for count, *row in table.itertuples())
        print_table(["prototypes", "mean RMSD", "median", "worst"], rows)
    elif as_json:
        fields = ("id", "rmsd", "residues", "pieces", "prototypes", "letters")
        print_json([{name: getattr(each, name) for name in fields} for each in chains])
    else:
        for each in chains:
            pieces = f" in {each.pieces} pieces, each superposed by itself" if each.pieces > 1 else ""
            note(f"{each.id}: RMSD {each.rmsd:.2f} A over {each.residues} residues{pieces}")
    note(hs.protein.REBUILDING_CAUTION)
