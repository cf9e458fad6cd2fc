import os
import subprocess
import sys

import numpy as np
import pytest
from tests.conftest import ROOT

import hmmscope as hs
from hmmscope import registry


def test_another_package_adds_an_emission_family():
    plugin = ROOT / "tests" / "plugin"
    path = os.pathsep.join([str(plugin), *sys.path])
    command = [sys.executable, "-m", "pytest", "-q", plugin / "with_plugin.py"]
    result = subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_without_that_package_its_name_is_refused():
    with pytest.raises(hs.InputError, match=r"family 'counts' is unknown\. Choose from categorical"):
        hs.train(np.arange(20.0), 2, emissions="counts")


@pytest.mark.parametrize("name", registry.EMISSIONS.names())
def test_each_of_our_families_trains_from_nothing(name):
    rolls = [record.sequence for record in hs.sample(hs.load("casino"), n=3)]
    fit = hs.train([" ".join(each) for each in rolls], 2, emissions=name, max_iter=5)
    assert fit.model.emissions.family == name and fit.history[-1] > fit.history[0]
    assert hs.parse_model(hs.model_text(fit.model)) == fit.model


def test_the_gaussian_architecture_is_the_gaussian_family():
    values = np.random.default_rng(0).normal(size=(50, 2))
    assert hs.train(values, 2, emissions="gaussian").model == hs.train(values, 2, architecture="gaussian").model
