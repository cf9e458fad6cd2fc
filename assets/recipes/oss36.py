"""The 36-state architecture of Martin, Gibrat and Rodolphe (2006), trained afresh."""

import hmmscope as hs
from hmmscope.model.card import Figure
from recipes.common import DATA, SECONDARY_CREDIT, q3_figures, ship

PUBLISHED_NEQ = {"H": 3.28, "E": 4.70, "C": 5.44}

records = hs.read(DATA / "secondary" / "train.3line.gz")
model = hs.train(records, {"H": 15, "E": 9, "C": 12}, restarts=10, max_iter=300, tol=1e-7, seed=0, name="oss36").model

summary, inertia = hs.summarise(model), hs.loops(model).inertia
figures = [
    *q3_figures(model),
    *(
        Figure(name=f"Mean Neq, {box.name}", value=round(box.mean_neq, 2), published=PUBLISHED_NEQ[box.label])
        for box in summary.classes
    ),
    Figure(name="Transitions above 0.1", value=summary.strong_transitions, published=89),
    Figure(name="Transitions of 0.001 or more (published: not zero)", value=summary.present_transitions, published=448),
    Figure(name="Loop inertia, axis 1 (%)", value=round(100 * inertia[0], 1), published=66),
    Figure(name="Loop inertia, axis 2 (%)", value=round(100 * inertia[1], 1), published=32),
]
ship(
    model,
    title="Protein secondary structure, 36 states",
    summary="15 helix, 9 strand and 12 coil states: the sizes of OSS-HMM (Martin, Gibrat and Rodolphe 2006). "
    "The parameters are this project's own training run, not the paper's.",
    credit=SECONDARY_CREDIT,
    figures=figures,
)
