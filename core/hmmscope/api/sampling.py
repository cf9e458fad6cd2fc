"""Drawing sequences from a model, and paths from a posterior."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hmmscope.api.encoding import encode
from hmmscope.data.records import Record, join_symbols
from hmmscope.errors import LONGEST_SEQUENCE, InputError, check_range, listing
from hmmscope.inference import sampling
from hmmscope.model.hmm import HMM
from hmmscope.protein.encoders import encoder_hook

MOST_SAMPLED = 200_000_000


def generator(seed: int | None) -> np.random.Generator:
    check_range("The seed", seed or 0, 0)
    return np.random.default_rng(seed)


def _target(model: HMM, content: Mapping[str, float]) -> np.ndarray:
    if strangers := set(content) - set(model.classes):
        raise InputError(
            f"The content names {listing(sorted(strangers))}, but the classes are {listing(model.classes)}."
        )
    for label, share in content.items():
        check_range(f"The share of {label}", share, 0, 1)
    target = np.array([content.get(label, np.nan) for label in model.classes], float)
    total, all_named = np.nansum(target), len(content) == len(model.classes)
    if total > 1.011 or (all_named and total < 0.989):
        raise InputError(f"The content adds up to {total:g}, but the classes' shares must add up to 1.")
    return np.nan_to_num(target) / total if all_named or total >= 1 - 1e-9 else target


def sample(
    model: HMM, n: int = 1, length: int = 100, seed: int | None = 0, content: Mapping[str, float] | None = None
) -> list[Record]:
    """Draw `n` sequences, each labelled with the classes of the path that emitted it.

    Args:
        seed: The same seed gives the same records. None draws a fresh one.
        content: A target share for some classes, such as `{"H": 0.6, "E": 0.1}`, to be met over the whole set.

    A model that emits numbers gives them as each record's `tracks["values"]`.

    >>> import hmmscope as hs
    >>> [len(record.sequence) for record in hs.sample(hs.load("casino"), n=2, length=30, seed=1)]
    [30, 30]
    """
    check_range("The number of sequences", n, 0)
    check_range("The length", length, 1, LONGEST_SEQUENCE)
    check_range("The number of sequences times their length", n * length, 0, MOST_SAMPLED)
    random = generator(seed)
    if content and n:
        paths = sampling.sample_paths_with_content(model, n, length, _target(model, content), random)
    else:
        paths = sampling.sample_paths(model, n, length, random)
    values = model.emissions.draw(paths, random)
    offsets = list(range(0, n * length + 1, length))
    names = [f"sample{number}" for number in range(1, n + 1)]
    labels = join_symbols(model.printed_labels, paths.ravel(), offsets)
    if model.alphabet is None:
        return [
            Record(name, "", own, tracks={"values": rows})
            for name, own, rows in zip(names, labels, values, strict=True)
        ]
    symbols = values if values.ndim == 2 else values[..., 0]
    records = list(map(Record, names, join_symbols(model.alphabet.symbols, symbols.ravel(), offsets), labels))
    if values.ndim == 3 and (restore := encoder_hook(model, "tracks")):
        # Each symbol came with a mark, such as its accessibility, which the encoder may turn back into a track.
        return [replace(record, tracks=restore(model, own)) for record, own in zip(records, values, strict=True)]
    return records


def sample_paths(
    model: HMM, sequence: str | Record, n: int = 1, seed: int | None = 0, *, use_labels: bool = False
) -> np.ndarray:
    """(n, length) state paths for one sequence, each drawn with its posterior probability."""
    batch = encode(model, [sequence], use_labels)
    check_range("The number of paths times the length", n * batch.offsets[-1], 1, MOST_SAMPLED)
    return sampling.sample_posterior_paths(model, batch, n, generator(seed))
