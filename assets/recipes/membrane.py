"""The membrane architecture with a signal-peptide module, on all 20 amino acids."""

import hmmscope as hs
from hmmscope.model.card import Figure
from recipes.common import DATA, ship
from recipes.topology_examples import EXAMPLES_CREDIT, examples

records = hs.read(DATA / "membrane" / "deeptmhmm.3line.gz")
model = hs.train(records, architecture="membrane", seed=0, name="membrane").model

types = hs.evaluate(model, records, cross_validate=True).types
figures = []
for kind, score in [
    ("TM", "topology"),
    ("TM", "location"),
    ("SP+TM", "topology"),
    ("SP", "false_helix"),
    ("GLOB", "false_helix"),
]:
    count, scores = types[kind]
    value, low, high = scores[score]
    name = f"{score.replace('_', ' ').capitalize()}, {count:,} {kind}, cross-validated (%; {low:.1f} to {high:.1f})"
    figures.append(Figure(name=name, value=round(value, 1)))
ship(
    model,
    title="Membrane topology and signal peptides",
    summary="Finds membrane helices, their orientation and signal peptides, and leaves soluble proteins alone. "
    "Trained by EM and then for the labels alone. The parameters are this project's own training run.",
    credit=f"DeepTMHMM's set (Hallgren et al. 2022) and UniProt. {EXAMPLES_CREDIT}",
    figures=figures,
    examples=examples(model),
)
