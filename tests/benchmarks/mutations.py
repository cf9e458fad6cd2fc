"""A mutation scan of 300 residues against decoding each mutant, all handed to the engine in one batch."""

import time
import timeit

import hmmscope as hs

LENGTH, TARGET = 300, 50


def _best_cpu_seconds(task, number):
    return min(timeit.repeat(task, timer=time.process_time, number=number, repeat=4)) / number


def main():
    protein = next(each.sequence for each in hs.examples(hs.load("ss3")) if len(each.sequence) >= LENGTH)[:LENGTH]
    mutants = [
        protein[:at] + new + protein[at + 1 :]
        for at, old in enumerate(protein)
        for new in hs.load("ss3").alphabet.symbols
        if new != old
    ]
    print(f"Mutation scan, {LENGTH} residues, {len(mutants):,} mutants; CPU time; the target is {TARGET}x")
    for name in ("ss3", "uniprot4", "oss36"):
        model = hs.load(name)
        scan = _best_cpu_seconds(lambda model=model: hs.scan_mutations(model, protein), 20)
        each = _best_cpu_seconds(lambda model=model: hs.decode(model, mutants, "posterior"), 1)
        print(f"  {name}: {1e3 * scan:.2f} ms, decoding each mutant {1e3 * each:.0f} ms, {each / scan:.0f}x")


if __name__ == "__main__":
    main()
