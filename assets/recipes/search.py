"""The three-step search that the Train page shows, on as many chains as Martin, Gibrat and Rodolphe (2006) used.

Give a folder as the argument to keep the fits, so that a later run resumes.
"""

import sys

import hmmscope as hs
from hmmscope.evaluation.selection.results import search_text
from hmmscope.evaluation.selection.search import select
from recipes.common import ASSETS, DATA

PUBLISHED = {"H": 15, "E": 9, "C": 12}

records = hs.read(DATA / "secondary" / "train.3line.gz")[:2000]
found = select(
    records,
    [PUBLISHED],
    three_step=True,
    largest=18,
    margin=1,
    restarts=2,
    folds=2,
    max_iter=24,
    tol=1e-5,
    directory=sys.argv[1] if len(sys.argv) > 1 else None,
    progress=lambda stage, done, total: print(f"{stage}: {done} of {total}", flush=True),
)
(ASSETS / "hmmscope_assets" / "searches" / "secondary-structure.json").write_text(search_text(found.results))
print(found.table.nlargest(10, "bic").to_string())
