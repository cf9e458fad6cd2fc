"""A view is a link: keeping parameters and the URL's query in step."""

from collections.abc import Callable, Mapping
from typing import Any

import param

_FLAGS = {"1": True, "0": False}


def parse_value(parameter: Any, text: str) -> Any:
    """A parameter's value from a link. Raises ValueError if the text is not of its type."""
    if isinstance(parameter, param.Boolean):
        if text not in _FLAGS:
            raise ValueError(text)
        return _FLAGS[text]
    if isinstance(parameter, param.Integer):
        return int(text)
    if isinstance(parameter, param.Number):
        if not abs(float(text)) < float("inf"):
            raise ValueError(text)
        return float(text)
    return text


def restore(
    owner: param.Parameterized, names: tuple[str, ...], query: Mapping[str, str], stale: Callable[[str], None]
) -> None:
    """Set the named parameters from a query, and hand each unusable setting to `stale`."""
    for name in names:
        if name in query:
            try:
                setattr(owner, name, parse_value(owner.param[name], query[name]))
            except ValueError:
                stale(f"{name}={query[name][:40]}")


def settings(owner: param.Parameterized, names: tuple[str, ...]) -> dict[str, str]:
    """The named parameters that differ from their defaults, as text."""
    values = {name: getattr(owner, name) for name in names if getattr(owner, name) != type(owner).param[name].default}
    return {name: str(int(value) if isinstance(value, bool) else value) for name, value in values.items()}
