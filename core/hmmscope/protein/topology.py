"""Judging a predicted membrane topology as a whole."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hmmscope.model.hmm import HMM
from hmmscope.protein.labels import TOPOLOGY_NAMES

INSIDE, HELIX, OUTSIDE, SIGNAL = TOPOLOGY_NAMES
_HELICES = re.compile(f"{HELIX}+")


class Verdict(NamedTuple):
    topology: bool
    location: bool


def is_topology_model(model: HMM) -> bool:
    """Whether the model labels proteins with i, M, o and perhaps S."""
    return model.reads_amino_acids and {INSIDE, HELIX, OUTSIDE} <= set(model.classes) <= TOPOLOGY_NAMES.keys()


def helices(labels: str) -> list[tuple[int, int]]:
    """Each helix as a slice's bounds."""
    return [found.span() for found in _HELICES.finditer(labels)]


class Topology(NamedTuple):
    """What a string of labels says. It prints as Phobius's and TMHMM's short form, with `S` for a signal peptide.

    >>> str(Topology.of("SSSooMMMMiii")), Topology.of("iiMMMMo").in_words
    ('S1-3o6-9i', '1 membrane helix, N-terminus inside')
    """

    labels: str
    helices: list[tuple[int, int]]
    signal: int  # Its length, or 0.

    @classmethod
    def of(cls, labels: str) -> "Topology":
        return cls(labels, helices(labels), len(labels) - len(labels.lstrip(SIGNAL)))

    @property
    def start(self) -> str:
        """The side of the mature protein's N-terminus, or nothing if no helix or signal peptide says."""
        side = self.labels[self.signal : self.signal + 1]
        return TOPOLOGY_NAMES[side] if side in (INSIDE, OUTSIDE) and (self.helices or self.signal) else ""

    @property
    def in_words(self) -> str:
        count = len(self.helices)
        found = {0: "no membrane helix", 1: "1 membrane helix"}.get(count, f"{count} membrane helices")
        return found + (", signal peptide" if self.signal else f", N-terminus {self.start}" if self.start else "")

    def numbered(self, numbers: Sequence[object]) -> str:
        """The short form, with what to call each residue."""
        runs = re.finditer(r"(.)\1*", self.labels)
        spans = {SIGNAL: "S{}-{}", HELIX: "{}-{}"}
        return "".join(spans.get(run[1], run[1]).format(numbers[run.start()], numbers[run.end() - 1]) for run in runs)

    def __str__(self) -> str:
        return self.numbered(range(1, len(self.labels) + 1))


def verdict(truth: str, predicted: str, min_overlap: int = 3) -> Verdict:
    """Location is right when the helices match one to one, each pair overlapping by `min_overlap`.

    Topology also needs each loop on its true side, where that is known, and a signal peptide just where there is one.
    A protein without helices has no sides to get right.

    >>> verdict("iiMMMMMoo", "oooMMMMMi")
    Verdict(topology=False, location=True)
    """
    true, found = helices(truth), helices(predicted)
    if len(true) != len(found) or any(
        min(one[1], other[1]) - max(one[0], other[0]) < min_overlap for one, other in zip(true, found, strict=True)
    ):
        return Verdict(False, False)
    loops = zip(_HELICES.split(truth), _HELICES.split(predicted), strict=True)
    sides = ((set(own) & {INSIDE, OUTSIDE}, set(guess) - {SIGNAL}) for own, guess in loops)
    sides_agree = not true or all(not own or (bool(guess) and guess <= own) for own, guess in sides)
    signal_agrees = truth[:1] not in TOPOLOGY_NAMES or (SIGNAL in truth) == (SIGNAL in predicted)
    return Verdict(sides_agree and signal_agrees, True)
