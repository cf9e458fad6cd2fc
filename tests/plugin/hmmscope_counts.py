"""Another package's emission family: each state emits a count from a Poisson distribution."""

import numpy as np
from scipy.stats import poisson

import hmmscope as hs
from hmmscope.kernels.vectors import padded
from hmmscope.model.emissions.family import Display, Emissions
from hmmscope.model.schema import Section


class Layout(Section):
    feature: str
    rates: list[float]


class Poisson(Emissions):
    family, layout = "counts", Layout

    def __init__(self, rates, feature):
        self.feature, self.rates, self.states = feature, np.array(rates, float), len(rates)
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
        return Poisson(
            np.divide(statistics[1], statistics[0], out=self.rates.copy(), where=statistics[0] > 0), self.feature
        )

    def gradient(self, statistics):
        return statistics[1] - self.rates * statistics[0]

    def shifted(self, change):
        return Poisson(self.rates * np.exp(change), self.feature)

    @classmethod
    def initial(cls, observed, states, random):
        return cls(random.choice(observed.values[:, 0], states) + random.random(states), observed.features[0])

    def selected(self, states):
        return Poisson(self.rates[states], self.feature)

    def draw(self, paths, random):
        return random.poisson(self.rates[paths])[..., None].astype(float)

    def parameter_count(self):
        return self.states

    def display(self):
        return Display((self.feature,), self.rates[:, None], is_distribution=False)

    def deviations(self):
        return np.sqrt(self.rates)[:, None]

    def to_section(self, states):
        return {"feature": self.feature, "rates": self.rates.tolist()}

    @classmethod
    def from_section(cls, section, states):
        return cls(section.rates, section.feature)
