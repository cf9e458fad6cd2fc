"""`interpret` against `posteriors` on the same records, and its memory as their number grows."""

import time
import timeit
import tracemalloc
from dataclasses import replace
from functools import partial
from itertools import cycle, islice

import numpy as np

import hmmscope as hs

TARGET = 3


def _best_cpu_seconds(task):
    return min(timeit.repeat(task, timer=time.process_time, number=1, repeat=5))


def _annotated(records):
    random = np.random.default_rng(0)
    ranges = {"rsa": (0, 1), "phi": (-180, 180), "psi": (-180, 180)}
    return [
        replace(each, tracks={name: random.uniform(*bounds, each.length) for name, bounds in ranges.items()})
        for each in records
    ]


def main():
    oss36, casino = hs.load("oss36"), hs.load("casino")
    numbers = hs.HMM.gaussian(np.full(10, 0.1), 0.05 + 0.5 * np.eye(10), np.eye(10, 4), [np.eye(4)] * 10)
    proteins, rolls = hs.sample(oss36, n=2000, length=250), hs.sample(casino, n=500, length=1000)
    cases = {
        "oss36, no labels": (oss36, [each.sequence for each in proteins]),
        "oss36, labels": (oss36, proteins),
        "oss36, labels, accessibility and angles": (oss36, _annotated(proteins)),
        "10 Gaussian states of 4 numbers": (numbers, [each.values for each in hs.sample(numbers, n=500, length=1000)]),
        "casino, no labels": (casino, [each.sequence for each in rolls]),
        "casino, labels": (casino, rolls),
    }
    print(f"500,000 positions; CPU time; the target is {TARGET}x")
    for name, case in cases.items():
        whole, plain = (_best_cpu_seconds(partial(function, *case)) for function in (hs.interpret, hs.posteriors))
        print(f"  {name}: interpret {1e3 * whole:.0f} ms, posteriors {1e3 * plain:.0f} ms, {whole / plain:.1f}x")
    for count in (2_000, 20_000):
        tracemalloc.start()
        hs.interpret(oss36, islice(cycle(proteins), count))
        print(f"  oss36, {count:,} streamed sequences: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB at most")
        tracemalloc.stop()


if __name__ == "__main__":
    main()
