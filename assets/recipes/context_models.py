"""What the three models with memory share: their data, and the cross-validated comparison on their cards."""

from functools import cache

import hmmscope as hs
from hmmscope.model.card import Figure
from hmmscope.protein.context.comparison import DECODERS, STRUCTURAL, STUDIES, ContextComparison, compare_contexts
from recipes.common import DATA, ship

CREDIT = "DSSP databank (Kabsch and Sander 1983; Touw et al. 2015); maximum areas from Tien et al. 2013"


@cache
def _records() -> list[hs.Record]:
    return hs.read(DATA / "secondary" / "accessibility.jsonl.gz")


@cache
def _comparison() -> ContextComparison:
    return compare_contexts(_records(), {**STUDIES["paper"], **STUDIES["states"]}, seed=0)


def ship_design(design: str, published_gains: dict[str, float], title: str, summary: str) -> None:
    """Train one of the paper study's designs on all the chains, and ship it with its cross-validated scores."""
    options = STUDIES["paper"][design]
    model = hs.train(_records(), architecture="context", seed=0, name=design.lower(), **options).model
    figures = []
    for decoder in reversed(DECODERS):
        row = _comparison().scores(decoder).rename(index=lambda name: name.removesuffix(STRUCTURAL)).loc[design]
        figures += [
            Figure(name=f"Q3 by five-fold cross-validation, {decoder} (%)", value=round(row["Q3"], 2)),
            Figure(
                name=f"Gain over the three-state HMM, {decoder} (points)",
                value=round(row["gain"], 2),
                published=published_gains.get(decoder),
            ),
        ]
    ship(
        model,
        title=title,
        summary=f"{summary} The parameters are this project's own training run, not the paper's.",
        credit=CREDIT,
        figures=figures,
        tables=[*model.card.tables, _comparison().as_card_table()],
    )
