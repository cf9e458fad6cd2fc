"""The letters of a structural alphabet: as fragments, and as clouds of descriptors."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from bokeh.models import HoverTool, Range1d

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.base import CENTRED, empty_source, inked, new_figure, on_tap, set_rows

AXIS_TITLES = {
    "d1": "d1: atom 1 to atom 3 (Å)",
    "d2": "d2: atom 1 to atom 4 (Å)",
    "d3": "d3: atom 2 to atom 4 (Å)",
    "P4": "P4: atom 4 above the plane of the others (Å)",
}
_TEXT = CENTRED | {"text_font_style": "bold"}
_CELL = np.array([11.6, 10.2])  # Angstrom.
_DRAWS = 14
_TILT = np.radians(38)  # About the middle bond, so that the last atom's height over the plane shows.
_VIEW = np.array([[1, 0, 0], [0, np.cos(_TILT), np.sin(_TILT)], [0, -np.sin(_TILT), np.cos(_TILT)]])
_MOST_POINTS = 5_000
_LABEL_ROOM = np.array([0.032, 0.052])  # Shares of a cloud's width and height.


class Gallery:
    """Each letter's mean fragment, with random ones behind it. All lie on the same middle bond."""

    def __init__(self) -> None:
        self.figure = plot = new_figure("gallery", x_axis_type=None, y_axis_type=None, match_aspect=True, min_border=0)
        plot.x_range.range_padding = plot.y_range.range_padding = 0.01
        self._cells = empty_source(
            "x", "y", "letter", "share", *hs.protein.DESCRIPTORS, "left", "top", name="gallery cells"
        )
        self._means, self._drawn = (empty_source("xs", "ys", "colour") for _ in range(2))
        self._atoms = empty_source("x", "y", "radius", "colour")
        self._chosen = empty_source("x", "y", name="gallery selection")
        frame = partial(plot.rect, "x", "y", *_CELL - 0.4, border_radius=4)
        cells = frame(source=self._cells, fill_color=palette.NEUTRAL, fill_alpha=0.09, line_color=None)
        plot.multi_line("xs", "ys", source=self._drawn, color="colour", alpha=0.25)
        plot.multi_line("xs", "ys", source=self._means, color=palette.NEUTRAL, line_width=4.5)
        plot.multi_line("xs", "ys", source=self._means, color="colour", line_width=3)
        plot.circle("x", "y", radius="radius", source=self._atoms, fill_color="colour", line_color=palette.NEUTRAL)
        inked(
            plot.text(
                "left", "top", "letter", source=self._cells, text_font_size="14px", **_TEXT | {"text_align": "left"}
            )
        )
        frame(source=self._chosen, fill_color=None, line_color=palette.HIGHLIGHT, line_width=2.5)
        tips = [
            ("letter", "@letter"),
            ("share of fragments", "@share{0.0%}"),
            *((name, f"@{name}{{0.00}} Å") for name in hs.protein.DESCRIPTORS),
        ]
        plot.add_tools(HoverTool(renderers=[cells], tooltips=tips))
        self._centres = np.empty((0, 2))

    def on_pick(self, pick: Callable[[int | None], None]) -> None:
        def tapped(x: float, y: float) -> None:
            inside = (np.abs(self._centres - (x, y)) < _CELL / 2).all(axis=1)
            pick(int(inside.argmax()) if inside.any() else None)

        on_tap(self.figure, tapped)

    def show(self, model: hs.HMM) -> None:
        count, colours, table = len(model.states), palette.state_colours(model), hs.letter_table(model)
        rows, columns = np.divmod(np.arange(count), int(np.ceil(np.sqrt(1.2 * count))))
        self._centres = centres = np.column_stack([columns, -rows]) * _CELL
        shapes = hs.letter_shapes(model, _DRAWS if count <= 100 else 0) @ _VIEW.T
        flat = shapes[..., :2] + (centres + np.array([1.9, 0.1]))[:, None, None]
        corners = centres + np.array([-0.44, -0.34]) * _CELL
        self._cells.data = {
            "x": centres[:, 0],
            "y": centres[:, 1],
            "letter": list(model.states),
            "left": corners[:, 0],
            "top": corners[:, 1],
        } | {name: table[name].to_numpy() for name in ("share", *hs.protein.DESCRIPTORS)}
        set_rows(self._means, [(*own[0].T.tolist(), colour) for own, colour in zip(flat, colours, strict=True)])
        drawn = zip(flat[:, 1:].round(2), colours, strict=True)
        set_rows(self._drawn, [(*each.T.tolist(), colour) for own, colour in drawn for each in own])
        radii = 0.62 + 0.055 * shapes[:, 0, :, 2]  # Nearer atoms are larger.
        set_rows(self._atoms, [(*flat[at, 0, atom], radii[at, atom], colours[at]) for at, atom in np.ndindex(count, 4)])

    def select(self, state: int | None) -> None:
        set_rows(self._chosen, [] if state is None else [self._centres[state].tolist()])


