"""hmmscope against hmmlearn on 36 states and 500 proteins, and against the machine."""

import numpy as np
from tests.benchmarks import peers
from tests.benchmarks.workloads import best_time, print_header, print_row, protein_lengths, protein_model, proteins

import hmmscope as hs

TARGETS = dict(zip(peers.TASKS, (16, 7, 12, 25, 100), strict=True))
PRODUCTS = {"posteriors": 2, "Viterbi": 1, "log-likelihood": 1, "EM step": 3}  # Matrix products for each position.


def peak_flops():
    square = np.random.default_rng(0).random((2000, 2000))
    return 2 * 2000**3 / best_time(lambda: square @ square, 1.5)


def against_hmmlearn(texts):
    peak, size = peak_flops(), sum(map(len, texts))
    print(f"{len(texts)} proteins, {size:,} residues. BLAS peaks at {peak / 1e9:.0f} GFLOP/s.\n")
    print_header("model", "task", "hmmlearn, ms", "hmmscope, ms", "ratio", "target", "share of peak")
    for name, model in (("dense", protein_model(36)), ("35% non-zero", protein_model(36, 13))):
        mine, theirs = peers.hmmscope(model, texts), peers.hmmlearn(model, texts)
        for task in peers.TASKS:
            if mine[task][1]:
                np.testing.assert_allclose(
                    *(answer(run()) for run, answer in (mine[task], theirs[task])), rtol=1e-9, atol=1e-10
                )
            slow, fast = best_time(theirs[task][0]), best_time(mine[task][0], 0.8)
            share = (
                f"{2 * 36**2 * size * PRODUCTS[task] / fast / peak:.0%}" if task in PRODUCTS and name == "dense" else ""
            )
            print_row(
                name, task, f"{1e3 * slow:.0f}", f"{1e3 * fast:.1f}", f"{slow / fast:.0f}x", f"{TARGETS[task]}x", share
            )


def in_proportion(records):
    texts = [each.sequence for each in records]
    print()
    print_header("states", "transitions", "posteriors, ms", "ns for each transition and residue")
    for states, successors in ((100, 3), (200, 3), (400, 3), (800, 3), (200, 6), (200, 12), (200, 200)):
        model = protein_model(states, successors)
        seconds = best_time(lambda model=model: hs.posteriors(model, texts[:200]))
        print_row(
            states,
            states * successors,
            f"{1e3 * seconds:.0f}",
            f"{1e9 * seconds / states / successors / sum(map(len, texts[:200])):.2f}",
        )
    print()
    print_header("states", "allowed by a label", "EM step with labels, ms", "without, ms")
    for sizes in ((15, 9, 12), (64, 64, 64), (24, 24, 24), (24, 24, 24, 120)):
        labels = [label for label, size in zip("HECX", sizes, strict=False) for _ in range(size)]
        model = protein_model(sum(sizes)).with_(labels=labels)
        times = [best_time(lambda model=model, data=data: hs.fit(model, data, max_iter=1)) for data in (records, texts)]
        print_row(sum(sizes), sum(sizes[:3]) // 3, *(f"{1e3 * each:.1f}" for each in times))


def main():
    records = proteins(protein_lengths(500))
    against_hmmlearn([each.sequence for each in records])
    in_proportion(records)
