"""The command line: start-up, memory, growth with the input, and time to a trained model."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from tests.benchmarks import peers
from tests.benchmarks.workloads import best_time, print_header, print_row, protein_lengths, protein_model, proteins
from tests.conftest import COMMAND, DATA

import hmmscope as hs

# A child's peak starts from its parent's, so the command is started by a small process and not by this one.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measured(*command, **options):
    """Seconds, and peak megabytes."""
    began = time.perf_counter()
    result = subprocess.run(
        [sys.executable, "-S", "-c", MEASURE, *map(str, command)], capture_output=True, check=True, **options
    )
    return time.perf_counter() - began, int(result.stdout) / (2**20 if psutil.MACOS else 2**10)


def written(folder, name, records, format="fasta"):
    (folder / name).write_text("".join(hs.format_records(records, format)))
    return folder / name


def start_up(folder):
    one = written(folder, "one.fa", proteins([200]))
    first = measured(*COMMAND, "decode", "oss36", one, env=os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")})[0]
    commands = [*COMMAND, "decode", "oss36", one], [sys.executable, "-c", "import hmmlearn.hmm"]
    mine, theirs = (min(measured(*command)[0] for _ in range(5)) for command in commands)
    print(
        f"Decoding one protein takes {mine:.2f} s, and importing hmmlearn {theirs:.2f} s: "
        f"{mine / theirs:.2f} times (target 1)."
    )
    print(f"The first ever run, which compiles, takes {first:.1f} s.\n")


def growth(folder):
    print_header("command", "input", "seconds", "peak MB", "ten times the input: time", "memory")
    many = proteins(protein_lengths(20_000))
    cases = [
        ("decode", "2,000 proteins", many[:2000], many),
        ("decode", "100,000 residues in one", proteins([10**5]), proteins([10**6])),
        ("train", "2,000 proteins", many[:2000], many),
    ]
    for command, name, *inputs in cases:
        results = []
        for records in inputs:
            if command == "decode":
                results.append(measured(*COMMAND, "decode", "oss36", written(folder, "input", records)))
            else:
                options = ["--states", "H=15,E=9,C=12", "--restarts", 1, "--max-iter", 3, "-o", folder / "model.json"]
                results.append(measured(*COMMAND, "train", written(folder, "input", records, "three-line"), *options))
        (seconds, megabytes), (more_seconds, more_megabytes) = results
        print_row(
            command,
            name,
            f"{seconds:.1f}",
            f"{megabytes:.0f}",
            f"{more_seconds / seconds:.1f}x",
            f"{more_megabytes / megabytes:.2f}x",
        )


def training(folder):
    if not DATA.is_dir():
        print("\nThe training set is absent, so training is not timed. Set HMMSCOPE_DATA.")
        return
    records = hs.read(DATA / "secondary" / "train.3line.gz")[:2000]
    path = written(folder, "train.3line", records, "three-line")
    mine = measured(
        *COMMAND, "train", path, "--states", "H=15,E=9,C=12", "--restarts", 10, "-o", folder / "model.json"
    )[0]
    q3 = hs.evaluate(hs.load(folder / "model.json"), hs.read(DATA / "secondary" / "validation.3line.gz")).q3
    texts = [each.sequence.translate(str.maketrans("XBZUO", "ADECK")) for each in records]
    theirs = 4000 * best_time(peers.hmmlearn(protein_model(36), texts)["EM step"][0])
    print(f"\n`train`, 36 states, 2,000 proteins, ten restarts: {mine:.0f} s to Q3 {q3:.1f} on validation (target 68).")
    print(
        f"hmmlearn's 4,000 steps, scaled up from one: {theirs:,.0f} s, "
        f"which is {theirs / mine:.0f} times as long (target 20)."
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        for benchmark in (start_up, growth, training):
            benchmark(Path(folder))
