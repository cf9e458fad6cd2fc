"""How many letters does BIC choose, with memory and without, on two disjoint sets? Adds the answer to sa27's card."""

import numpy as np
import pandas as pd

import hmmscope as hs
from hmmscope.model.card import Figure
from hmmscope.protein.backbone.letters import BIC_PREFIX, TWO_SETS
from hmmscope.training.criteria import bic
from recipes.backbones import as_table, backbones
from recipes.common import DATA, ship

FRAGMENTS = 57_000  # In each set, as in the paper.
HMM_SIZES = [5, 10, 15, 20, 24, 27, 30, 33, 36, 40, 45, 50, 60, 70]
MIXTURE_SIZES = [5, 10, 20, 27, 36, 45, 60, 70, 85, 100]
SETTINGS: dict = {"folds": 0, "max_iter": 50, "tol": 1e-5, "seed": 0, "workers": 1}

strict = backbones(DATA).strict
shuffled = [strict[at] for at in np.random.default_rng(0).permutation(len(strict))]
lengths = np.array([len(hs.descriptors(chain)) for chain in shuffled])
curves: dict[str, dict[str, dict[object, float]]] = {"HMM": {}, "HMM, used transitions only": {}, "mixture": {}}
alphabets = []
for number, name in enumerate(["set 1", "set 2"]):
    members = np.flatnonzero(lengths.cumsum() // FRAGMENTS == number)
    chains, fragments = [shuffled[at] for at in members], lengths[members].sum()
    print(f"{name}: {len(chains)} chains, {fragments:,} fragments")
    hmms = hs.select(chains, HMM_SIZES, restarts=2, **SETTINGS)
    mixtures = hs.select(chains, MIXTURE_SIZES, restarts=1, architecture="backbone-mixture", **SETTINGS)
    alphabets.append(hmms.model(27))
    curves["HMM"][name] = {
        each.size: bic(each.log_likelihood, hmms.model(each.size).parameter_count(), fragments)
        for each in hmms.results.candidates
    }
    curves["HMM, used transitions only"][name] = {each.size: each.bic for each in hmms.results.candidates}
    curves["mixture"][name] = {each.size: each.bic for each in mixtures.results.candidates}

model = hs.load("sa27")
frames = {kind: pd.DataFrame(curve).sort_index().round() for kind, curve in curves.items()}
# Each of set 1's letters goes by the name of its partner in sa27.
names = hs.match_letters(alphabets[0], model)["partner"]
pairs = hs.match_letters(*alphabets).drop(columns="partner").rename(index=names).loc[list(model.states)].round(4)
tables = [*(as_table(BIC_PREFIX + kind, frame) for kind, frame in frames.items()), as_table(TWO_SETS, pairs)]
figures = [
    Figure(name=f"Letters with the best BIC, {name}", value=size, published=27)
    for name, size in frames["HMM"].idxmax().items()
]
figures.append(Figure(name="Median overlap of the two sets' 27 letters", value=round(pairs["overlap"].median(), 2)))
ship(
    model,
    tables=list({each.name: each for each in [*model.card.tables, *tables]}.values()),
    figures=list({each.name: each for each in [*model.card.figures, *figures]}.values()),
)
