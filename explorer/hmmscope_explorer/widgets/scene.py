"""A Plotly 3D figure that fills its card."""

import json
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import param
from bokeh.embed.bundle import extension_dirs
from panel.custom import JSComponent

from hmmscope_explorer.widgets.layout import FILLS

# The server hands out the script that comes with the plotly package, so no other host is asked for it.
if (_plotly := find_spec("plotly")) and _plotly.origin:
    extension_dirs["plotly"] = Path(_plotly.origin).parent / "package_data"


class Scene(JSComponent):
    """`on_pick` gets the `customdata` of a clicked point. The camera stays while `layout.uirevision` does."""

    figure = param.String("")

    _esm = (Path(__file__).parent / "scene.js").read_text(encoding="utf-8")

    def __init__(self, on_pick: Callable[[int], None] | None = None) -> None:
        super().__init__(sizing_mode="stretch_both", margin=0, styles=FILLS | {"position": "relative"})
        self._on_pick = on_pick

    def show(self, figure: dict[str, Any]) -> None:
        self.figure = json.dumps(figure, allow_nan=False)

    def _handle_msg(self, value: Any) -> None:
        if self._on_pick is not None and isinstance(value, int):
            self._on_pick(value)
