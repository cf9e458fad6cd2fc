"""Walking a decoded path through the graph. The frames are sent once, and the browser plays them."""

from collections.abc import Callable

import numpy as np
from bokeh.models import ColumnDataSource, CustomJS

from hmmscope_explorer.figures.graph.screen import StateGraph
from hmmscope_explorer.figures.tracks.screen import TrackView

_MOST_FRAMES = 400  # No further than the tracks that the browser already has.

_PLAY = """
clearInterval(frames.timer)
const {position, node, radii} = frames.data
const quietly = (source, data) => source.setv({data}, {sync: false})
const report = () => {
  if (frames.reached) frames.tags = [frames.reached, Date.now()]
  frames.reached = 0
}
report()
let frame = 0
if (position.length) frames.timer = setInterval(() => {
  if (frame >= position.length || !frames.document) {
    clearInterval(frames.timer)
    return report()
  }
  const {x, y} = nodes.data, at = position[frame], here = node[frame]
  quietly(glow, {x, y, radius: radii[frame]})
  quietly(chosen, here < 0 ? {x: [], y: [], node: []} : {x: [x[here]], y: [y[here]], node: [here]})
  quietly(cursor, {left: [at - 0.5], right: [at + 0.5]})
  if (at > view.end - 1) {
    const span = view.end - view.start, end = Math.min(at + 0.8 * span, view.bounds[1])
    view.setv({start: end - span, end})
  }
  frames.reached = at
  frame += 1
}, 350)
"""


class Playback:
    """`on_stop` is called with the last position shown, when playing ends or is stopped."""

    def __init__(self, tracks: TrackView, graph: StateGraph, on_stop: Callable[[int], None]) -> None:
        self._tracks, self._graph = tracks, graph
        self._frames = ColumnDataSource({"position": [], "node": [], "radii": []})
        sources = {"nodes": graph.nodes, "glow": graph.glow, "chosen": graph.chosen, "cursor": tracks.cursor}
        self._frames.js_on_change(
            "data", CustomJS(args={"frames": self._frames, "view": tracks.figure.x_range, **sources}, code=_PLAY)
        )
        self._frames.on_change("tags", lambda _, __, tags: on_stop(int(tags[0])))
        tracks.figure.scatter("position", "node", source=self._frames, visible=False)  # Puts the source on the page.

    def play(self, first: int) -> None:
        """Play from a position, counted from 1."""
        assert self._tracks.data is not None and self._graph.data is not None
        tracks, membership = self._tracks.data.tracks, self._graph.data.membership
        part = slice(first - 1, first - 1 + _MOST_FRAMES)
        node_of = np.where(membership.any(axis=0), membership.argmax(axis=0), -1)
        radii = self._graph.glow_radii(tracks.state_posteriors[part])
        self._frames.data = {
            "position": first + np.arange(len(radii), dtype=np.int32),
            "node": node_of[tracks.path[part]].astype(np.int32),
            "radii": list(radii),
        }

    def stop(self) -> None:
        if len(self._frames.data["position"]):
            self._frames.data = {"position": [], "node": [], "radii": []}
