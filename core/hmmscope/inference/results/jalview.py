"""A Jalview annotation file: for each sequence its labels, and a graph of each class's posterior."""

import re
from collections.abc import Iterable, Iterator

from hmmscope.inference.decoders import Decoding
from hmmscope.inference.results._numbers import format_columns, numbering_remark

SUFFIX, HOLDS = ".jva", "annotations"
NEEDS_POSTERIORS = True

_MOST_GRAPHS = 8
_RANGED_ID = re.compile(r"(.+)/0*([1-9][0-9]{0,8})-([0-9]{1,9})")


def _plain(text: str) -> str:
    """The format has no way to escape its separators, and Jalview renders markup."""
    return re.sub(r"[\s|,\[\]<>]", "_", text)


def _reference(decoding: Decoding) -> str:
    """Jalview takes the range off a name such as A_HUMAN/11-30, and numbers the residues from its start."""
    name = "_".join(decoding.id.split())
    if (found := _RANGED_ID.fullmatch(name)) and int(found[2]) <= int(found[3]):
        name = f"{found[1]}\t{found[2]}"
    remark = numbering_remark(decoding)
    return f"SEQUENCE_REF\t{name}\n" + (f"# Positions are {remark}\n" if remark else "")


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
        yield f"\n{_reference(each)}"
        decoded = (labels[at] for at in each.classes.tolist())
        yield _row("NO_GRAPH", "Labels", f"Decoded by {_plain(each.model.name)}", decoded, each)
        if len(labels) <= _MOST_GRAPHS:
            for label, column in zip(labels, format_columns(each.class_posteriors, 3), strict=True):
                yield _row("BAR_GRAPH", f"P({label})", "Posterior probability", column, each)
