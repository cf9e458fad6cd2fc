"""How every file reaches the visitor."""

from pathlib import Path

from panel.custom import JSComponent


class Saver(JSComponent):
    _esm = (Path(__file__).parent / "saver.js").read_text(encoding="utf-8")

    def save(self, name: str, content: str | bytes) -> None:
        self._send_msg([name, content])
