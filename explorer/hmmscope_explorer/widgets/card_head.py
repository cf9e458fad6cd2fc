"""A card's title, its hint, and the buttons that save its figure and table."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import param
from panel.custom import JSComponent

from hmmscope.io.spreadsheet import to_csv
from hmmscope_explorer.widgets.prose import STYLE


class CardHead(JSComponent):
    title = param.String("")
    hint = param.String("")
    figure_id = param.String("")
    has_table = param.Boolean(False)

    _stylesheets: ClassVar[list[str]] = [STYLE]
    _esm = (Path(__file__).parent / "card_head.js").read_text(encoding="utf-8")

    def __init__(self, title: str, hint: str, figure: Any, table: Callable[[], Any] | None) -> None:
        super().__init__(
            title=title,
            hint=hint,
            figure_id=figure.id if figure else "",
            has_table=table is not None,
            sizing_mode="stretch_width",
            margin=0,
            styles={"flex": "none"},
        )
        self._table = table

    def _handle_msg(self, _: Any) -> None:
        if self._table is not None and (table := self._table()) is not None:
            # The mark tells Excel that the file is UTF-8.
            self._send_msg("\ufeff" + to_csv(table))
