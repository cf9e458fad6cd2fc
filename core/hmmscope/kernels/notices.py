"""Lets a program tell its user about the wait for the compiler, without having to import the compiler to ask."""

from collections.abc import Callable

_waiting: list[Callable[[], None]] = []


def on_first_compile(callback: Callable[[], None]) -> None:
    """Call `callback` once, if a kernel has to be compiled, which takes a few seconds."""
    _waiting.append(callback)


def compile_started() -> None:
    while _waiting:
        _waiting.pop()()
