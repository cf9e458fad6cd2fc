"""The columns that draw a window of a sequence's tracks. A long window is averaged down to what a screen can show."""

from typing import Any, NamedTuple

import numpy as np

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.base import briefly
from hmmscope_explorer.figures.naming import cut

DECODER_NAMES = {"posterior": "posterior", "viterbi": "Viterbi", "posterior-viterbi": "posterior-Viterbi"}
MOST_CLASS_LINES = 8

_COLUMNS = 1_000  # Across the view. Three views' worth are sent, so that panning needs no wait.
_MOST_LETTERS = 130
MOST_FEATURES = 10
_LOW, _HIGH = 0.08, 0.92  # Of its band, where a feature's least and greatest values lie.


class Band(NamedTuple):
    title: str
    top: float
    bottom: float


class Window(NamedTuple):
    """Positions from `start` to `stop`, counted from 0, with `step` of them to a column."""

    start: int
    stop: int
    step: int
    has_letters: bool

    @classmethod
    def around(cls, first: float, last: float, length: int) -> "Window":
        span = max(last - first, 1)
        step = 1 << max(0, int(np.ceil(np.log2(span / _COLUMNS))))
        reach = max(span, 400)
        start = int(min(max(first - reach, 0), length - 1)) // step * step
        return cls(
            start, int(max(min(last + reach, length), start + 1)), step, span <= _MOST_LETTERS or length <= _COLUMNS
        )

    def serves(self, wanted: "Window", first: float, last: float, length: int) -> bool:
        margin = (last - first) / 4
        covers = self.start <= max(first - margin, 0) and min(last + margin, length) <= self.stop
        return covers and self.step == wanted.step and self.has_letters >= wanted.has_letters

    def means(self, values: np.ndarray) -> np.ndarray:
        part = values[self.start : self.stop]
        if self.step == 1:
            return part
        whole = len(part) // self.step
        blocks, rest = part[: whole * self.step].reshape(whole, self.step, part[0].size), part[whole * self.step :]
        means = (np.full(self.step, 1 / self.step) @ blocks).reshape(whole, *part.shape[1:])
        return np.concatenate([means, rest.mean(axis=0, keepdims=True)]) if len(rest) else means

    def commonest(self, classes: np.ndarray) -> np.ndarray:
        if self.step == 1:
            return classes[self.start : self.stop]
        part = classes[self.start : self.stop] + 1
        column, size = np.arange(len(part)) // self.step, int(part.max()) + 1
        return np.bincount(column * size + part, minlength=(column[-1] + 1) * size).reshape(-1, size).argmax(axis=1) - 1

    @property
    def edges(self) -> np.ndarray:
        """The columns' borders, on an axis where the first position is centred on 1."""
        return np.append(np.arange(self.start, self.stop, self.step), self.stop) + 0.5


def run_columns(
    strips: list[tuple[Band, np.ndarray]], window: Window, model: hs.HMM, shortest: int = 1
) -> dict[str, Any]:
    """A box for each run of one class in each strip, if it is at least `shortest` columns long."""
    colours, edges = palette.class_colours(model), window.edges
    parts = []
    for band, classes in strips:
        shown = window.commonest(classes)
        runs = hs.find_segments(shown, [0, len(shown)])
        limits = [
            edges[runs.begins],
            edges[runs.begins + runs.lengths],
            *(np.full(len(runs.begins), y) for y in band[1:]),
        ]
        parts.append(np.column_stack([*limits, runs.classes])[(runs.classes >= 0) & (runs.lengths >= shortest)])
    left, right, top, bottom, classes = np.vstack(parts).T.copy()
    columns = {"left": left, "right": right, "top": top, "bottom": bottom, "class": classes.astype(np.int32)}
    return briefly(columns) | {"colour": [colours[int(at)] for at in classes]}


class _SpeltRows:
    """Each position's numbers as text, made only for the positions that are asked for."""

    def __init__(self, values: np.ndarray) -> None:
        self._values = values

    def __getitem__(self, at: int | slice) -> Any:
        texts = [text.replace(",", ", ") for text in hs.format_values(np.atleast_2d(self._values[at]), digits=4)]
        return texts if isinstance(at, slice) else texts[0]


