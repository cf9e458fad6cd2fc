"""Packages in which adding a module adds a feature: the explorer's pages and commands."""

import importlib
import pkgutil
from functools import cache
from types import ModuleType

from hmmscope.errors import InputError, listing


@cache
def module_names(package: ModuleType) -> tuple[str, ...]:
    """The package's modules, with hyphens for underscores. Those that start with an underscore serve the others."""
    names = (module.name for module in pkgutil.iter_modules(package.__path__))
    return tuple(name.replace("_", "-") for name in names if not name.startswith("_"))


def module_named(package: ModuleType, name: object, what: str) -> ModuleType:
    """Import one of the package's own modules. A user's text never reaches the importer unchecked."""
    if name not in module_names(package):
        raise InputError(f"The {what} {name!r} is unknown. Choose from {listing(module_names(package))}.")
    return importlib.import_module(f"{package.__name__}.{str(name).replace('-', '_')}")
