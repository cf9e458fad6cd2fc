"""A file or an upload as text, whatever its compression, encoding and line ends."""

import gzip
import io
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

import charset_normalizer

from hmmscope.errors import InputError
from hmmscope.model.hmm import HMM

_HEAD_BYTES = 1 << 16
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


class _Unpacked(io.RawIOBase):
    """A stream's bytes, unzipped and counted, with its head read ahead."""

    def __init__(self, stream: BinaryIO, name: str, limit: float) -> None:
        buffered = io.BufferedReader(stream)  # type: ignore[type-var]
        self._stream = gzip.GzipFile(fileobj=buffered) if buffered.peek(2)[:2] == b"\x1f\x8b" else buffered
        self._name, self._limit, self._seen = name, limit, 0
        self.head = self._unread = self._take(_HEAD_BYTES)

    def _take(self, size: int) -> bytes:
        try:
            data = self._stream.read(size)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError(f"{self._name} is a damaged or incomplete gzip file.") from None
        self._seen += len(data)
        if self._seen > self._limit:
            raise InputError(
                f"{self._name} holds more than {self._limit / 1e6:,.0f} MB once unpacked, which is the limit."
            )
        return data

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self._unread = self._unread[: len(buffer)] or self._take(len(buffer)), self._unread[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)


class Source:
    """Text to be read once.

    Attributes:
        name: What to call it in messages.
        head: Its first lines, by which a format recognises it.
        model: The model that it is read for, if known. That settles what the file alone leaves open.
    """

    def __init__(self, stream: BinaryIO, name: str, model: HMM | None = None, limit: float = float("inf")) -> None:
        self.name, self.model = name, model
        unpacked = _Unpacked(stream, name, limit)
        # The head may stop in the middle of a character, which would rule out the right encoding.
        whole = unpacked.head[: unpacked.head.rfind(b"\n") & -4] if len(unpacked.head) == _HEAD_BYTES else unpacked.head
        match = charset_normalizer.from_bytes(
            whole, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False
        ).best()
        if match is None or "\0" in str(match):
            raise InputError(
                f"{name} is not a text file. Save it as plain text; gzip is the only compression that is read."
            )
        encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
        self.head = io.TextIOWrapper(io.BytesIO(unpacked.head), encoding, errors="replace").read()
        self._text = io.TextIOWrapper(io.BufferedReader(unpacked, _HEAD_BYTES), encoding, errors="replace")

    def lines(self) -> Iterator[str]:
        """Lines with their ends, which are always a line feed."""
        return self._text

    def text(self) -> str:
        return self._text.read()
