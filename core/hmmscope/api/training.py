"""Training a model that exists, or building one for labelled data."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from hmmscope.alphabet import AMINO_ACIDS, BASES, Alphabet
from hmmscope.analysis.states import flow_order
from hmmscope.api.cards import with_training_card
from hmmscope.api.encoding import Sequences, as_records, encode
from hmmscope.api.sampling import generator
from hmmscope.errors import MOST_STATES, InputError, check_range
from hmmscope.model.card import Card
from hmmscope.model.families.categorical import Categorical
from hmmscope.model.hmm import HMM, ClassInfo
from hmmscope.model.probabilities import random_rows
from hmmscope.protein.labels import STRUCTURE_NAMES, natural_classes
from hmmscope.records import UNKNOWN, Record, split_labels
from hmmscope.training import em
from hmmscope.training.em import DEFAULT_PSEUDOCOUNT, Fit, Step

Progress = Callable[[int, Step], None]

_MINI_BATCH = 32
_SCOUTING_UPDATES = 1_500  # Mini-batch updates that each restart gets before the best is chosen.
_FEWEST_FOR_MINI_BATCHES = 4 * _MINI_BATCH


def fit(
    model: HMM,
    sequences: Sequences,
    max_iter: int = 200,
    tol: float = 1e-6,
    pseudocount: float = DEFAULT_PSEUDOCOUNT,
    *,
    restarts: int = 1,
    batch_size: int | None = None,
    seed: int = 0,
    use_labels: bool = True,
    progress: Progress | None = None,
) -> Fit:
    """Train a model by expectation maximisation, with whatever labels the records have. Zeros stay zeros.

    Args:
        max_iter: The most passes over the data.
        tol: Stop once a pass changes the objective by less than this for each symbol. With 0, all passes run.
        pseudocount: Added to each expected count that is not a structural zero.
        restarts: The first run starts from `model`, and the others from random emissions. The best is kept.
        batch_size: Update after each this many sequences, rather than once a pass. Much faster on large sets.
        progress: Called after each pass with the restart's index and the step. It may raise to cancel.

    >>> import hmmscope as hs
    >>> casino = hs.load("casino")
    >>> result = hs.fit(casino, [record.sequence for record in hs.sample(casino, n=5)], max_iter=3, tol=0)
    >>> len(result.history), result.converged
    (3, False)
    """
    for name, value, low in [
        ("max_iter", max_iter, 0),
        ("tol", tol, 0),
        ("restarts", restarts, 1),
        ("The seed", seed, 0),
    ]:
        check_range(name, value, low)
    check_range("pseudocount", pseudocount, 0, 1e12)
    check_range("batch_size", 1 if batch_size is None else batch_size, 1)
    batch = encode(model, sequences, use_labels)
    if not len(batch):
        raise InputError("There are no sequences to train on.")
    # The old card's scores and tables would describe another model.
    start = (
        model.with_(card=Card(examples=model.card.examples)) if model.card.model_fields_set - {"examples"} else model
    )
    return em.fit(
        start,
        batch,
        max_iter=max_iter,
        tol=tol,
        pseudocount=pseudocount,
        restarts=restarts,
        batch_size=batch_size,
        seed=seed,
        progress=progress,
    )


def infer_alphabet(records: Sequence[Record]) -> Alphabet:
    """DNA, protein, words or letters: whichever the sequences are written in."""
    counts = Counter("".join(record.sequence[:2000] for record in records[:500]).upper())
    words = sum(counts.pop(space, 0) for space in " \t") > counts.total() / 9 and any(
        len(word) > 1 for word in records[0].sequence.split()
    )
    if not words:
        for symbols, extra, fewest in ((BASES, "UN", 3), (AMINO_ACIDS, "X", 8)):
            share = sum(counts[symbol] for symbol in symbols + extra) / max(counts.total(), 1)
            if share >= 0.9 and sum(symbol in counts for symbol in symbols) >= fewest:
                return Alphabet(symbols)
    symbols_seen = {symbol for record in records for symbol in (record.sequence.split() if words else record.sequence)}
    return Alphabet(sorted(symbol for symbol in symbols_seen if symbol.strip()))


def state_names(labels: Sequence[str]) -> list[str]:
    """H1, H2 and so on. A class of one state lends it its own name."""
    sizes, seen = Counter(labels), Counter[str]()
    names = []
    for label in labels:
        seen[label] += 1
        names.append(label if sizes[label] == 1 else f"{label}{'.' if label[-1].isdigit() else ''}{seen[label]}")
    return names


def initial_model(
    records: Sequences,
    states: Mapping[str, int] | int | None = None,
    *,
    alphabet: Alphabet | None = None,
    seed: int = 0,
) -> HMM:
    """A model to start training from: all transitions equal, and emissions random.

    `states` gives the number for each class. None means one for each label in the data, and a plain number gives
    that many states, each a class of its own, for data with no labels.
    """
    records = as_records(records)
    if not records:
        raise InputError("There are no sequences to train on.")
    alphabet = alphabet or infer_alphabet(records)
    used = {label for record in records if record.labels for label in set(split_labels(record.labels))} - {UNKNOWN}
    if not used and not isinstance(states, int):
        raise InputError(
            "The sequences have no labels. Give three-line records (header, sequence, labels), "
            "or a plain number of states to train without labels."
        )
    labels: list[str] = []
    names: dict[str, str] = {}
    if not isinstance(states, int):
        is_structure = alphabet.kind == "protein" and bool(states) and set(states or ()) <= STRUCTURE_NAMES.keys()
        names = STRUCTURE_NAMES if is_structure else natural_classes(used, alphabet.kind == "protein")
        for label, size in (states or dict.fromkeys(names, 1)).items():
            check_range(f"The number of states for {label}", size, 1, MOST_STATES)
            labels += [label] * size
    count = states if isinstance(states, int) else len(labels)
    check_range("The number of states", count, 1, MOST_STATES)
    return HMM(
        np.full(count, 1 / count),
        np.full((count, count), 1 / count),
        Categorical(random_rows(np.ones((count, len(alphabet))), generator(seed)), alphabet),
        states=tuple(state_names(labels)),
        labels=tuple(labels),
        class_info=tuple(
            ClassInfo(label=label, name=names[label]) for label in dict.fromkeys(labels) if names.get(label)
        ),
    )


def in_flow_order(model: HMM) -> HMM:
    """The same model, with each class's states numbered in the order that paths flow through them."""
    if len(set(model.labels)) == len(model.labels):
        return model
    order = flow_order(model)
    return model.reordered(order, state_names([model.labels[state] for state in order]))


