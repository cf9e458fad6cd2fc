"""A bacterial proteome's worth of proteins through the membrane models, against hmmlearn with the same matrices."""

import time

import numpy as np
from tests.benchmarks import peers
from tests.benchmarks.workloads import print_header, print_row

import hmmscope as hs

PROTEINS = 4_400
PEER_STRIDE = 20  # hmmlearn's cost is in proportion to the residues, so it is timed on a part and scaled up.
TARGET = 30


def proteome():
    """Lengths like E. coli's, with a quarter of the proteins cut from membrane proteins."""
    random = np.random.default_rng(0)
    lengths = np.clip(random.lognormal(np.log(265), 0.6, PROTEINS), 30, 2_400).astype(int)
    soluble, membrane = (
        "".join(each.sequence for each in hs.examples(hs.load(name))) * 9 for name in ("oss36", "hmm-ra")
    )
    starts = random.integers(1_000, size=PROTEINS)
    return ["M" + (soluble if at % 4 else membrane)[starts[at] :][: lengths[at] - 1] for at in range(PROTEINS)]


def cpu_time(function, *arguments, repeats=1):
    """Seconds of CPU, over all threads."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        function(*arguments)
        times.append(time.process_time() - began)
    return min(times)


def main():
    texts = proteome()
    part = texts[1::PEER_STRIDE]
    scale = sum(map(len, texts)) / sum(map(len, part))
    print(f"{len(texts):,} proteins, {sum(map(len, texts)):,} residues. CPU seconds.\n")
    print_header("model", "hmmscope's decoder", "hmmlearn's task", "hmmlearn", "hmmscope", "ratio", "target")
    for name in ("hmm-ra", "membrane"):
        model = hs.load(name)
        theirs = {task: scale * cpu_time(peers.hmmlearn(model, part)[task][0]) for task in ("Viterbi", "posteriors")}
        for decoder, task in [("posterior-viterbi", "Viterbi"), ("viterbi", "Viterbi"), ("posterior", "posteriors")]:
            ours = cpu_time(hs.decode, model, texts, decoder, repeats=2)
            print_row(name, decoder, task, f"{theirs[task]:.1f}", f"{ours:.2f}", f"{theirs[task] / ours:.0f}", TARGET)
