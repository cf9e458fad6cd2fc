"""Drawing sequences from a model, and paths from a posterior."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hmmscope.api.encoding import encode
from hmmscope.data.inputs import only_record
from hmmscope.data.records import Record, join_symbols
from hmmscope.errors import LONGEST_SEQUENCE, InputError, check_range, listing
from hmmscope.inference import sampling
from hmmscope.model.hmm import HMM
from hmmscope.protein.encoders import encoder_hook

MOST_SAMPLED = 200_000_000

_SHARE = re.compile(r"(?P<name>[^,;]+?)\s*=\s*(?P<number>-?\d*\.?\d+(?:[eE]-?\d+)?\.?)\s*(?P<percent>%?)(?:[\s,;]+|$)")


def generator(seed: int | None) -> np.random.Generator:
    check_range("The seed", seed or 0, 0)
    return np.random.default_rng(seed)


def _class_called(model: HMM, name: str) -> str:
    """A label as it is, or else the one class with this name or label in any case."""
    if name in model.classes:
        return name
    alike = [each for each in model.classes if name.casefold() in (each.casefold(), model.class_name(each).casefold())]
    if len(alike) != 1:
        names = {label: model.class_name(label) for label in model.classes}
        known = (label if own == label else f"{label} ({own})" for label, own in names.items())
        raise InputError(f"The content names {name}, but the classes are {listing(known)}. Use one of those.")
    return alike[0]


def parse_content(model: HMM, text: str) -> dict[str, float]:
    """Target shares for `sample`. A class goes by its label or its name, and a share may be a percentage.

    >>> import hmmscope as hs
    >>> parse_content(hs.load("oss36"), "H=60%, strand=0.1")
    {'H': 0.6, 'E': 0.1}
    """
    content, rest = {}, text.strip(" ,;")
    while rest:
        if not (match := _SHARE.match(rest)):
            example = ",".join(f"{label}={share}" for label, share in zip(model.classes, (0.6, 0.1), strict=False))
            raise InputError(f"Write the content as {example}, or in percent as {model.classes[0]}=60%, not {text!r}.")
        label, share = _class_called(model, match["name"]), float(match["number"]) / (100 if match["percent"] else 1)
        if label in content:
            raise InputError(f"The content names {model.class_name(label)} twice. Give each class once.")
        if not 0 <= share <= 1:
            raise InputError(f"The share of {label} must be between 0 and 1, or a percentage such as {label}=60%.")
        content[label], rest = share, rest[match.end() :]
    return content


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
            Record(name, "", own, tracks={"values": rows}, features=model.features)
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
    batch = encode(model, [only_record(sequence, model)], use_labels)
    check_range("The number of paths times the length", n * batch.offsets[-1], 1, MOST_SAMPLED)
    return sampling.sample_posterior_paths(model, batch, n, generator(seed))
