"""Class letters on strips and on curves, so that colour is never the only cue. The browser places them."""

from typing import Any

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.base import FONT, empty_source, on_rescale, on_top, set_rows

_PLACE = """
const {start, end} = plot.x_range, marks = {x: [], y: [], text: [], ink: [], fill: []}
const mark = (x, y, label, isOnCurve) => {
  marks.x.push(x)
  marks.y.push(y)
  marks.text.push(classes.data.label[label])
  marks.ink.push(classes.data.ink[label])
  marks.fill.push(isOnCurve ? classes.data.colour[label] : null)
}
const {left, right, top, bottom, class: label} = runs.data
for (let at = 0; at < left.length; at++) {
  const from = Math.max(left[at], start), to = Math.min(right[at], end), text = classes.data.label[label[at]]
  if (text && (to - from) * across > 8 * text.length && (bottom[at] - top[at]) * down >= 11)
    mark((from + to) / 2, (top[at] + bottom[at]) / 2 + 1 / down, label[at], false)
}
// Each curve is named once, at its highest point in view.
curves.data.xs.forEach((xs, curve) => {
  const ys = curves.data.ys[curve], margin = 10 / across
  let peak = -1
  for (let at = 0; at < xs.length; at++)
    if (xs[at] > start + margin && xs[at] < end - margin && ys[at] < (ys[peak] ?? Infinity)) peak = at
  const label = curves.data.class[curve]
  if (peak >= 0 && classes.data.label[label]) mark(xs[peak], ys[peak], label, true)
})
quietly(letters, {data: marks})
"""


class ClassLabels:
    """For a plot whose y runs downwards. `runs` are quads and `curves` lines, each with a `class` column."""

    def __init__(self, plot: Any, runs: Any, curves: Any) -> None:
        self._classes, letters = empty_source("label", "colour", "ink"), empty_source("x", "y", "text", "ink", "fill")
        style = {
            "text_font": {"value": FONT},
            "text_font_size": "12px",
            "text_align": "center",
            "text_baseline": "middle",
        }
        labels = plot.text(
            "x",
            "y",
            "text",
            source=letters,
            text_color="ink",
            background_fill_color="fill",
            padding=(2, 0),
            border_radius=3,
            **style,
        )
        on_top(labels)  # They are placed after the plot is painted, which need then not be painted again.
        runs.js_on_change(
            "data", on_rescale(plot, _PLACE, runs=runs, curves=curves, letters=letters, classes=self._classes)
        )

    def show(self, model: hs.HMM) -> None:
        pairs = zip(model.classes, palette.class_colours(model), strict=True)
        set_rows(self._classes, [(label, colour, palette.ink_on(colour)) for label, colour in pairs])
