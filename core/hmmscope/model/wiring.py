"""Drawing up a sparse model from chains of tied states."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hmmscope.data.alphabet import Alphabet
from hmmscope.model.emissions.categorical import Categorical
from hmmscope.model.hmm import HMM

START = -1  # A source that stands for the beginning of a sequence.


class Wiring:
    """States and weighted links, added a chain at a time. Weights need not sum to 1."""

    def __init__(self) -> None:
        self.ends: list[int] = []
        self._names: list[str] = []
        self._labels: list[str] = []
        self._tables: list[str] = []
        self._weights: dict[tuple[int, int], float] = {}

    def chain(self, name: str, label: str, tables: Sequence[str]) -> list[int]:
        """Consecutive states, each leading to the next. States that name the same table are tied."""
        states = list(range(len(self._names), len(self._names) + len(tables)))
        self._names += [name] if len(tables) == 1 else [f"{name}{place}" for place in range(1, len(tables) + 1)]
        self._labels += [label] * len(tables)
        self._tables += tables
        self._weights |= {(state, state + 1): 1.0 for state in states[:-1]}
        return states

    def loop(self, name: str, label: str, table: str, stay: float) -> list[int]:
        """One state that leads to itself with this weight."""
        state = self.chain(name, label, [table])
        self.link(state, state, stay)
        return state

    def link(self, sources: Iterable[int], targets: Sequence[int], weight: float = 1.0) -> None:
        self._weights |= {(source, target): weight for source in sources for target in targets}

    def model(self, alphabet: Alphabet, leanings: Mapping[str, Mapping[str, float]], **details: Any) -> HMM:
        """The model, with flat emissions except for the odds that `leanings` gives by table and symbol."""
        steps = np.zeros((len(self._names) + 1, len(self._names)))
        for link, weight in self._weights.items():
            steps[link] = weight
        steps /= steps.sum(axis=1, keepdims=True)
        odds = np.array([[leanings.get(own, {}).get(each, 1.0) for each in alphabet.symbols] for own in self._tables])
        numbers = {table: number for number, table in enumerate(dict.fromkeys(self._tables))}
        emissions = Categorical(
            odds / odds.sum(axis=1, keepdims=True), alphabet, [numbers[own] for own in self._tables]
        )
        ends = np.isin(range(len(self._names)), self.ends)
        return HMM(steps[START], steps[:START], emissions, tuple(self._names), tuple(self._labels), ends, **details)
