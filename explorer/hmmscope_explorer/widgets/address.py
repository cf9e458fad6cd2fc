"""The browser's address bar. Panel's own makes a history entry of every change, and does not hear of Back."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import param
from panel.custom import JSComponent


class Address(JSComponent):
    """Shows `search`, and hands `on_travel` the query that Back or Forward arrives at."""

    search = param.String("")

    _esm = (Path(__file__).parent / "address.js").read_text(encoding="utf-8")

    def __init__(self, on_travel: Callable[[Mapping[str, str]], None]) -> None:
        super().__init__(margin=0, width=0, height=0)
        self._on_travel = on_travel

    def _handle_msg(self, search: Any) -> None:
        self._on_travel(dict(parse_qsl(str(search).lstrip("?"))))
