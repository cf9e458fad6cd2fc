from pathlib import Path
from typing import Annotated

import typer

import hmmscope as hs
from hmmscope_explorer.cli import options
from hmmscope_explorer.cli.console import check_output, emit, note, progress_line


def command(
    labelled: options.Labelled,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL.json", help="Where to save the model.")],
    states: Annotated[
        str | None,
        typer.Option(
            metavar="H=15,E=9,C=12", help="States for each class (by default one), or a number to ignore labels."
        ),
    ] = None,
    restarts: Annotated[int, typer.Option(min=1, help="Random starts, of which the best is kept.")] = 3,
    max_iter: Annotated[int, typer.Option(min=1, help="The most passes over the data.")] = 200,
    pseudocount: Annotated[float, typer.Option(min=0, help="Added to each expected count.")] = 0.01,
    seed: options.Seed = 0,
) -> None:
    """Train a model on labelled sequences."""
    check_output(output, [labelled])
    sizes = options.state_counts(states)
    records = hs.read(labelled)

    def stage(run: int) -> str:
        return f"Start {run + 1} of {restarts}" if run < restarts else "Finishing the best"

    with progress_line("Training") as show:
        result = hs.train(
            records,
            sizes,
            restarts=restarts,
            max_iter=max_iter,
            pseudocount=pseudocount,
            seed=seed,
            progress=lambda run, step: show(f"{stage(run)}: objective {step.objective:,.0f}"),
        )
    emit([hs.model_text(result.model)], output)
    ending = "converged" if result.converged else "stopped at the step limit"
    note(f"Trained on {result.model.card.trained_on}: {ending} after {len(result.history)} steps.")
