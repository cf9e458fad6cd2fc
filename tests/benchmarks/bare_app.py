"""The least that a Panel app can be: a material page with one figure, whose data a click replaces."""

import numpy as np
import panel as pn
import panel_material_ui as mui
from bokeh.events import Tap
from bokeh.models import ColumnDataSource
from bokeh.plotting import figure


def page():
    random = np.random.default_rng(0)
    source = ColumnDataSource({"x": np.arange(500), "y": random.random(500)}, name="bare data")
    plot = figure(name="bare", sizing_mode="stretch_width", height=500, x_range=(0, 500), y_range=(0, 1))
    plot.line("x", "y", source=source)
    plot.on_event(Tap, lambda _: source.update(data={"x": np.arange(500), "y": random.random(500)}))
    return mui.Page(main=[plot])


if __name__ == "__main__":
    pn.serve(page, port=0, address="127.0.0.1", websocket_origin="*", show=False)
