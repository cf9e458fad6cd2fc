"""A Jalview annotation file: for each sequence its labels, and a graph of each class's posterior."""

import re
from collections.abc import Iterable, Iterator

from hmmscope.inference.decoders import Decoding
from hmmscope.io.numbers import spelt_columns

SUFFIX = ".jva"
NEEDS_POSTERIORS = True

_MOST_GRAPHS = 8


def _plain(text: str) -> str:
    """The format has no way to escape its separators, and Jalview renders markup."""
    return re.sub(r"[\s|,\[\]<>]", "_", text)


def _row(kind: str, title: str, about: str, values: Iterable[str], decoding: Decoding) -> str:
    cells = list(values)
    if decoding.places is not None:
        placed = dict(zip(decoding.places.tolist(), cells, strict=True))
        cells = [placed.get(at, "") for at in range(len(decoding.sequence))]
    return f"{kind}\t{title}\t{about}\t{'|'.join(cells)}\n"


def write(decodings: Iterable[Decoding]) -> Iterator[str]:
    yield "JALVIEW_ANNOTATION\n"
    for each in decodings:
        assert each.class_posteriors is not None
        labels = [_plain(label) for label in each.model.classes]
        yield f"\nSEQUENCE_REF\t{'_'.join(each.id.split())}\n"
        yield _row(
            "NO_GRAPH",
            "Labels",
            f"Decoded by {_plain(each.model.name)}",
            (labels[at] for at in each.classes.tolist()),
            each,
        )
        for label, column in zip(
            labels if len(labels) <= _MOST_GRAPHS else (), spelt_columns(each.class_posteriors, 3), strict=False
        ):
            yield _row("BAR_GRAPH", f"P({label})", "Posterior probability", column, each)
