"""Step, play and scrub."""

from collections.abc import Callable

from hmmscope_explorer.shell.store import Store
from hmmscope_explorer.widgets.layout import toolbar
from hmmscope_explorer.widgets.markup import buttons
from hmmscope_explorer.widgets.prose import Prose
from hmmscope_explorer.widgets.slider import Slider


class Stepper:
    """Buttons and a slider that ask `go` for a step from 1 to the last. The owner then reports it with `show`."""

    def __init__(self, store: Store, go: Callable[[int], None], seconds: float) -> None:
        self._store, self._go, self._seconds = store, go, seconds
        self._step = self._last = 1
        self._run: object | None = None  # Tells the timer of this run from that of one that was paused.
        self._buttons = Prose(on_action=self.act, styles={"flex": "0 1 410px"})
        self.slider = Slider(label="Step", takes_clicker=True, margin=0, styles={"flex": "1 1 120px", "width": "0"})
        self.slider.param.watch(lambda event: go(int(event.new)) if event.new != self._step else None, "value")
        self.layout = toolbar(self._buttons, self.slider)
        self._draw()

    def _draw(self) -> None:
        middle = {"back": "◀ Back", "play": "Pause" if self._run else "Play", "next": "Next ▶"}
        self._buttons.content = buttons({"first": "Restart", **middle, "last": "Finish"})

    def show(self, step: int, last: int) -> None:
        self._step, self._last = step, last
        self.slider.param.update(end=last, value=step)

    def pause(self) -> None:
        self._run = None
        self._draw()

    def act(self, name: str) -> None:
        if name == "play" and not self._run:
            self._run = run = object()
            self._draw()
            self._go(self._step % self._last + 1)
            self._store.jobs.later(self._seconds, lambda: self._tick(run))
            return
        self.pause()
        if name != "play":
            wanted = {"first": 1, "back": self._step - 1, "next": self._step + 1}.get(name, self._last)
            self._go(min(max(wanted, 1), self._last))

    def _tick(self, run: object) -> None:
        if run is self._run and self._step >= self._last:
            self.pause()
        elif run is self._run:
            self._go(self._step + 1)
            self._store.jobs.later(self._seconds, lambda: self._tick(run))
