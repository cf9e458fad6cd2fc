"""C-alpha traces in 3D, as the dictionaries that Plotly's script takes."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np

import hmmscope as hs
from hmmscope_explorer.figures import palette

_CAMERA_DISTANCE = 1.2


def _facing(trace: np.ndarray) -> tuple[hs.protein.Motion, np.ndarray]:
    """The motion that lays a trace's longest axis across the screen and its shortest into it, and its half-extents."""
    axes = np.linalg.eigh(np.cov(trace.T))[1].T[[2, 0, 1]]
    axes[1] *= np.linalg.det(axes)  # Never a mirror image.
    turned = trace @ axes.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    return hs.protein.Motion(axes, -(low + high) / 2), (high - low) / 2 + 2


class BackboneScene:
    """Add lines and marks, in the coordinates of `chain`, and then take `figure`."""

    def __init__(self, chain: hs.Record) -> None:
        self._chain, self._traces = chain, list[dict[str, Any]]()
        self._turn, self._reach = _facing(hs.protein.trace_of(chain))
        self._farthest = float(self._reach.max())

    def _points(self, points: np.ndarray) -> dict[str, Any]:
        turned = self._turn(points).round(2)
        self._farthest = max(self._farthest, np.nanmax(np.abs(turned), initial=0))
        columns = np.where(np.isnan(turned), None, turned).T.tolist()  # type: ignore[call-overload]
        return {"type": "scatter3d", **dict(zip("xyz", columns, strict=True))}

    def line(self, chain: hs.Record, trace: np.ndarray, colours: str | Sequence[str], width: float) -> None:
        """A trace with a gap at each of `chain`'s breaks, in one colour or one for each residue."""
        order = np.concatenate(
            [[*range(piece.start, piece.stop), -1] for piece in hs.protein.unbroken_pieces(chain, 1)]
        )
        points = np.where(order[:, None] < 0, np.nan, trace[order])
        colour = colours if isinstance(colours, str) else [colours[at] for at in order.tolist()]
        self._traces.append(
            self._points(points) | {"mode": "lines", "line": {"color": colour, "width": width}, "hoverinfo": "skip"}
        )

    def atoms(self, colours: Sequence[str], tips: Sequence[str]) -> None:
        """The chain's own atoms, which give their index when clicked."""
        size = float(np.clip(60 / np.sqrt(len(tips)), 2.5, 6))
        details = {"text": [escape(tip) for tip in tips], "hoverinfo": "text", "customdata": list(range(len(tips)))}
        marker = {"color": list(colours), "size": size, "opacity": 1, "line": {"color": palette.GREY, "width": 1}}
        self._traces.append(
            self._points(hs.protein.trace_of(self._chain)) | {"mode": "markers", "marker": marker} | details
        )

    def mark(self, residues: Sequence[int] | np.ndarray, size: float, opacity: float) -> None:
        marker = {"color": palette.HIGHLIGHT, "size": size, "opacity": opacity}
        points = self._points(hs.protein.trace_of(self._chain)[np.array(residues, int)])
        self._traces.append(points | {"mode": "markers", "marker": marker, "hoverinfo": "skip"})

    def figure(self, aspect: float = 1.5) -> dict[str, Any]:
        """`aspect` is the width of the room for it over the height."""
        # A cube that holds everything, scaled so that the chain itself fills the view.
        axis = {"visible": False, "showspikes": False, "range": [-self._farthest, self._farthest]}
        side = self._farthest / max(self._reach[2], self._reach[0] / aspect)
        camera = {"eye": {"x": 0, "y": -_CAMERA_DISTANCE - 0.25 * side * self._reach[1] / self._farthest, "z": 0}}
        scene = {f"{name}axis": axis for name in "xyz"} | {"camera": camera, "dragmode": "orbit"}
        layout = {
            "scene": scene | {"aspectmode": "manual", "aspectratio": dict.fromkeys("xyz", side)},
            "margin": dict.fromkeys("lrtb", 0),
            "paper_bgcolor": "rgba(0,0,0,0)",
            "showlegend": False,
            "modebar": {"orientation": "v"},
            "uirevision": f"{self._chain.id} {self._reach.round(2)}",
        }
        return {"data": self._traces, "layout": layout}
