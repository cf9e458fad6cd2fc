from typing import Annotated

import typer

import hmmscope as hs
from hmmscope_explorer.cli import options
from hmmscope_explorer.cli.console import note, print_json, print_table, progress_line
from hmmscope_explorer.cli.reading import Reader, reads_data

_FORMATS = {"gain": "+.2f", "folds won": ".0f", "p": ".3f"}


@reads_data
def command(
    reader: Reader,
    labelled: options.Labelled,
    study: Annotated[str, typer.Option(help="paper (MHMM, RMHMM, PRMHMM), lags, or states.")] = "paper",
    folds: Annotated[int, typer.Option(help="The number of folds.")] = 5,
    seed: options.Seed = 0,
    as_json: options.AsJson = False,
) -> None:
    """Cross-validate emissions with memory and accessibility against a three-state HMM."""

    records = reader.read(labelled)
    with progress_line("Comparing") as show:
        result = hs.compare_contexts(records, study, folds=folds, seed=seed, progress=show)
    if as_json:
        print_json(
            {
                decoder: {
                    "scores": result.scores(decoder).to_dict("index"),
                    "residue_gains": result.residue_gains(decoder).to_dict(),
                }
                for decoder in hs.protein.DECODERS
            }
        )
    for decoder in () if as_json else hs.protein.DECODERS:
        scores = result.scores(decoder)
        rows = (
            [name, *(format(value, _FORMATS.get(column, ".2f")) for column, value in row.items())]
            for name, row in scores.iterrows()
        )
        print_table(["model", *scores.columns], rows, f"{result.folds}-fold cross-validation, {decoder} decoding (%)")
    if any(name.endswith(hs.protein.STRUCTURAL) for name in result.models):
        note("* reads observed accessibility, which is structural information: it is not a prediction from sequence.")
    else:
        note("No record has accessibility, so the models that need it were left out.")
