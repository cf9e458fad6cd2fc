"""One colour-blind-safe palette (Okabe and Ito's), in which a class keeps its colour everywhere."""

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import cycle

import numpy as np
from bokeh.palettes import Cividis256, Viridis256, interp_palette

import hmmscope as hs
from hmmscope.registry import LABEL_DIALECTS

ORANGE, SKY, GREEN, YELLOW = "#E69F00", "#56B4E9", "#009E73", "#F0E442"
BLUE, VERMILION, PURPLE, GREY = "#0072B2", "#D55E00", "#CC79A7", "#9AA0A6"
NEUTRAL = "#80868E"  # Readable on both themes.
POSTERIOR = "#3B82D6"  # A probability, by its opacity: that suits both themes.
HIGHLIGHT = "#D81B8C"  # The selection, and nothing else.
LIGHT_INK, DARK_INK = "#1B1F24", "#ECEFF2"
BLACK, WHITE = "#111111", "#FFFFFF"  # For text on a fill.

SERIES = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, YELLOW, GREY)
PREFERENCE = {"hydrophobic": "#F2C14E", "polar": "#9AD0F0", "glycine": "#6CCFAE", "none": "#E1E3E6"}
# The dashes and width of the outline that goes with each of those colours, so that colour is not the only cue.
_OUTLINES: dict[str, tuple[list[int], float]] = dict(
    zip(PREFERENCE.values(), [([], 2.6), ([8, 4], 1.8), ([2, 2], 1.8), ([], 1)], strict=True)
)
DIVERGING = interp_palette(["#2166AC", "#92C5DE", "#F7F7F7", "#F4A582", "#B2182B"], 65)
SEQUENTIAL = interp_palette(["#EEF3F8", "#9ECAE1", "#3182BD", "#08306B"], 64)

_BY_NAME = {
    "background": GREY,
    "sunny": ORANGE,
    "cloudy": GREY,
    "rainy": BLUE,
}
_BY_WORD = dict(zip(("blue", "vermilion", "green", "orange", "purple", "sky", "yellow", "grey"), SERIES, strict=True))


def usual_colours(names: Mapping[str, str], reads: str) -> list[str]:
    """A field may have its own for a model that `reads` such things. Beyond eight labels they follow a scale."""
    count = len(names)
    if count > len(SERIES):
        return [Viridis256[15 + 235 * number // (count - 1)] for number in range(count)]
    if words := LABEL_DIALECTS.ask("class_colours", names.keys(), reads):
        return [_BY_WORD[words[label]] for label in names]
    named = [_BY_NAME.get(name) for name in names.values()]
    spare = cycle(colour for colour in SERIES if colour not in named)
    return [colour or next(spare) for colour in named]


def _usual_class_colours(model: hs.HMM) -> list[str]:
    names = {label: model.declared_class_name(label) for label in model.classes}
    return usual_colours(names, model.unit if model.alphabet else model.encoder.kind)


def given_colours(model: hs.HMM) -> dict[int, str]:
    """The colours that a person chose, by the state's index."""
    return {model.state_index(info.state): info.colour for info in model.state_info if info.colour}


def state_colours(model: hs.HMM) -> list[str]:
    """The colour that each state was given, or else that of its class."""
    usual, given = _usual_class_colours(model), given_colours(model)
    return [given.get(state, usual[index]) for state, index in enumerate(model.class_of)]


def class_colours(model: hs.HMM) -> list[str]:
    """A colour for each of `model.classes`. Where each state is a class of its own, it is the state's."""
    return state_colours(model) if len(model.classes) == len(model.states) else _usual_class_colours(model)


def label_colours(model: hs.HMM) -> dict[str, str]:
    """The class's colour for each of `model.labels`, several of which may print as one class."""
    colours = class_colours(model)
    return {label: colours[index] for label, index in zip(model.labels, model.class_of, strict=True)}


def group_colours(groups: Iterable[str]) -> dict[str, str]:
    """For groups of states. They start with the colours that classes seldom have."""
    return dict(zip(groups, cycle((PURPLE, GREEN, ORANGE, SKY, YELLOW, BLUE, VERMILION, GREY))))


def outline(fill: str) -> tuple[list[int], float]:
    return _OUTLINES.get(fill, ([], 1))


def on_scale(share: float) -> str:
    """The colour of a value between 0 and 1."""
    return Cividis256[int(255 * min(max(share, 0.0), 1.0))]


@cache
def _tints(colour: str) -> tuple[str, ...]:
    return interp_palette(["#FFFFFF", colour], 101)


def paler(colour: str, strength: float = 0.5) -> str:
    """Mixed with white and not made transparent, so that black text reads on it on a dark page too."""
    return _tints(colour)[round(100 * strength)]


def ink_on(colour: str) -> str:
    """Black or white, whichever reads better on the colour."""
    red, green, blue = (int(colour[at : at + 2], 16) for at in (1, 3, 5))
    return BLACK if 0.299 * red + 0.587 * green + 0.114 * blue > 135 else WHITE


def is_marked(shades: np.ndarray, low: float, high: float) -> np.ndarray:
    """Red and blue look alike in grey, so cells well up a diverging scale get a plus, unless there are very many."""
    marked = (shades >= 0.4 * high) & (low < 0)
    return marked & (marked.sum() <= 3_000)
