"""Tab-separated class posteriors, a row for each position."""

import csv
import io
from collections.abc import Iterable, Iterator

from hmmscope.inference.decoders import Decoding
from hmmscope.io.numbers import spelt_columns
from hmmscope.io.spreadsheet import as_text

SUFFIX = ".tsv"
NEEDS_POSTERIORS = True


def _cell(text: str) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter="\t").writerow([as_text(text)])
    return line.getvalue().removesuffix("\r\n")


def write(decodings: Iterable[Decoding]) -> Iterator[str]:
    for number, each in enumerate(decodings):
        assert each.class_posteriors is not None
        classes = each.model.classes
        if number == 0:
            yield "\t".join(["id", "position", "symbol", "label", *(_cell(f"P({label})") for label in classes)]) + "\n"
        name, labels, symbols = _cell(each.id), [_cell(label) for label in classes], each.symbols
        cells = {symbol: _cell(symbol) for symbol in set(symbols)}
        first = (
            [name] * len(symbols),
            map(str, each.numbers),
            map(cells.get, symbols),
            map(labels.__getitem__, each.classes.tolist()),
        )
        yield "\n".join(map("\t".join, zip(*first, *spelt_columns(each.class_posteriors, 4), strict=True))) + "\n"
