"""Controls in one size and style, each tied to a parameter."""

import io
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import panel as pn
import panel_material_ui as mui

from hmmscope.errors import InputError
from hmmscope_explorer.limits import LARGEST_UPLOAD

if TYPE_CHECKING:
    from hmmscope_explorer.store import Store

FIELD = {"size": "small", "margin": (6, 0, 0, 0), "align": "center"}
# Its plus and minus buttons cannot be given names for a screen reader. The arrow keys do their work.
NUMBER_FIELD = FIELD | {
    "sx": {"& .MuiInputAdornment-root": {"display": "none"}, "& input": {"px": 1.75}, "& .MuiInputBase-root": {"px": 0}}
}
_BUTTON = {"size": "small", "margin": (6, 0, 0, 0), "align": "center", "variant": "outlined", "color": "primary"}


def tied(widget: Any, parameter: Any, on: str = "value") -> Any:
    """Keep a widget and a parameter equal. A value that the parameter refuses is put back."""
    owner, name = parameter.owner, parameter.name

    def to_widget(*_: Any) -> None:
        value = getattr(owner, name)
        if not hasattr(widget, "options") or value in widget.values:
            widget.value = value

    def to_owner(event: Any) -> None:
        try:
            setattr(owner, name, event.new)
        except ValueError:
            to_widget()

    to_widget()
    widget.param.watch(to_owner, on)
    owner.param.watch(to_widget, name)
    return widget


def select(
    label: str, parameter: Any, options: Mapping[str, Any] | list[Any] | None = None, **details: Any
) -> mui.Select:
    """`options` maps what is shown to the values. By default they are the parameter's own objects."""
    options = list(parameter.objects) if options is None else options
    return tied(mui.Select(label=label, options=options, **FIELD | {"width": 160} | details), parameter)


def set_options(widget: mui.Select, options: Mapping[str, Any], value: Any) -> None:
    """Change both at once, so that the widget never picks a value of its own in between."""
    if dict(options) != widget.options or value != widget.value:
        widget.param.update(options=dict(options), value=value)
        widget.param.trigger("value")  # The browser holds the value's label, which may have changed by itself.


def number(label: str, parameter: Any, **details: Any) -> Any:
    kind = mui.IntInput if isinstance(parameter.default, int) else mui.FloatInput
    return tied(kind(label=label, **NUMBER_FIELD | {"width": 120} | details), parameter)


def text(label: str, parameter: Any, **details: Any) -> mui.TextInput:
    """A line of text, taken on Enter or on leaving the field."""
    return tied(mui.TextInput(label=label, **FIELD | {"width": 200} | details), parameter)


def checkbox(label: str, parameter: Any, **details: Any) -> mui.Checkbox:
    return tied(mui.Checkbox(label=label, **FIELD | details), parameter)


def button(store: "Store", label: str, act: Callable[[], object], **details: Any) -> mui.Button:
    def clicked(_: Any) -> None:
        with store.reporting():
            act()

    return mui.Button(label=label, on_click=clicked, **_BUTTON | details)


def upload(
    store: "Store", label: str, take: Callable[[bytes, str], object], what: str, **details: Any
) -> mui.FileInput:
    """Hands a file's bytes and name to `take`. If that raises `InputError`, the visitor is told and nothing changes."""
    return upload_several(store, label, lambda files: take(*files[0]), what, **{"multiple": False} | details)


def upload_several(
    store: "Store", label: str, take: Callable[[list[tuple[bytes, str]]], object], what: str, **details: Any
) -> mui.FileInput:
    limit = f"{LARGEST_UPLOAD >> 20} MB"
    # The browser's own refusal says too little, so it only stops files that are far too large to send.
    options = {
        "multiple": True,
        "max_total_file_size": 4 * LARGEST_UPLOAD,
        "description": f"{label}: {what}. Up to {limit}, gzipped or not.",  # Also its spoken name.
    }
    widget = mui.FileInput(label=label, uploaded_label=label, **_BUTTON | options | details)

    def arrived(event: Any) -> None:
        if event.new is None:
            return
        contents, names = (each if isinstance(each, list) else [each] for each in (event.new, widget.filename))
        widget.value = None  # Frees the bytes, and lets the same file be sent again.
        with store.reporting():
            if sum(map(len, contents)) > LARGEST_UPLOAD:
                raise InputError(
                    f"{names[0]} is over {limit}, the limit for an upload. Gzip it, or use the command line."
                )
            take(
                [
                    (content.encode() if isinstance(content, str) else content, str(name))
                    for content, name in zip(contents, names, strict=True)
                ]
            )

    widget.param.watch(arrived, "value")
    return widget


def download(
    store: "Store", label: str, filename: str, parts: Callable[[], Iterable[str]], **details: Any
) -> mui.FileDownload:
    """Saves the text that `parts` gives when it is clicked."""

    def content() -> io.BytesIO | None:
        # The browser saves only when the data changes, so it is cleared for the next click.
        pn.state.execute(lambda: widget.param.update(data=None), schedule=True)
        with store.reporting():
            return io.BytesIO("".join(parts()).encode())
        return None

    widget = mui.FileDownload(label=label, filename=filename, callback=content, **_BUTTON | details)
    return widget
