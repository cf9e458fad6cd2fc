"""A file or an upload as text, whatever its compression, encoding and line ends."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO, Protocol

from hmmscope.data.alphabet import Alphabet
from hmmscope.errors import InputError

_BLOCK = 1 << 16
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_ENTRY_END = r"\0(?=[>#\r\n]|\Z)"  # MMseqs2, and so ColabFold, ends each alignment with a NUL.


def unpacked(stream: BinaryIO, name: str, limit: float = float("inf")) -> Iterator[bytes]:
    """A stream's bytes in blocks that end with a line, unzipped if they are gzip, and refused beyond `limit`."""
    buffered = io.BufferedReader(stream)  # type: ignore[type-var]
    plain = gzip.GzipFile(fileobj=buffered) if buffered.peek(2)[:2] == b"\x1f\x8b" else buffered
    seen = 0
    try:
        while block := plain.read(_BLOCK) + plain.readline(_BLOCK):
            seen += len(block)
            if seen > limit:
                raise InputError(f"{name} holds more than {limit / 1e6:,.0f} MB once unpacked, which is the limit.")
            yield block
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{name} is a damaged or incomplete gzip file.") from None


def _decoded(blocks: Iterator[bytes], name: str) -> Iterator[str]:
    for raw in blocks:
        bare = re.sub(_ENTRY_END.encode(), b"", raw)
        block = raw if b"\0" in bare else bare  # Other NULs are parts of UTF-16's letters.
        # Plain ASCII says nothing about the encoding: the first accent may come a long way into a file.
        if block.isascii() and b"\0" not in block:
            yield block.decode()
            continue
        from charset_normalizer import from_bytes

        sample = block[: len(block) & -4] if b"\0" in block and len(block) > _BLOCK else block
        matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False)
        # Text that is valid UTF-8 is that, however odd its letters look to the library.
        match = min(matches, key=lambda each: each.encoding != "utf_8" or b"\0" in sample, default=None)
        if match is None or "\0" in str(match):
            raise InputError(f"{name} is not a text file. Save it as plain text; gzip is the only compression read.")
        encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
        for text in codecs.iterdecode(chain([block], blocks), encoding, errors="replace"):
            yield re.sub(_ENTRY_END, "", text)


def _with_line_feeds(texts: Iterable[str]) -> Iterator[str]:
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    yield from map(newlines.decode, texts)
    yield newlines.decode("", final=True)


class Reader(Protocol):
    """What a model says of the data that it reads."""

    @property
    def alphabet(self) -> Alphabet | None: ...
    @property
    def classes(self) -> tuple[str, ...]: ...


class Source:
    """Text to be read once.

    Attributes:
        name: What to call it in messages.
        head: Its first lines, by which a format recognises it.
        model: The model that it is read for, if known. That settles what the file alone leaves open.
    """

    def __init__(self, blocks: Iterable[bytes], name: str, model: Reader | None = None) -> None:
        self.name, self.model = name, model
        rest = _with_line_feeds(_decoded(iter(blocks), name))
        self.head = next(rest)
        self._texts = chain([self.head], rest)

    def lines(self) -> Iterator[str]:
        """Lines with their ends, which are always a line feed."""
        unfinished: list[str] = []
        for text in self._texts:
            whole, feed, tail = text.rpartition("\n")
            if feed:
                yield from io.StringIO("".join([*unfinished, whole, feed]))
                unfinished.clear()
            unfinished.append(tail)
        if last := "".join(unfinished):
            yield last

    def text(self) -> str:
        return "".join(self._texts)

    def skip(self, name: str, error: InputError) -> None:
        """Report the record `name`, which cannot be read. Its reader carries on with the next if this returns."""
        raise error