def _apart(points: np.ndarray) -> np.ndarray:
    """A place for each point's label, in the unit square: the nearest one that no earlier label has taken."""
    steps = np.array([(x, y) for x in range(-8, 9) for y in range(-8, 9)]) / 2
    steps = steps[np.argsort(np.hypot(*steps.T), kind="stable")] * _LABEL_ROOM
    placed = np.empty((0, 2))
    for point in points:
        is_taken = (np.abs((point + steps)[:, None] - placed) < 0.99 * _LABEL_ROOM).all(axis=2).any(axis=1)
        placed = np.vstack([placed, point + steps[is_taken.argmin()]])
    return placed


class Cloud:
    """Real fragments in the plane of two descriptors, under each letter's ellipse."""

    def __init__(self, x: str, y: str) -> None:
        self._names, self._plane = (x, y), [hs.protein.DESCRIPTORS.index(x), hs.protein.DESCRIPTORS.index(y)]
        self.figure = plot = new_figure(
            f"cloud {x} {y}",
            x_axis_label=AXIS_TITLES[x],
            y_axis_label=AXIS_TITLES[y],
            x_range=Range1d(),
            y_range=Range1d(),
        )
        plot.grid.grid_line_alpha = 0.3
        self._points, self._outlines = empty_source("x", "y", "colour"), empty_source("xs", "ys", "colour")
        self._labels = empty_source("x", "y", "mean_x", "mean_y", "letter", "colour", "ink", name=f"letters {x} {y}")
        self._chosen, self._picked = empty_source("xs", "ys", name=f"ellipse {x} {y}"), empty_source("x", "y")
        plot.scatter("x", "y", source=self._points, fill_color="colour", line_color=None, size=3.5, alpha=0.55)
        plot.multi_line("xs", "ys", source=self._outlines, color="colour", line_width=1.6)
        plot.patches("xs", "ys", source=self._chosen, color=palette.HIGHLIGHT, fill_alpha=0.12, line_width=3)
        plot.segment("x", "y", "mean_x", "mean_y", source=self._labels, color=palette.NEUTRAL)
        badges = plot.scatter("x", "y", source=self._labels, size=17, fill_color="colour", line_color=palette.NEUTRAL)
        plot.text("x", "y", "letter", source=self._labels, text_color="ink", text_font_size="11px", y_offset=1, **_TEXT)
        plot.scatter("x", "y", source=self._picked, marker="x", size=13, line_width=3, color=palette.HIGHLIGHT)
        plot.add_tools(
            HoverTool(
                renderers=[badges],
                tooltips=[("letter", "@letter"), (f"mean {x}", "@mean_x{0.00} Å"), (f"mean {y}", "@mean_y{0.00} Å")],
            )
        )
        self._places, self._size, self._ellipses = np.empty((0, 2)), np.ones(2), np.empty((0, 0, 2))

    def on_pick(self, pick: Callable[[int | None], None]) -> None:
        on_tap(self.figure, lambda x, y: pick(int(np.hypot(*((self._places - (x, y)) / self._size).T).argmin())))

    def show(self, model: hs.HMM, values: np.ndarray, states: Sequence[int] | np.ndarray) -> None:
        """`values` are fragments' descriptors, and `states` their letters."""
        colours, every = palette.state_colours(model), slice(None, None, len(values) // _MOST_POINTS + 1)
        self._ellipses = hs.letter_ellipses(model, *self._names)
        low, high = self._ellipses.min(axis=(0, 1)) - 0.25, self._ellipses.max(axis=(0, 1)) + 0.25
        means, self._size = hs.letter_table(model)[list(self._names)].to_numpy(), high - low
        self._places = _apart(means / self._size) * self._size
        for axis, view in enumerate((self.figure.x_range, self.figure.y_range)):
            view.update(start=low[axis], end=high[axis])
        x, y = values[every, self._plane].T.astype(np.float32, order="C")
        self._points.data = {"x": x, "y": y, "colour": [colours[state] for state in states[every]]}
        set_rows(
            self._outlines,
            [(*outline.T.round(3).tolist(), colour) for outline, colour in zip(self._ellipses, colours, strict=True)],
        )
        labels = zip(self._places, means, model.states, colours, strict=True)
        set_rows(
            self._labels,
            [(*place, *mean, name, colour, palette.ink_on(colour)) for place, mean, name, colour in labels],
        )

    def select(self, state: int | None, fragment: np.ndarray | None) -> None:
        set_rows(self._chosen, [] if state is None else [self._ellipses[state].T.tolist()])
        set_rows(self._picked, [] if fragment is None else [fragment[self._plane].tolist()])
