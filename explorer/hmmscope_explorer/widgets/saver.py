"""How every file reaches the visitor. A stock download button cannot wait for a job to finish."""

from pathlib import Path
from typing import Any

from panel.custom import JSComponent

from hmmscope.spreadsheet import to_csv


def spreadsheet_text(table: Any) -> str:
    """A DataFrame as CSV, after the mark that tells Excel that the file is UTF-8."""
    return "\ufeff" + to_csv(table)


class Saver(JSComponent):
    _esm = (Path(__file__).parent / "saver.js").read_text(encoding="utf-8")

    def save(self, name: str, content: str | bytes) -> None:
        self._send_msg([name, content])
