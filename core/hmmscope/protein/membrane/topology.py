"""Judging a predicted membrane topology as a whole."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hmmscope.data.records import UNKNOWN, Record, join_symbols
from hmmscope.errors import check_range, note
from hmmscope.inference.decoders import Decoding
from hmmscope.inference.encoding import true_classes
from hmmscope.inference.regions import regions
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


if TYPE_CHECKING:
    import pandas as pd


def true_topologies(model: HMM, records: Sequence[Record]) -> list[str]:
    """Each record's labels in the model's own letters, with `?` where unknown."""
    names = (UNKNOWN, *model.classes)
    return [join_symbols(names, truth + 1, [0, len(truth)])[0] for truth in true_classes(model, records)]


def _note_unlabelled_signals(pairs: Sequence[tuple[str, str]], right: int, min_overlap: int) -> None:
    """Older sets label signal peptides as outside. A file cannot show whether it does, so give that score too."""
    if any(SIGNAL in truth for truth, _ in pairs):
        return
    lenient = sum(verdict(truth, found.replace(SIGNAL, OUTSIDE), min_overlap).topology for truth, found in pairs)
    if lenient > right:
        message = (
            "No label is S, so each predicted signal peptide counts as an error. If these labels give signal peptides "
            f"as outside, the topology is right in {lenient:,} of {len(pairs):,} ({lenient / len(pairs):.1%})."
        )
        note(message)


def topology_verdicts(
    model: HMM, records: Sequence[Record], decodings: Sequence[Decoding], min_overlap: int = 3
) -> dict[str, np.ndarray]:
    """For each record, whether its `"topology"` and the `"location"` of its helices were predicted right."""
    check_range("The minimum overlap", min_overlap, 1)
    pairs = list(zip(true_topologies(model, records), (each.labels for each in decodings), strict=True))
    verdicts = np.array([verdict(truth, found, min_overlap) for truth, found in pairs], bool).reshape(-1, 2)
    _note_unlabelled_signals(pairs, int(verdicts[:, 0].sum()), min_overlap)
    return dict(zip(Verdict._fields, verdicts.T, strict=True))


def segment_table(decoding: Decoding) -> "pd.DataFrame":
    """A row for each run of one label. Its reliability is the mean posterior of that label over the run.

    `start` and `end` count from 1. Residue numbers or dates, where the input has them, are in further columns.

    >>> import hmmscope as hs
    >>> (rolls,) = hs.decode(hs.load("casino"), ["123451234566666666"])
    >>> segment_table(rolls)[["label", "start", "end"]].values.tolist()
    [['F', 1, 10], ['L', 11, 18]]
    """
    import pandas as pd

    table = pd.DataFrame(found := regions(decoding))
    table.insert(1, "segment", table["label"].map(decoding.model.class_name))
    table.insert(4, "length", table["end"] - table["start"] + 1)
    if decoding.numbering is not None:
        table[["input start", "input end"]] = [region.numbers(decoding) for region in found]
    return table
