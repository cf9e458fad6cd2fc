"""Loading and saving models and sequences."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from hmmscope.data.account import Choices, Reading
from hmmscope.data.reading import read_records
from hmmscope.data.records import Record
from hmmscope.data.source import Skipped, Source, is_workbook, unpacked
from hmmscope.errors import InputError, listing
from hmmscope.inference.decoders import Decoding
from hmmscope.io import grids, model_file, outputs, sequences
from hmmscope.io.model_tables import model_from_grids
from hmmscope.io.saving import write_atomically
from hmmscope.model.hmm import HMM
from hmmscope.plugins import module_named, module_names

FilePath = str | os.PathLike[str]

ASSETS = Path(str(files("hmmscope_assets")))
LARGEST_UNPACKED = 200_000_000  # Bytes of a model file, or of anything handed over in memory.


def bundled_models() -> list[str]:
    """The names that `load` knows."""
    return sorted(path.name.split(".")[0] for path in (ASSETS / "models").glob("*.json"))


@contextmanager
def _blocks(path: FilePath, limit: float) -> Iterator[tuple[Iterator[bytes], str]]:
    if path == "-":
        yield unpacked(sys.stdin.buffer, "standard input", limit), "standard input"
        return
    try:
        stream = Path(path).open("rb", buffering=0)  # noqa: SIM115
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    with stream:
        yield unpacked(stream, Path(path).name, limit), Path(path).name


@contextmanager
def opened(path: FilePath, model: HMM | None = None, limit: float = float("inf")) -> Iterator[Source]:
    """A file as text. `-` is standard input."""
    with _blocks(path, limit) as (blocks, name):
        yield Source(blocks, name, model)


def _unpacked(content: bytes | str, name: str) -> Iterator[bytes]:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return unpacked(io.BytesIO(data), name, LARGEST_UNPACKED)


def in_memory(content: bytes | str, name: str, model: HMM | None = None, **choices: Any) -> Source:
    return Source(_unpacked(content, name), name, model, Choices.of(**choices))


@cache
def _bundled(name: str) -> HMM:
    return model_file.from_text((ASSETS / "models" / f"{name}.json").read_text(encoding="utf-8"), name)


def load(model: FilePath, *more: FilePath) -> HMM:
    """A bundled model by its name, or a model by its path. Write `./casino` for a file named like a bundled one.

    The file is a model file, or holds tables as CSV, TSV or an Excel workbook. Tables may be spread over `more` files.

    >>> load("casino").states
    ('fair', 'loaded')
    """
    if not more and model in bundled_models():
        return _bundled(model)
    if not more and model != "-" and not os.path.lexists(model):
        raise InputError(f"{model} is neither a file nor a bundled model ({listing(bundled_models(), 20)}).")
    contents = []
    for path in (model, *more):
        with _blocks(path, LARGEST_UNPACKED) as (blocks, name):
            contents.append((b"".join(blocks), name))
    loaded = parse_models(contents)
    loaded.announce_notes()
    return loaded


def parse_models(files: Sequence[tuple[bytes | str, str]]) -> HMM:
    """One model from the (contents, name) of each of its files."""
    found: list[grids.Grid] = []
    for content, name in files:
        if isinstance(content, bytes) and is_workbook(content):
            found += grids.workbook_grids(content, name)
        elif (source := in_memory(content, name)).head.lstrip()[:1] in "{[" or ".json" in name.lower():
            if len(files) > 1:
                raise InputError(f"{name} is a whole model file, so it cannot be combined with others.")
            return model_file.from_text(source.text(), name)
        else:
            found += grids.text_grids(source)
    return model_from_grids(found, files[0][1].split(".")[0] or "model")


def parse_model(content: bytes | str, name: str = "model") -> HMM:
    """`load`, for contents that are already in memory. Corrections are in the model's `notes`."""
    return parse_models([(content, name)])


def model_text(model: HMM) -> str:
    """The contents of the model's file."""
    return model_file.to_text(model)


def save(model: HMM, path: FilePath) -> None:
    """Write a model file, whole or not at all. `load` gives back the same model to the last bit."""
    write_atomically(path, [model_text(model)])


