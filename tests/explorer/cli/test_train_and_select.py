import json
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from tests.conftest import COMMAND, messages

import hmmscope as hs

SEARCH = ["select", "rolls.3line", "--states", "F=1-3,L=1-2", "--restarts", "3", "--folds", "2"]
SEARCH += ["--max-iter", "60", "--tol", "0"]
FITS = 6 * (3 + 2)


@pytest.fixture
def rolls(tmp_path):
    records = hs.sample(hs.load("casino"), n=20, length=300)
    (tmp_path / "rolls.3line").write_text("".join(hs.format_records(records)))
    return hs.read(tmp_path / "rolls.3line")


@pytest.fixture
def undisturbed(rolls):
    return hs.select(rolls, "F=1-3,L=1-2", restarts=3, folds=2, max_iter=60, tol=0, workers=1)


@pytest.fixture
def start(tmp_path):
    """Start programs, and end those that are left."""
    started = []

    def start(*command):
        started.append(subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def saved_fits(folder):
    return {path.name: path.stat().st_mtime_ns for path in (folder / "fits").glob("[!.]*.json")}


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_search_resumes_and_leaves_no_worker(run, start, undisturbed, tmp_path):
    folder = tmp_path / "out"
    search = start(*COMMAND, *SEARCH, "-o", "out", "--workers", "2")
    wait_for(lambda: len(saved_fits(folder)) >= 3)
    workers = psutil.Process(search.pid).children()
    search.kill()
    search.wait()
    before = saved_fits(folder)
    assert len(before) < FITS and len(workers) >= 2
    wait_for(lambda: all(map(is_gone, workers)))

    result = run(*SEARCH, "-o", "out", "--workers", "1", "--json")
    assert f"made {FITS - len(before)} fits" in result.stderr
    assert before.items() <= saved_fits(folder).items()
    assert json.loads(result.stdout)["best"] == {"F": 1, "L": 1}
    assert hs.parse_search((folder / "results.json").read_text()) == undisturbed.results
    assert hs.load(folder / "best.json") == undisturbed.best


def test_a_cluster_that_loses_a_worker_gives_the_same_results(start, rolls, undisturbed):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", scheduler_port=0, dashboard_address=None) as cluster:
        worker = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        worker += ["--no-nanny", "--no-dashboard", "--nthreads", "1", "--host", "127.0.0.1"]
        # The first worker is alone until it dies, so it takes with it running fits and the only copy of the data.
        workers = [start(*worker)]

        def lose_a_worker(stage, done, total):
            if done == 3 and len(workers) == 1:
                assert any(each.processing for each in list(cluster.scheduler.workers.values()))
                workers[0].kill()
                workers.append(start(*worker))

        settings = {"restarts": 3, "folds": 2, "max_iter": 60, "tol": 0, "progress": lose_a_worker}
        found = hs.select(rolls, "F=1-3,L=1-2", scheduler=cluster.scheduler_address, **settings)
    assert workers[0].poll() is not None and found.fitted == FITS
    assert found.results == undisturbed.results and found.best == undisturbed.best


def test_select_prints_a_ranking(run, rolls):
    result = run("select", "rolls.3line", "--largest", "2", "--restarts", "1", "--max-iter", "5", "--workers", "1")
    header, first, *others = result.stdout.splitlines()
    assert header.split()[:2] == ["size", "BIC"] and first.startswith("F=1,L=1") and len(others) == 3
    assert "BIC picks F=1,L=1" in result.stderr and "nan" not in result.stdout


def test_train_reads_a_folder_and_passes_options_on(run, tmp_path):
    proteins = hs.examples(hs.load("ss3"))
    (tmp_path / "set").mkdir()
    (tmp_path / "set" / "picture.png").write_bytes(b"\x89PNG\x00\x00")
    for number, record in enumerate(proteins):
        (tmp_path / "set" / f"{number:03}.3line").write_text("".join(hs.format_records([record])))
    settings = ["--states", "H=2,E=1,C=1", "--max-iter", "3", "--discriminative", "1"]
    result = run("train", "set", *settings, "--option", "alphabet=Li_8", "-o", "model.json")
    assert result.returncode == 0 and "Skipped picture.png" in result.stderr
    expected = hs.train(proteins, {"H": 2, "E": 1, "C": 1}, max_iter=3, discriminative=1, alphabet="Li_8")
    saved = hs.load(tmp_path / "model.json")
    assert saved == expected.model.with_(name="model", card=expected.model.card.updated(recipe=saved.card.recipe))
    assert saved.card.recipe.startswith("hmmscope train set --states H=2,E=1,C=1 --max-iter 3")


def test_a_model_is_trained_further_and_matched_with_its_start(run, tmp_path):
    start = hs.HMM.gaussian([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], [1, 4], [1, 1], states=["low", "high"])
    hs.save(start, tmp_path / "start.json")
    values = np.random.default_rng(0).normal(np.repeat([0, 6, 0, 6], 100))
    (tmp_path / "data.csv").write_text("day,x1\n" + "".join(f"{day},{value}\n" for day, value in enumerate(values)))
    assert run("train", "data.csv", "--from", "start.json", "--restarts", 1, "-o", "mine.json").returncode == 0
    assert hs.load(tmp_path / "mine.json").emissions.means.ravel() == pytest.approx([0, 6], abs=0.2)
    matched = json.loads(run("match", "mine.json", "start.json", "data.csv", "--json").stdout)["states"]
    assert [(each["closest"], each["mutual"], round(each["positions"])) for each in matched] == [
        ("low", True, 200),
        ("high", True, 200),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "rolls.3line", "-o", "model.json", "--option", "seed=3"], "--architectures"),
        (["select", "rolls.3line", "-o", "rolls.3line"], "Cannot make the folder"),
        (["select", "rolls.3line", "--scheduler", "nonsense://"], "Dask"),
    ],
)
def test_bad_arguments_get_one_message(run, rolls, arguments, message):
    result = run(*arguments)
    assert result.returncode == 2 and message in result.stderr and len(messages(result)) == 1


def test_a_model_that_is_trained_further_remembers_its_earlier_data(run, tmp_path):
    first, second = (hs.sample(hs.load("casino"), n=count, seed=count) for count in (5, 3))
    hs.save(hs.train(first).model, tmp_path / "first.json")
    (tmp_path / "more.3line").write_text("".join(hs.format_records(second)))
    arguments = "train more.3line --from first.json --restarts 1 --discriminative 2 -o both.json"
    assert run(*arguments.split()).returncode == 0
    both = hs.load(tmp_path / "both.json")
    assert both.card.trained_on.endswith("after earlier training on 5 other sequences")
    assert hs.evaluate(both, [*first, *second]).seen == 8
