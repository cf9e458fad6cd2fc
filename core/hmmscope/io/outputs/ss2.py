"""PSIPRED's vertical format: a line for each residue, with the probabilities of coil, helix and strand."""

from collections.abc import Iterable, Iterator

from hmmscope.inference.decoders import Decoding
from hmmscope.io.psipred import three_classes

SUFFIX = ".ss2"
NEEDS_POSTERIORS = True


def write(decodings: Iterable[Decoding]) -> Iterator[str]:
    for each in decodings:
        labels, posteriors = three_classes(each)
        rows = enumerate(zip(each.symbols, labels, posteriors.tolist(), strict=True), 1)
        lines = (f"{at:4d} {residue} {label}  {c:6.3f} {h:6.3f} {e:6.3f}\n" for at, (residue, label, (c, h, e)) in rows)
        yield f"# PSIPRED VFORMAT (hmmscope) {' '.join(each.id.split())}\n\n{''.join(lines)}"
