"""pandas, imported on first use, since that takes longer than most commands do. Import this module `as pd`."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    if name.startswith("_"):  # Tools look for such names in every module.
        raise AttributeError(name)
    return getattr(import_module("pandas"), name)
