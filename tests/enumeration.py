"""The reference that everything else is held to: list every path, and add."""

from itertools import product

import numpy as np

import hmmscope as hs


def random_rows(random, rows, columns, zeros=0.0):
    table = random.dirichlet(np.ones(columns), rows) * (random.random((rows, columns)) >= zeros)
    table[np.arange(rows), random.integers(columns, size=rows)] += 0.1
    return table / table.sum(axis=1, keepdims=True)


def random_model(random, states, /, alphabet="abc", zeros=0.3, **details):
    """A model with planted zeros."""
    start, transitions = random_rows(random, 1, states, zeros)[0], random_rows(random, states, states, zeros)
    emissions = random_rows(random, states, len(alphabet), zeros)
    return hs.HMM.categorical(start, transitions, emissions, alphabet=alphabet, **details)


def symbol_weights(model, sequence):
    """(length, states) emission probabilities."""
    return model.emissions.probabilities.T[[model.alphabet.symbols.index(symbol) for symbol in sequence]]


class Enumeration:
    """All paths with their joint probabilities, given (length, states) emission `weights` and perhaps labels."""

    def __init__(self, model, weights, labels=None):
        length, self.size = weights.shape
        if labels:
            weights = weights * [[label in ("?", own) for own in model.printed_labels] for label in labels]
        self.paths = paths = np.array(list(product(range(self.size), repeat=length)))
        chain = model.start[paths[:, 0]] * model.transitions[paths[:, :-1], paths[:, 1:]].prod(axis=1)
        self.joint = chain * model.ends[paths[:, -1]] * weights[np.arange(length), paths].prod(axis=1)

    @property
    def likelihood(self):
        return self.joint.sum()

    @property
    def posteriors(self):
        return np.array([np.bincount(column, self.joint, self.size) for column in self.paths.T]) / self.likelihood

    @property
    def transition_counts(self):
        counts = np.zeros((self.size, self.size))
        np.add.at(counts, (self.paths[:, :-1], self.paths[:, 1:]), self.joint[:, None] / self.likelihood)
        return counts

    def probability_of(self, path):
        return self.joint[(self.paths == path).all(axis=1)].item()
