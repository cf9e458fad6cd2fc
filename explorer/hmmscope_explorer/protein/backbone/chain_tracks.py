"""A chain's residues, letters, labels and rebuilding error, as tracks on one axis."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bokeh.models import FixedTicker, HoverTool, PanTool, Range1d, WheelZoomTool

import hmmscope as hs
from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.base import (
    CENTRED,
    NamedAxis,
    empty_source,
    inked,
    new_figure,
    on_rescale,
    set_rows,
)

NO_LABEL = "#C9CDD2"
_OPENING_RESIDUES = 150
_ERROR_HEIGHT = 1.6  # Rows.
_STRUCTURE_COLOURS = {"H": palette.VERMILION, "E": palette.BLUE, "C": palette.GREY}


class Strip(NamedTuple):
    """A label and a colour for each residue, and the colours' meanings."""

    title: str
    labels: Sequence[str]
    colours: Sequence[str]
    legend: dict[str, str]


def decoded_strip(title: str, decoding: hs.Decoding) -> Strip:
    model, classes = decoding.model, np.full(len(decoding.sequence), -1)
    classes[slice(None) if decoding.places is None else decoding.places] = decoding.classes
    names, colours = [*model.classes, hs.UNCOVERED], [*palette.class_colours(model), NO_LABEL]
    legend = dict(zip(map(model.class_name, model.classes), colours, strict=False))
    return Strip(title, [names[at] for at in classes], [colours[at] for at in classes], legend)


def file_strip(chain: hs.Record) -> Strip | None:
    """The file's own secondary structure, coloured by its three classes."""
    if chain.labels is None:
        return None
    colours = [
        NO_LABEL if label == hs.UNKNOWN else _STRUCTURE_COLOURS[hs.protein.MAPPINGS["EHL"].get(label, "C")]
        for label in chain.labels
    ]
    legend = {hs.protein.STRUCTURE_NAMES[label]: colour for label, colour in _STRUCTURE_COLOURS.items()}
    return Strip("file's label", chain.labels, colours, legend)


class ChainTracks:
    """Residue i, counted from 0, lies at x = i."""

    def __init__(self) -> None:
        self.figure = plot = new_figure(
            "chain tracks", x_range=Range1d(-0.5, 0.5), y_range=Range1d(1, 0), min_border_right=14
        )
        plot.grid.grid_line_color = None
        plot.yaxis.update(ticker=FixedTicker(ticks=[]), major_tick_line_color=None, axis_line_color=None)
        self._numbers = NamedAxis(plot.xaxis[0])
        plot.xaxis.update(major_tick_out=4, major_tick_line_color=palette.NEUTRAL)
        self._cells = empty_source("x", "y", "text", "colour", "ink", name="chain cells")
        self._residues, self._breaks = empty_source("x", "text", "tip", "top", "bottom"), empty_source("x")
        self._lit = empty_source("x", name="chain selection")
        self._cursor = empty_source("left", "right", name="chain cursor")
        plot.rect("x", "y", 1, 0.88, source=self._cells, fill_color="colour", line_color=None, dilate=True)
        texts = [
            plot.text("x", "y", "text", source=self._cells, text_color="ink", **CENTRED),
            inked(plot.text("x", 0, "text", source=self._residues, **CENTRED)),
        ]
        plot.vbar("x", 0.8, "top", "bottom", source=self._residues, fill_color=palette.NEUTRAL, line_color=None)
        inked(plot.vspan("x", source=self._breaks, line_width=2, line_dash="dashed"))
        plot.rect("x", 1, 1, 0.95, source=self._lit, fill_color=None, line_color=palette.HIGHLIGHT, line_width=2)
        plot.vstrip("left", "right", source=self._cursor, color=palette.HIGHLIGHT, fill_alpha=0.12, line_width=1.5)
        columns = plot.vbar("x", 1, 20, -1, source=self._residues, alpha=0)
        zoom = WheelZoomTool(dimensions="width", maintain_focus=False, modifiers={"ctrl": True})
        plot.add_tools(
            HoverTool(renderers=[columns], tooltips="@tip", point_policy="follow_mouse"),
            PanTool(dimensions="width"),
            zoom,
        )
        plot.toolbar.active_scroll = zoom
        fit = """const size = Math.min(14, 1.3 * across)
        for (const text of texts) {
          quietly(text, {visible: size >= 7.5})
          quietly(text.glyph, {text_font_size: {value: `${size.toFixed(1)}px`}})
        }"""
        self._cells.js_on_change("data", on_rescale(plot, fit, texts=texts))
        self._chain: hs.Record | None = None

    def show(self, chain: hs.Record, strips: Sequence[Strip], errors: np.ndarray, tips: Sequence[str]) -> None:
        plot, length, floor = self.figure, len(chain.sequence), len(strips) + 0.6 + _ERROR_HEIGHT
        inks = {colour: palette.ink_on(colour) for strip in strips for colour in set(strip.colours)}
        cells = [
            (at, row, label, colour, inks[colour])
            for row, strip in enumerate(strips, 1)
            for at, (label, colour) in enumerate(zip(strip.labels, strip.colours, strict=True))
        ]
        set_rows(self._cells, cells)
        largest = max(int(np.ceil(np.nanmax(errors))), 1)
        tops = floor - _ERROR_HEIGHT * np.nan_to_num(errors) / largest
        set_rows(self._residues, [(at, chain.sequence[at], tips[at], tops[at], floor) for at in range(length)])
        set_rows(self._breaks, [(piece.start - 0.5,) for piece in hs.protein.unbroken_pieces(chain, 1)[1:]])
        titles = ["residue", *(strip.title for strip in strips)]
        labels: dict[float, str] = {**dict(enumerate(titles)), floor - _ERROR_HEIGHT / 2: f"error, 0–{largest} Å"}
        plot.yaxis[0].ticker.ticks, plot.yaxis[0].major_label_overrides = list(labels), labels
        plot.y_range.update(start=floor, end=-0.55)
        if chain is not self._chain:
            self._chain = chain
            self._numbers.show(chain.residue_numbers)
            plot.xaxis[0].ticker.ticks = [0, *range(9, length, 10)]
            plot.x_range.update(start=-0.5, end=min(length, _OPENING_RESIDUES) - 0.5, bounds=(-0.5, length - 0.5))

    def select(self, residue: int | None, lit: Sequence[int]) -> None:
        """Mark one residue and bring it into view, and outline the letters of others."""
        set_rows(self._lit, [(at,) for at in lit])
        set_rows(self._cursor, [] if residue is None else [(residue - 0.5, residue + 0.5)])
        view = self.figure.x_range
        if residue is not None and not view.start < residue < view.end:
            span = view.end - view.start
            start = float(np.clip(residue - span / 2, -0.5, view.bounds[1] - span))
            view.update(start=start, end=start + span)
