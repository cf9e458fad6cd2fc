"""A new emission family is one module: nothing in the kernels, the file format or the pages has to know of it."""

import numpy as np
import pytest
from hmmlearn.hmm import PoissonHMM
from numpy.testing import assert_allclose
from scipy.stats import poisson
from tests.explorer.test_pages import opened, tool, tour

import hmmscope as hs
from hmmscope.kernels.vectors import padded
from hmmscope.model.emissions.family import Display, Emissions
from hmmscope.model.schema import Section
from hmmscope.registry import EMISSIONS


class Layout(Section):
    rates: list[float]


class Poisson(Emissions):
    family, layout = "poisson", Layout

    def __init__(self, rates):
        self.rates, self.states = np.array(rates, float), len(rates)
        if not (self.rates >= 0).all():
            raise hs.InputError("A rate cannot be negative.")

    def prepare(self, values, offsets):
        if (values < 0).any() or (values % 1).any():
            raise hs.InputError("Counts are whole numbers, from 0 up.")
        return values

    def log_likelihoods(self, values):
        return padded(poisson.logpmf(values, self.rates), -np.inf), np.arange(len(values), dtype=np.int32)

    def statistics(self, values, row_counts):
        return np.array([row_counts.sum(axis=0), values[:, 0] @ row_counts])

    def reestimated(self, statistics, pseudocount):
        return Poisson(np.divide(statistics[1], statistics[0], out=self.rates.copy(), where=statistics[0] > 0))

    def gradient(self, statistics):
        return statistics[1] - self.rates * statistics[0]

    def shifted(self, change):
        return Poisson(self.rates * np.exp(change))

    def randomised(self, values, random):
        return Poisson(random.choice(values[:, 0], self.states) + 0.5)

    def selected(self, states):
        return Poisson(self.rates[states])

    def draw(self, paths, random):
        return random.poisson(self.rates[paths])[..., None].astype(float)

    def parameter_count(self):
        return self.states

    def display(self):
        return Display(("count",), self.rates[:, None], is_distribution=False)

    def to_section(self, states):
        return {"rates": self.rates.tolist()}

    @classmethod
    def from_section(cls, section, states):
        return cls(section.rates)


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setitem(EMISSIONS._places, "poisson", f"{__name__}:Poisson")
    return hs.HMM(np.array([0.5, 0.5]), np.array([[0.9, 0.1], [0.2, 0.8]]), Poisson([2, 9]))


def test_it_trains_as_hmmlearn_does_saves_and_opens_on_every_page(model):
    counts = hs.sample(model, length=300)[0].tracks["values"]
    peer = PoissonHMM(2, init_params="", n_iter=1)
    peer.startprob_, peer.transmat_, peer.lambdas_ = model.start, model.transitions, model.emissions.rates[:, None]
    trained = hs.fit(model, [counts], max_iter=1, pseudocount=0).model
    assert_allclose(trained.emissions.rates, peer.fit(counts.astype(int)).lambdas_[:, 0])
    explorer = opened()
    explorer.store.use_model(hs.parse_model(hs.model_text(trained)))
    assert explorer.store.model == trained
    tour(explorer)
    explorer.pages["learn"].tool = "trellis"
    tool(explorer).sequence.take("13, 14, 0, 8")
    assert tool(explorer).trellis.symbols == ["13", "14", "0", "8"] and "emits 8" in tool(explorer).working.content
    explorer.store.page = "decode"
    explorer.store.take("year,count\n1900,13\n1901,0\n", "quakes.csv")
    assert explorer.pages["decode"].tracks.main.text == "13 0"


def test_a_family_that_lets_bad_parameters_through_gives_no_labels(model):
    model.emissions.rates[0] = -1
    with pytest.raises(hs.InputError, match="not a number"):
        hs.decode(model, [np.ones(5)], "posterior")
