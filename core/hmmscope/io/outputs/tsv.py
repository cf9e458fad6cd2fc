"""Tab-separated class posteriors, a row for each position."""

from collections.abc import Iterable, Iterator

from hmmscope.inference.decoders import Decoding
from hmmscope.io.numbers import spelt_columns
from hmmscope.io.spreadsheet import tab_separated

SUFFIX = ".tsv"
NEEDS_POSTERIORS = True


def write(decodings: Iterable[Decoding]) -> Iterator[str]:
    for number, each in enumerate(decodings):
        assert each.class_posteriors is not None
        classes = each.model.classes
        if number == 0:
            yield tab_separated(["id", "position", "symbol", "label", *(f"P({label})" for label in classes)]) + "\n"
        name, labels, symbols = tab_separated([each.id]), [tab_separated([label]) for label in classes], each.symbols
        cells = {symbol: tab_separated([symbol]) for symbol in set(symbols)}
        first = (
            [name] * len(symbols),
            map(str, each.numbers),
            map(cells.get, symbols),
            map(labels.__getitem__, each.classes.tolist()),
        )
        yield "\n".join(map("\t".join, zip(*first, *spelt_columns(each.class_posteriors, 4), strict=True))) + "\n"