def train(
    records: Sequences,
    states: Mapping[str, int] | int | None = None,
    *,
    alphabet: Alphabet | None = None,
    restarts: int = 3,
    max_iter: int = 200,
    tol: float = 1e-6,
    pseudocount: float = DEFAULT_PSEUDOCOUNT,
    seed: int = 0,
    name: str = "trained",
    progress: Progress | None = None,
) -> Fit:
    """Build a model for labelled records and train it. See `initial_model` for `states`, and `fit` for the rest.

    On a large set each restart is scouted with mini-batches, and the best is then finished by plain EM, which
    `progress` sees as one more restart. With one state for each label and no unknown label, this is counting.

    >>> import hmmscope as hs
    >>> hs.train(hs.sample(hs.load("casino"), n=20), {"F": 1, "L": 1}).converged
    True
    """
    records = as_records(records)
    model = initial_model(records, states, alphabet=alphabet, seed=seed)
    use_labels = not isinstance(states, int)
    if use_labels and len(model.states) == len(model.classes):
        restarts = 1
    scouted: tuple[float, ...] = ()
    finish = progress
    if len(records) >= _FEWEST_FOR_MINI_BATCHES and not (use_labels and len(model.states) == len(model.classes)):
        passes = min(max_iter, max(10, _SCOUTING_UPDATES * _MINI_BATCH // len(records)))
        scouting = fit(
            model,
            records,
            passes,
            0,
            pseudocount,
            restarts=restarts,
            batch_size=_MINI_BATCH,
            seed=seed,
            use_labels=use_labels,
            progress=progress,
        )
        model, scouted, restarts = scouting.model, scouting.restart_objectives, 1
        finish = progress and (lambda _, step: progress(len(scouted), step))
    result = fit(
        model, records, max_iter, tol, pseudocount, restarts=restarts, seed=seed, use_labels=use_labels, progress=finish
    )
    trained = with_training_card(in_flow_order(result.model).with_(name=name), records, use_labels)
    return replace(result, model=trained, restart_objectives=scouted or result.restart_objectives)
