"""Writing decoded sequences in a format that is chosen by name."""

import os
import re
from collections.abc import Iterable, Iterator

from hmmscope.data.files import FilePath
from hmmscope.errors import InputError
from hmmscope.inference.decoders import Decoding
from hmmscope.registry import RESULT_FORMATS


def output_formats() -> tuple[str, ...]:
    """The formats that `format_decodings` writes."""
    return RESULT_FORMATS.names()


def format_needs_posteriors(format: str) -> bool:
    return RESULT_FORMATS[format].NEEDS_POSTERIORS


def format_named_by(path: FilePath) -> str | None:
    """The format whose suffix a file's name ends in, if there is one."""
    by_length = sorted(RESULT_FORMATS.items(), key=lambda each: -len(each[1].SUFFIX))
    name = re.sub(r"\.gff$", ".gff3", os.fspath(path).lower())
    return next((format for format, writer in by_length if name.endswith(writer.SUFFIX)), None)


def format_decodings(decodings: Iterable[Decoding], format: str = "three-line") -> Iterator[str]:
    """The text of a results file, piece by piece."""

    def checked(decoding: Decoding) -> Decoding:
        if decoding.class_posteriors is None:
            raise InputError(f"The {format} format holds posteriors: decode with with_posteriors=True.")
        return decoding

    writer = RESULT_FORMATS[format]
    return writer.write(map(checked, decodings) if writer.NEEDS_POSTERIORS else decodings)
