"""Loading and saving models."""

import os
from collections.abc import Sequence
from functools import cache

from hmmscope.data.files import ASSETS, LARGEST_UNPACKED, FilePath, file_blocks, in_memory
from hmmscope.data.source import is_workbook
from hmmscope.errors import InputError, listing
from hmmscope.model.files import grids, model_file
from hmmscope.model.files.tables import model_from_grids
from hmmscope.model.hmm import HMM
from hmmscope.saving import write_atomically


def bundled_models() -> list[str]:
    """The names that `load` knows."""
    return sorted(path.name.split(".")[0] for path in (ASSETS / "models").glob("*.json"))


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
        with file_blocks(path, LARGEST_UNPACKED) as (blocks, name):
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


def save(model: HMM, path: FilePath) -> None:
    """Write a model file, whole or not at all. `load` gives back the same model to the last bit."""
    write_atomically(path, [model_file.model_text(model)])
