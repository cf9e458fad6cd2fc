"""The product as users get it: from a wheel or a git URL, in a clean environment, used from another folder."""

import os
import shutil
import subprocess
import sys
import urllib.request

import pytest

import hmmscope as hs
from hmmscope.api.files import ASSETS
from tests.browser.driver import PATIENCE, serving
from tests.conftest import ROOT

pytestmark = pytest.mark.full

UV = [sys.executable, "-m", "uv", "--quiet", "--no-python-downloads"]


def call(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert result.returncode == 0, result.stderr
    return result


@pytest.mark.parametrize(("python", "origin"), [("3.11", "wheel"), ("3.13", "git")])
def test_a_clean_install_serves_and_decodes_with_each_model(python, origin, tmp_path):
    found = subprocess.run(
        [*UV, "python", "find", "--system", python],
        capture_output=True,
        text=True,
        cwd=tmp_path,
        env=os.environ | {"PYENV_VERSION": python},
    )
    if found.returncode:
        pytest.skip(f"Python {python} is not installed")
    environment, elsewhere = tmp_path / "environment", tmp_path / "elsewhere"
    elsewhere.mkdir()
    call(*UV, "venv", "--python", found.stdout.strip(), environment)
    if origin == "wheel":
        call(*UV, "build", "--wheel", "--out-dir", tmp_path, ROOT)
    call(*UV, "pip", "install", "--python", environment, next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}"))
    program = environment / ("Scripts" if os.name == "nt" else "bin") / "hmmscope"
    for number, name in enumerate(hs.bundled_models()):
        model = hs.load(name)
        if hs.needs_structure(model):
            path = ASSETS / "examples" / "1ubi.pdb.gz"
        else:
            path = elsewhere / "input.fa"
            path.write_text("".join(hs.format_records(hs.examples(model)[:1], "fasta")))
        result = call(program, "decode", name, path, cwd=elsewhere)
        assert result.stdout.splitlines()[2] == hs.decode(model, hs.read(path, model))[0].labels
        assert number > 0 or "Compiling" in result.stderr
    with serving(program, "serve", "--port", "0", cwd=elsewhere) as server:
        for page in ("model", "decode", "evaluate", "train", "structure", "learn"):
            with urllib.request.urlopen(f"{server.url}?page={page}&lesson=forward", timeout=PATIENCE) as response:
                assert "<title>hmmscope</title>" in response.read().decode()
        assert "Traceback" not in server.output()


def test_it_works_where_nothing_can_be_written(tmp_path):
    """Files stand where the caches' folders would go, which stops root as well."""

    package = shutil.copytree(
        ROOT / "core" / "hmmscope", tmp_path / "hmmscope", ignore=shutil.ignore_patterns("__pycache__")
    )
    for path in (package / "kernels" / "__pycache__", tmp_path / "home"):
        path.touch()
    settings = {
        "PYTHONPATH": str(tmp_path),
        "HOME": str(tmp_path / "home"),
        "XDG_CACHE_HOME": str(tmp_path / "home"),
        "NUMBA_CACHE_DIR": "",
    }
    result = call(
        sys.executable,
        "-m",
        "hmmscope_explorer.cli.main",
        "decode",
        "casino",
        "-",
        "--decoder",
        "viterbi",
        input="6666",
        env=os.environ | settings,
    )
    assert result.stdout.split()[2] == "LLLL" and result.stderr.count("Compiling") == 1


def test_the_kernels_are_right_with_narrower_vectors(tmp_path):
    settings = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    call(
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "tests/core/inference",
        "-k",
        "enumeration or hmmlearn",
        cwd=ROOT,
        env=os.environ | settings,
    )