def _records(
    blocks: Iterable[bytes],
    name: str,
    model: HMM | None,
    on_read: Callable[[Reading], object] | None = None,
    skipped: Skipped | None = None,
    **choices: Any,
) -> Iterator[Record]:
    source = Source(blocks, name, model, Choices.of(**choices), skipped)
    yield from read_records(source)
    if on_read:
        on_read(source.reading)


def stream(path: FilePath, model: HMM | None = None, **options: Any) -> Iterator[Record]:
    """`read`, one record at a time. A table is still held whole."""
    with _blocks(path, float("inf")) as (blocks, name):
        yield from _records(blocks, name, model, **options)


def read(
    path: FilePath,
    model: HMM | None = None,
    *,
    format: str | None = None,
    columns: str | Sequence[str] | None = None,
    id: str | None = None,
    time: str | None = None,
    label: str | None = None,
    on_read: Callable[[Reading], object] | None = None,
    skipped: Skipped | None = None,
) -> list[Record]:
    """The records in a file, gzipped or not, whose format is told from its contents. `-` is standard input.

    Args:
        model: The model that they are for. Its alphabet, classes and features settle what the file leaves open.
        format: One of `input_formats()`, to overrule the contents.
        columns: The names of a table's columns that are observed.
        id, time, label: The columns that part the sequences, name the positions and give labels. `"none"` is no column.
        on_read: Is handed a `Reading`, which says in a line how the file was read. Try `print`.
        skipped: Is handed the name and the error of each record that cannot be read. By default each is an
            `InputNote`. If no record can be read, that is an error.
    """
    choices = {"format": format, "columns": columns, "id": id, "time": time, "label": label}
    return list(stream(path, model, on_read=on_read, skipped=skipped, **choices))


def parse(content: bytes | str, name: str = "the text", model: HMM | None = None, **options: Any) -> list[Record]:
    """`read`, for contents that are already in memory.

    >>> parse(">p1\\nMKVLAAGIE\\nHHHEEECCC\\n")[0].labels
    'HHHEEECCC'
    >>> _ = parse("year,count\\n1900,13\\n1901,NA\\n", "quakes.csv", on_read=print)
    quakes.csv: 1 sequence, 2 positions by year; count; 1 value missing
    """
    return list(_records(_unpacked(content, name), name, model, **options))


def output_formats() -> tuple[str, ...]:
    """The formats that `format_decodings` writes."""
    return module_names(outputs)


def formats_for(model: HMM) -> list[str]:
    """Those of `output_formats` that can hold this model's results."""
    suits = {name: getattr(module_named(outputs, name, "format"), "suits", None) for name in output_formats()}
    return [name for name, test in suits.items() if test is None or test(model)]


def format_named_by(path: FilePath) -> str | None:
    """The format whose suffix a file's name ends in, if there is one."""
    by_length = sorted(output_formats(), key=lambda name: -len(output_suffix(name)))
    name = re.sub(r"\.gff$", ".gff3", os.fspath(path).lower())
    return next((format for format in by_length if name.endswith(output_suffix(format))), None)


def output_suffix(format: str) -> str:
    return module_named(outputs, format, "format").SUFFIX


def format_needs_posteriors(format: str) -> bool:
    return module_named(outputs, format, "format").NEEDS_POSTERIORS


def format_decodings(decodings: Iterable[Decoding], format: str = "three-line") -> Iterator[str]:
    """The text of a results file, piece by piece."""

    def checked(decoding: Decoding) -> Decoding:
        if decoding.class_posteriors is None:
            raise InputError(f"The {format} format holds posteriors: decode with with_posteriors=True.")
        return decoding

    writer = module_named(outputs, format, "format")
    return writer.write(map(checked, decodings) if writer.NEEDS_POSTERIORS else decodings)


def format_records(records: Iterable[Record], format: str = "three-line") -> Iterator[str]:
    """The text of a sequence file, as `three-line` or `fasta`."""
    if format not in ("three-line", "fasta"):
        raise InputError(f"The format {format!r} is unknown. Choose from three-line, fasta.")
    return sequences.write(records, with_labels=format == "three-line")
