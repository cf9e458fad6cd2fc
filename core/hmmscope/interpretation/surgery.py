"""Smaller models, made by bypassing or merging states."""

from collections.abc import Iterable

import numpy as np

from hmmscope.data.inputs import Sequences
from hmmscope.errors import InputError, counted, listing
from hmmscope.inference import engine
from hmmscope.inference.encoding import encode
from hmmscope.model import states as statistics
from hmmscope.model.hmm import HMM

_LEAST_USE = 1e-12  # So that what only an unused state could do stays possible after a merge.


def bypassed(model: HMM, state: int) -> HMM | None:
    """The model with every path led around one state, which stays in it, unreachable. None if no path is left.

    Steps into a state that cannot be left are shared among the other steps, and a state that had no other stays put.
    A state that could reach an allowed end only by ending in the bypassed one may now end a sequence itself.
    """
    is_kept = np.arange(len(model.states)) != state
    steps = np.vstack([model.transitions, model.start])
    onward = steps[state] * is_kept
    if onward.any():
        steps = steps + np.outer(steps[:, state], onward / onward.sum())
    steps = steps * is_kept
    if not steps[-1].any():
        return None
    stuck = np.flatnonzero(~steps.any(axis=1))
    steps[stuck, stuck] = 1.0
    steps /= steps.sum(axis=1, keepdims=True)
    ends = model.ends & is_kept
    if model.ends[state]:
        ends |= is_kept & (model.transitions[:, state] > 0) & ~statistics.reached_from(steps[:-1].T, ends)
    return model.with_(start=steps[-1], transitions=steps[:-1], ends=ends) if ends.any() else None


def _indices(model: HMM, names: Iterable[str] | str) -> list[int]:
    wanted = list(dict.fromkeys([names] if isinstance(names, str) else map(str, names)))
    if unknown := [name for name in wanted if name not in model.states]:
        raise InputError(f"{model.name} has no state {listing(unknown)}. Its states are {listing(model.states)}.")
    return [model.states.index(name) for name in wanted]


def _described(original: HMM, smaller: HMM, change: str) -> HMM:
    """Give the smaller model a card that keeps what is known of the training data, and none of the old scores."""
    card = original.card
    has_all_classes = set(smaller.classes) == set(original.classes)
    own = card.after_training().updated(
        title=f"{original.name}, cut to {counted(len(smaller.states), 'state')}",
        summary=f"Made from {original.name} by {change}, and not trained since.",
        trained_on=card.trained_on,
        background=card.background,
        segment_lengths=[each for each in card.segment_lengths if each.label in smaller.classes],
        examples=[each if has_all_classes else each.model_copy(update={"labels": None}) for each in card.examples],
    )
    in_use = {*smaller.labels, *smaller.classes}
    return smaller.with_(
        name=f"{original.name.removesuffix(f'-{len(original.states)}')}-{len(smaller.states)}",
        card=own,
        class_info=[info for info in original.class_info if info.label in in_use],
    )


def remove_states(model: HMM, states: Iterable[str] | str) -> HMM:
    """A model without the named states. Paths that ran through them are led around, as in `ablate`.

    >>> import hmmscope as hs
    >>> remove_states(hs.load("casino"), "loaded").states
    ('fair',)
    """
    removed, smaller = _indices(model, states), model
    names = [model.states[state] for state in removed]
    if not removed:
        raise InputError("Name at least one state to remove.")
    for name in names:
        state = smaller.states.index(name)
        if (around := bypassed(smaller, state)) is None:
            raise InputError(f"Without {listing(names)}, no path through {model.name} is left. Remove fewer states.")
        smaller = around.reordered(np.delete(np.arange(len(smaller.states)), state))
    return _described(model, smaller, f"bypassing {listing(names)}")


def merge_states(model: HMM, states: Iterable[str] | str, records: Sequences | None = None) -> HMM:
    """A model in which the named states are one, with the name and class of the first.

    It is entered wherever any of them was. What it emits and where it leads is their mean, weighted by how much each is
    used: on the records if they are given, and otherwise by the chain alone.

    >>> import hmmscope as hs
    >>> merge_states(hs.load("casino"), ["fair", "loaded"]).emissions.probabilities[0, -1].round(2).item()
    0.28
    """
    members = _indices(model, states)
    if len(members) < 2:
        raise InputError("Name at least two states to merge.")
    use = statistics.occupancy(model)
    if records is not None:
        counts = engine.expected_counts(model, encode(model, records))
        use = counts.start + counts.transitions.sum(axis=0)
    kept = np.delete(np.arange(len(model.states)), members[1:])
    merged = kept.tolist().index(members[0])
    weights = np.eye(len(model.states))[kept]
    weights[merged, members] = np.maximum(use[members], _LEAST_USE)
    belongs = weights.T > 0
    weights /= weights.sum(axis=1, keepdims=True)
    smaller = model.with_(
        states=[model.states[state] for state in kept],
        labels=[model.labels[state] for state in kept],
        start=model.start @ belongs,
        transitions=weights @ model.transitions @ belongs,
        emissions=model.emissions.blended(weights),
        ends=model.ends @ belongs,
    )
    return _described(model, smaller, f"merging {listing(model.states[state] for state in members)}")
