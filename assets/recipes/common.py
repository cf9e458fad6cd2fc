"""What the recipes share: where the training data is, and where the models go."""

import os
from pathlib import Path

import numpy as np

import hmmscope as hs
from hmmscope.model.card import Figure

ASSETS = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("HMMSCOPE_DATA", ASSETS.parents[1] / "shared" / "data"))

SECONDARY_CREDIT = "NetSurfP-2.0's set (Klausen et al. 2019) as packaged by FLIP (Dallago et al. 2021), AFL-3.0"
SECONDARY_TESTS = {"validation": "validation.3line.gz", "cb513": "cb513.3line", "ts115": "ts115.3line"}


def q3_figures(model: hs.HMM) -> list[Figure]:
    figures = []
    for name, file in SECONDARY_TESTS.items():
        records = hs.read(DATA / "secondary" / file)
        truth = np.concatenate(hs.true_classes(model, records))
        predicted = np.concatenate([each.classes for each in hs.decode(model, records)])
        figures.append(Figure(name=f"Q3 on {name} (%)", value=round(100 * (truth == predicted)[truth >= 0].mean(), 2)))
    return figures


def ship(model: hs.HMM, **card: object) -> None:
    """Save the model among the bundled ones, with these additions to its card."""
    recipe = f"assets/recipes/{model.name.replace('-', '_')}.py"
    model = model.with_(card=model.card.updated(recipe=recipe, **card))
    hs.save(model, ASSETS / "hmmscope_assets" / "models" / f"{model.name}.json")
    for figure in model.card.figures:
        print(f"{model.name}: {figure.name} = {figure.value:g}")
