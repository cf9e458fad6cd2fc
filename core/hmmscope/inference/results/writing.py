"""Writing decoded sequences in a format that is chosen by name."""

import os
import re
from collections.abc import Iterable, Iterator

from hmmscope.data.files import FilePath
from hmmscope.errors import InputError
from hmmscope.inference.decoders import Decoding
from hmmscope.model.hmm import HMM
from hmmscope.registry import RESULT_FORMATS


def output_formats() -> tuple[str, ...]:
    """The formats that `format_decodings` writes."""
    return RESULT_FORMATS.names()


def formats_for(model: HMM) -> list[str]:
    """Those of `output_formats` that can hold this model's results."""
    suits = {name: getattr(writer, "suits", None) for name, writer in RESULT_FORMATS.items()}
    return [name for name, test in suits.items() if test is None or test(model)]


def format_named_by(path: FilePath) -> str | None:
    """The format whose suffix a file's name ends in, if there is one."""
    by_length = sorted(output_formats(), key=lambda name: -len(output_suffix(name)))
    name = re.sub(r"\.gff$", ".gff3", os.fspath(path).lower())
    return next((format for format in by_length if name.endswith(output_suffix(format))), None)


def output_suffix(format: str) -> str:
    """How the name of a file in one of `output_formats` ends."""
    return RESULT_FORMATS[format].SUFFIX


def format_needs_posteriors(format: str) -> bool:
    return RESULT_FORMATS[format].NEEDS_POSTERIORS


def format_decodings(decodings: Iterable[Decoding], format: str = "three-line") -> Iterator[str]:
    """The text of a results file, piece by piece."""

    def checked(decoding: Decoding) -> Decoding:
        if decoding.class_posteriors is None:
            raise InputError(f"The {format} format holds posteriors: decode with with_posteriors=True.")
        return decoding

    writer = RESULT_FORMATS[format]
    return writer.write(map(checked, decodings) if writer.NEEDS_POSTERIORS else decodings)
