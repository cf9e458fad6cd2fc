"""PSIPRED's vertical format: a line for each residue, with the probabilities of coil, helix and strand."""

from collections.abc import Iterable, Iterator

from hmmscope.inference.decoders import Decoding
from hmmscope.inference.results._numbers import format_columns
from hmmscope.protein.labels import is_structure_model
from hmmscope.protein.secondary.psipred import heading, three_classes

SUFFIX, HOLDS = ".ss2", "as PSIPRED"
NEEDS_POSTERIORS = True
suits = is_structure_model


def write(decodings: Iterable[Decoding]) -> Iterator[str]:
    for each in decodings:
        labels, posteriors = three_classes(each)
        rows = zip(each.symbols, labels, *format_columns(posteriors, 3), strict=True)
        lines = [f"{at:4d} {residue} {label}   {c}  {h}  {e}\n" for at, (residue, label, c, h, e) in enumerate(rows, 1)]
        yield f"{heading('VFORMAT', each)}\n{''.join(lines)}"
