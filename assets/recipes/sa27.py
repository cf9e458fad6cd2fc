"""A structural alphabet of the size that Camproux, Gautier and Tuffery (2004) chose, trained afresh."""

import hmmscope as hs
from hmmscope.model.card import Figure
from hmmscope.protein.backbone.letters import REBUILDING
from recipes.backbones import as_table, backbones, published_alphabet
from recipes.common import DATA, ship

chains = backbones(DATA)
model = hs.train(chains.training, 27, restarts=6, max_iter=300, seed=0, name="sa27").model

fragments = sum(len(hs.descriptors(chain)) for chain in chains.test)
ours, theirs = (hs.log_likelihood(each, chains.test).sum() / fragments for each in (model, published_alphabet(DATA)))
curve = hs.rebuilding_curve(model, chains.test).round(3)
ship(
    model,
    title="Structural alphabet, 27 letters",
    summary="Each letter is a shape of four C-alpha atoms in a row, from helix (A) to strand (a), as in SA-HMM "
    "(Camproux, Gautier and Tuffery 2004). It reads structures, not sequences. The parameters and the letters' names "
    "are this project's own training run, not the paper's.",
    credit="wwPDB and its depositors",
    figures=[
        Figure(name="Test log-likelihood, nats a fragment", value=round(ours, 4), published=round(theirs, 4)),
        Figure(name="Mean test RMSD, 3 prototypes a letter (angstrom)", value=curve["mean"][3], published=1.1),
    ],
    tables=[*model.card.tables, as_table(REBUILDING, curve)],
)
