"""The simplest secondary-structure model: one state for each class."""

import hmmscope as hs
from recipes.common import DATA, SECONDARY_CREDIT, q3_figures, ship

model = hs.train(hs.read(DATA / "secondary" / "train.3line.gz"), {"H": 1, "E": 1, "C": 1}, seed=0, name="ss3").model
ship(
    model,
    title="Protein secondary structure, 3 states",
    summary="One state each for helix, strand and coil, trained by this project: the baseline that larger models beat.",
    credit=SECONDARY_CREDIT,
    figures=q3_figures(model),
)
