"""Searching thousands of structures by their letters: does haemoglobin's alpha chain find the beta chain?"""

import time

import pandas as pd
from assets.recipes.backbones import backbones
from tests.conftest import DATA

import hmmscope as hs


def main():
    if not DATA.is_dir():
        print("Structure search: skipped, since the data folder is absent.")
        return
    model, sets = hs.load("sa27"), backbones(DATA)
    query, *others = sorted(hs.example_structures(), key=lambda chain: chain.id != "2HHB_A")
    targets = [*others, *sets.training, *sets.test]
    hs.align_structures(model, query, others)
    started = time.process_time()
    matches = hs.align_structures(model, query, targets)
    print(f"{query.id} against {len(targets):,} chains: {time.process_time() - started:.1f} s of CPU time")
    print(pd.DataFrame(each.summary() for each in matches[:20]).drop(columns="query").round(2).to_string(index=False))


if __name__ == "__main__":
    main()
