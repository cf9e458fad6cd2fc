"""The five modules of Hu and Yan (2008) on the alphabet Li_8, trained afresh."""

import hmmscope as hs
from hmmscope.model.card import Figure, Table
from hmmscope.protein.homologs.reading import homolog_finder
from hmmscope.protein.membrane.alphabet_sweep import PUBLISHED, SWEEP_TABLE, alphabet_sweep
from hmmscope.protein.membrane.architecture import PASSES
from recipes.common import DATA, ship
from recipes.topology_examples import EXAMPLES_CREDIT, examples

PAPER = {
    "set160": {score: value for (alphabet, score), value in PUBLISHED.items() if alphabet == "Li_8"},
    "set83": {"topology": 82.5, "location": 83.8},
}

sets = {name: hs.read(DATA / "membrane" / f"{name}.3line.gz") for name in PAPER}
model = hs.train(sets["set160"], architecture="membrane", alphabet="Li_8", seed=0, name="hmm-ra").model

find = homolog_finder(DATA / "membrane" / "set160.homologs.jsonl.gz")
aligned = {each.id: hs.consensus(model, family).family for each in sets["set160"] if (family := find(each))}
families = {"set160": lambda record: aligned.get(record.id), "set83": None}

figures = []
for name, published in PAPER.items():
    row = alphabet_sweep(sets[name], ["Li_8"], families=families[name], passes=PASSES).iloc[0]
    for score, theirs in published.items():
        low, high = row[f"{score} low"], row[f"{score} high"]
        title = f"{score.capitalize()}, {name}, cross-validated (%; {low:.0f} to {high:.0f})"
        figures.append(Figure(name=title, value=round(row[score], 1), published=theirs))

sweep = alphabet_sweep(sets["set160"], families=families["set160"]).round(2)
ship(
    model,
    title="Membrane topology, eight groups of residues",
    summary="Inside loop, inside tail, helix, outside tail and outside loop, as in HMM_RA (Hu and Yan 2008), on the "
    "alphabet Li_8. It expects a membrane protein. "
    "The parameters are this project's own training run, not the paper's.",
    credit=f"TMHMM's set of 160 (Sonnhammer, von Heijne and Krogh 1998). {EXAMPLES_CREDIT}",
    figures=figures,
    examples=examples(model),
    tables=[Table(name=SWEEP_TABLE, rows=tuple(sweep.index), columns=tuple(sweep), values=sweep.to_numpy().tolist())],
)
