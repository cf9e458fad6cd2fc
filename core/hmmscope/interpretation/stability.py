"""Whether a model's states come back in other training runs."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from hmmscope import late_pandas as pd
from hmmscope.data.inputs import Sequences, as_records
from hmmscope.errors import InputError, check_range
from hmmscope.inference.encoding import encode
from hmmscope.interpretation.ablation import known_classes
from hmmscope.interpretation.state_matching import matches_so_far
from hmmscope.model.hmm import HMM
from hmmscope.training.cross_validation import retrained


def stability_steps(
    model: HMM, others: Iterable[HMM] | HMM, records: Sequences | None = None
) -> Iterator["pd.DataFrame"]:
    """`stability` on ever more of the records."""
    others = [others] if isinstance(others, HMM) else list(others)
    if not others or not all(isinstance(other, HMM) for other in others):
        raise InputError("Stability needs a list of other models to compare with. hmmscope.restarts trains some.")
    for matches in matches_so_far(model, others, records):
        table = pd.concat([match.pairs.add_suffix(f" {number}") for number, match in enumerate(matches, 1)], axis=1)
        table.insert(0, "correlation", table.filter(like="correlation").median(axis=1))
        yield table


def stability(model: HMM, others: Iterable[HMM] | HMM, records: Sequences | None = None) -> "pd.DataFrame":
    """For each state, the median `correlation` of its posterior with that of its partner in each of the other models.

    `partner 1` and `correlation 1` are from the first of the others, and so on. See `StateMatch.pairs` for how partners
    are found. Labels are not used. By default the records are the model's examples.

    >>> import hmmscope as hs
    >>> casino = hs.load("casino")
    >>> stability(casino, [casino])["correlation"].round(6).tolist()
    [1.0, 1.0]
    """
    return deque(stability_steps(model, others, records), maxlen=1).pop()


def restarts(model: HMM, records: Sequences, count: int = 4, seed: int = 0) -> list[HMM]:
    """Models with the same states, zeros and ties, trained afresh on the records with the seeds from `seed` upwards.

    Without labels nothing holds a state to its class, so each state of a restart is then a class of its own.
    """
    check_range("The number of restarts", count, 1)
    check_range("The seed", seed, 0)
    records = as_records(records, model)
    if not records:
        raise InputError("There are no sequences to train on.")
    has_labels = (known_classes(model, records, encode(model, records)) >= 0).any()
    if not has_labels:
        records = [replace(record, labels=None) for record in records]
    models = [retrained(model, records, own).with_(name=f"{model.name}-seed{own}") for own in range(seed, seed + count)]
    return models if has_labels else [each.with_(labels=each.states, class_info=()) for each in models]