class TrackData:
    """Where each track lies, from the top down, and what it holds."""

    def __init__(self, tracks: hs.Tracks) -> None:
        self.tracks, model = tracks, tracks.model
        self.length = len(tracks.class_posteriors)
        self.values, self.numbers = tracks.main.values, tracks.main.numbers
        self.symbols = tracks.main.symbols if self.values is None else _SpeltRows(self.values)
        self.bands: list[Band] = []
        self.features: list[tuple[Band, float, float]] = []  # Each has a band and a scale of its own.
        if self.values is None:
            self._band(f"{model.unit if model.alphabet else 'residue'}s", 0.9)
        else:
            names = model.emissions.display().columns[:MOST_FEATURES]
            for name, column in zip(names, self.values.T, strict=False):
                band = self._band(_shortened(name), min(4.5, 11 / len(names)), 0.5 if len(names) < 5 else 0.2)
                self.features.append((band, np.fmin.reduce(column), np.fmax.reduce(column)))
        named = [("true", tracks.truth), ("pinned", tracks.pinned)]
        named += [
            (("► " if name == model.decoder else "") + title, tracks.decodings[name].classes)
            for name, title in DECODER_NAMES.items()
        ]
        self.strips = [
            (self._band(title, 0.9), classes)
            for title, classes in named
            if classes is not None and (classes >= 0).any()
        ]
        middle = len(tracks.sampled) // 2
        self.strips += [
            (self._band("sampled paths" if at == middle else "", 0.4, 0.1), path)
            for at, path in enumerate(tracks.sampled)
        ]
        self.classes = self._band("class posterior", 4.2, 0.6) if len(model.classes) <= MOST_CLASS_LINES else None
        self.confidence = self._band("confidence", 1.4, 0.6)
        self.states = self._band("", min(0.9 * len(model.states), 9.0), 0.5)

    def _band(self, title: str, height: float, gap: float = 0.2) -> Band:
        top = self.bands[-1].bottom + gap if self.bands else 0.0
        self.bands.append(Band(title, top, top + height))
        return self.bands[-1]

    @property
    def state_height(self) -> float:
        return (self.states.bottom - self.states.top) / len(self.tracks.model.states)

    def state_blocks(self) -> list[tuple[str, str, float, float]]:
        """The name, colour, top and bottom of each state's row, or of each class's rows where there are many."""
        model = self.tracks.model
        colours = palette.state_colours(model)
        one_each = len(model.states) <= 14
        runs = hs.find_segments(np.arange(len(colours)) if one_each else model.class_of, [0, len(colours)])
        return [
            (
                model.titles[first] if size == 1 else f"{model.class_name(model.printed_labels[first])} states",
                colours[first],
                self.states.top + first * self.state_height,
                self.states.top + (first + size) * self.state_height,
            )
            for first, size in zip(runs.begins.tolist(), runs.lengths.tolist(), strict=True)
        ]

    def axis_labels(self) -> dict[float, str]:
        labels = {(band.top + band.bottom) / 2: band.title for band in self.bands if band.title}
        if self.classes:
            labels |= {self.classes.top: "1", self.classes.bottom: "0"}
        for band, lowest, highest in self.features:
            if band.bottom - band.top > 2.5 and lowest < highest:
                labels |= {float(_up(band, _HIGH)): f"{highest:.3g}", float(_up(band, _LOW)): f"{lowest:.3g}"}
        last = -np.inf
        for name, _, top, bottom in self.state_blocks():
            if (top + bottom) / 2 - last > 0.62:
                last = (top + bottom) / 2
                labels[last] = name if len(name) <= 18 else cut(name.removesuffix(" states"), 18)
        return labels

    def columns(self, window: Window) -> dict[str, Any]:
        """One row for each column of the window: the numbers in its tooltip."""
        confidence, classes = window.means(self.tracks.main.confidence), window.means(self.tracks.class_posteriors)  # type: ignore[arg-type]
        values = {"confidence": confidence}
        values["reach"] = np.full(len(confidence), self.states.top)  # Of the tooltip; the states have their own.
        values |= {f"class{number}": column for number, column in enumerate(classes.T[:MOST_CLASS_LINES])}
        sides = {"left": window.edges[:-1], "right": window.edges[1:]}
        return sides | {key: part.astype(np.float32) for key, part in values.items()}

    def column_names(self, window: Window) -> dict[str, Any]:
        """What to call each column, a line each. Bokeh checks and sends a list of texts one by one."""
        at, numbers = range(window.start, window.stop, window.step), self.numbers
        if window.step == 1:
            part, form = slice(window.start, window.stop), "{} {}" if self.values is None else "{1}: {0}"
            names = list(map(form.format, self.symbols[part], numbers[part]))
        else:
            names = [f"{numbers[each]} to {numbers[min(each + window.step, self.length) - 1]}, averaged" for each in at]
        return {"lines": ["\n".join(names)]}

    def confidence_steps(self, window: Window, confidence: np.ndarray) -> dict[str, Any]:
        top = _up(self.confidence, np.append(confidence, confidence[-1]))
        return {"x": window.edges, "top": top, "bottom": np.full_like(top, self.confidence.bottom)}

    def _feature_heights(self, window: Window) -> list[np.ndarray]:
        """NaN, which leaves a gap in the line, where a column of the window has no value."""
        if self.values is None:
            return []
        values = self.values[window.start : window.stop, :MOST_FEATURES]
        whole = window._replace(start=0, stop=len(values))
        seen = whole.means(1.0 * ~np.isnan(values))
        means = np.divide(whole.means(np.nan_to_num(values)), seen, out=np.full_like(seen, np.nan), where=seen > 0)
        return [
            _up(band, _LOW + (_HIGH - _LOW) * (column - lowest) / ((highest - lowest) or 1))
            for (band, lowest, highest), column in zip(self.features, means.T, strict=True)
        ]

    def lone_values(self, window: Window) -> list[tuple[float, float]]:
        """The values between two missing ones, which no line reaches."""
        middles, points = (window.edges[1:] + window.edges[:-1]) / 2, list[tuple[float, float]]()
        for heights in self._feature_heights(window):
            gaps = np.pad(np.isnan(heights), 1, constant_values=True)
            is_lone = gaps[:-2] & gaps[2:] & ~gaps[1:-1]
            points += zip(middles[is_lone].tolist(), heights[is_lone].tolist(), strict=True)
        return points

    def tick_names(self, window: Window) -> list[tuple[int, str]]:
        """The file's own name for each position in the window where a tick may fall, if it has any."""
        if self.numbers[-1] == self.length:
            return []
        step = 10 ** int(np.log10(window.step))  # Ticks fall on round numbers, many columns apart.
        return [
            (at, str(self.numbers[at - 1])) for at in range((window.start // step + 1) * step, window.stop + 1, step)
        ]

    def lines(self, window: Window) -> dict[str, Any]:
        """A line for each class's posterior, and for each feature of a sequence of numbers."""
        heights: list[np.ndarray] = []
        colours: list[str] = []
        if self.classes is not None:
            heights += list(_up(self.classes, window.means(self.tracks.class_posteriors)).T)
            colours += palette.class_colours(self.tracks.model)
        widths = [2.2 if window.step == 1 else 1] * len(heights)
        heights += self._feature_heights(window)
        colours, widths = colours + [palette.NEUTRAL] * len(self.features), widths + [1.3] * len(self.features)
        middles = (window.edges[1:] + window.edges[:-1]) / 2
        if len(middles) == 1:  # A line needs two points.
            middles, heights = window.edges, [np.repeat(each, 2) for each in heights]
        xs, ys = [middles.astype(np.float32)] * len(heights), [each.astype(np.float32) for each in heights]
        styles = {"colour": colours, "width": widths}
        return {"xs": xs, "ys": ys, "class": list(range(len(heights)))} | styles

    def image(self, window: Window) -> dict[str, Any]:
        percent = np.rint(100 * window.means(self.tracks.state_posteriors).T).astype(np.uint8, order="C")
        return _images([percent], [self.states], window)

    def strip_columns(self, window: Window) -> tuple[dict[str, Any], dict[str, Any]]:
        """The strips as boxes and as images. Thousands of boxes are slow to paint, so averaged strips are images,
        with a box only for a run that is wide enough for its letter."""
        model, strips = self.tracks.model, self.strips if window.step > 1 else []
        clear = bytes(4)  # For the class -1, which is no class.
        shades = b"".join(bytes.fromhex(f"{colour[1:]}ff") for colour in palette.class_colours(model)) + clear
        rows = [np.frombuffer(shades, np.uint32)[window.commonest(classes)][None] for _, classes in strips]
        boxes = run_columns(self.strips, window, model, 8 if strips else 1)
        return boxes, _images(rows, [band for band, _ in strips], window)

    def letter_columns(self, window: Window) -> dict[str, Any]:
        if not window.has_letters or self.values is not None:
            return {"first": [], "text": [], "widest": []}
        symbols = [symbol[:12] for symbol in self.symbols[window.start : window.stop]]
        return {"first": [window.start + 1], "text": [" ".join(symbols)], "widest": [max(map(len, symbols))]}


def _images(images: list[np.ndarray], bands: list[Band], window: Window) -> dict[str, Any]:
    return {
        "image": images,
        "x": [window.start + 0.5] * len(images),
        "y": [band.top for band in bands],
        "dw": [image.shape[1] * window.step for image in images],
        "dh": [band.bottom - band.top for band in bands],
    }


def _shortened(name: str) -> str:
    return name if len(name) <= 18 else f"{name[:17]}…"


def _up(band: Band, values: Any) -> np.ndarray:
    return band.bottom - values * (band.bottom - band.top)
