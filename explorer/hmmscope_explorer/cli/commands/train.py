from pathlib import Path
from typing import Annotated, Any

import typer

import hmmscope as hs
from hmmscope import defaults
from hmmscope_explorer.cli import options, training_options
from hmmscope_explorer.cli.console import check_output, emit, note, progress_line


def command(
    inputs: training_options.Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL.json", help="Where to save the model.")],
    states: Annotated[
        str | None,
        typer.Option(
            metavar="H=15,E=9,C=12", help="States for each class (by default one), or a number to ignore labels."
        ),
    ] = None,
    architecture: training_options.Architecture = None,
    alphabet: training_options.Alphabet = None,
    option: training_options.Options = None,
    architectures: training_options.ListArchitectures = False,
    restarts: training_options.Restarts = defaults.RESTARTS,
    max_iter: training_options.MaxIter = defaults.MAX_ITER,
    tol: training_options.Tol = defaults.TOL,
    pseudocount: training_options.Pseudocount = defaults.PSEUDOCOUNT,
    discriminative: Annotated[
        int, typer.Option(min=0, metavar="PASSES", help="After EM, train this long for the labels alone.")
    ] = 0,
    seed: options.Seed = 0,
) -> None:
    """Train a model on labelled sequences or on structures."""
    from hmmscope.api.training import stage_name

    check_output(output, inputs)
    sizes = options.state_counts(states)
    own_options: dict[str, Any] = training_options.architecture_options(alphabet, option)
    records = hs.read_all(inputs)
    with progress_line("Training") as show:
        result = hs.train(
            records,
            sizes,
            architecture=architecture,
            restarts=restarts,
            max_iter=max_iter,
            tol=tol,
            pseudocount=pseudocount,
            discriminative=discriminative,
            seed=seed,
            progress=lambda run, step: show(f"{stage_name(run, restarts)}: objective {step.objective:,.0f}"),
            **own_options,
        )
    emit([hs.model_text(result.model)], output)
    ending = "converged" if result.converged else "stopped at the step limit"
    then = f", then took {discriminative} discriminative passes" if discriminative else ""
    note(f"Trained on {result.model.card.trained_on}: {ending} after {len(result.history)} steps{then}.")
