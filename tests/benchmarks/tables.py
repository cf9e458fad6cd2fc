"""From a CSV file of 800,000 rows to its Viterbi path, against pandas with hmmlearn. The target is to be no slower."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from tests.benchmarks.workloads import best_time, print_header, print_row

import hmmscope as hs

ROWS, ROUNDS = 800_000, 3
PEER_COMMAND = """
import pickle, sys, pandas as pd
peer, columns = pickle.load(open(sys.argv[1], "rb"))
frame = pd.read_csv(sys.argv[2])
print("".join(map(str, peer.decode(frame[columns].to_numpy())[1])))
"""


def _tables():
    random = np.random.default_rng(0)
    levels = np.repeat(random.integers(0, 2, ROWS // 40), 40)[:, None] * 3.0 + random.normal(size=(ROWS, 4))
    numbers = pd.DataFrame(levels, columns=list("abcd"))
    dates = pd.date_range("2020-01-01", periods=ROWS, freq="min")
    return {
        "one column": numbers[["a"]].round(3),
        "dates and one column": numbers[["a"]].round(3).set_index(dates).reset_index(names="date"),
        "four columns, all digits": numbers,
        "200 ids and two columns": numbers[["a", "b"]].round(3).assign(id=[f"s{row // 4000}" for row in range(ROWS)]),
    }


def _peer_paths(peer, path, columns):
    frame = pd.read_csv(path)
    lengths = frame.groupby("id", sort=False).size().to_numpy() if "id" in frame else None
    return peer.decode(frame[columns].to_numpy(), lengths)[1]


def _in_turns(*tasks):
    return np.min([[best_time(task, 0) for task in tasks] for _ in range(ROUNDS)], axis=0)


def _command(*arguments):
    return lambda: subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def _compare(name, frame, folder):
    path, saved, pickled = (folder / file for file in ("table.csv", "model.json", "peer.pickle"))
    frame.to_csv(path, index=False)
    model = hs.train(frame[:4000], 2).model
    peer, columns = hs.to_hmmlearn(model), list(model.features)

    def ours():
        return np.concatenate([each.states for each in hs.viterbi(model, hs.read(path, model))])

    assert (ours() == _peer_paths(peer, path, columns)).all()
    times = {"Python": _in_turns(ours, lambda: _peer_paths(peer, path, columns))}
    if "date" in frame:
        hs.save(model, saved)
        pd.to_pickle((peer, columns), pickled)
        decode = "-m", "hmmscope_explorer.cli.main", "decode", saved, path, "--decoder", "viterbi", "--format", "fasta"
        times["command"] = _in_turns(_command(*decode), _command("-c", PEER_COMMAND, pickled, path))
    for interface, (mine, theirs) in times.items():
        print_row(name, interface, f"{mine:.3f}", f"{theirs:.3f}", f"{mine / theirs:.2f}")


def main():
    print_header("Table", "Through", "hmmscope, s", "pandas and hmmlearn, s", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        for name, frame in _tables().items():
            _compare(name, frame, Path(folder))
