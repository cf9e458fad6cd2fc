"""`explain` against one forward-backward pass for each class."""

import time
import timeit
from functools import partial

import hmmscope as hs

TARGET = 5


def _best_cpu_seconds(task, number):
    return min(timeit.repeat(task, timer=time.process_time, number=number, repeat=5)) / number


def _explained(model, record, position):
    return hs.explain(model, record, position).terms


def main():
    print(f"explain, over posteriors times the number of classes; CPU time; the target is at most {TARGET}x")
    models = [hs.load(name) for name in ("casino", "cpg", "oss36", "ss-large", "mhmm", "membrane")]
    models.append(hs.HMM.gaussian([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], [0, 3], [1, 2], name="gaussian"))
    for model in models:
        for length in (300, 20_000):
            record, number = hs.sample(model, 1, length)[0], 1 + 6_000 // length
            own = _best_cpu_seconds(partial(_explained, model, record, length // 2), number)
            one_pass = _best_cpu_seconds(partial(hs.posteriors, model, [record]), number)
            ratio = own / one_pass / len(model.classes)
            print(f"  {model.name}, {length:,}: {1e3 * own:.2f} ms, one pass {1e3 * one_pass:.3f} ms, {ratio:.1f}x")


if __name__ == "__main__":
    main()
