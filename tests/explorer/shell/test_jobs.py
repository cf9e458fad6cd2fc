from queue import SimpleQueue
from unittest.mock import MagicMock

from hmmscope_explorer.shell.connection import Connection
from hmmscope_explorer.shell.jobs import Jobs
from hmmscope_explorer.shell.store import Store


def test_the_next_frame_waits_until_the_browser_has_drawn_the_last():
    document, loop, frames, timers = MagicMock(), SimpleQueue(), [], []
    document.session_context.server_context.application_context.io_loop.add_callback = lambda _, act: loop.put(act)
    jobs, browser = Jobs(document, Store()), Connection("key", print)
    jobs.after_drawing, jobs.later = browser.after_drawing, lambda _, action: timers.append(action)
    jobs.start(iter("abc"), frames.append, rest=0.01)
    loop.get(timeout=60)()
    assert (frames, timers) == (["a"], [])
    browser._handle_msg({"drawn": browser.asked})
    timers.pop()()
    loop.get(timeout=60)()
    assert (frames, timers) == (["a", "b"], [])
