import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from bokeh.models import HoverTool
from matplotlib.colors import to_rgba

from hmmscope_explorer.figures import palette
from hmmscope_explorer.figures.chart.description import Axis, Chart, Layer, bars, holoviews
from hmmscope_explorer.figures.chart.printed import chart_figure
from hmmscope_explorer.figures.chart.screen import ChartBox, screen_figure
from hmmscope_explorer.figures.printing.saving import figure_bytes

ODD = "$$<b>{a.b}</b>$$"


def every_kind(on_pick=None):
    hv = holoviews()
    layers = [
        Layer(bars([0, 1], [3, -2], 0.8, [ODD, "two"]), palette.SKY, ODD, is_hatched=True, on_pick=on_pick),
        Layer(hv.Curve([(0, 1), (1, 2)]), palette.LIGHT_INK, "line", dash="dotted"),
        Layer(hv.Scatter([(0, 1, 5), (1, 2, 9)], "x", ["y", "size"]), palette.BLUE, "line", size="size"),
        Layer(hv.Area([(0, 0, 1), (1, 1, 3)], "x", ["low", "high"]), alpha=0.2),
        Layer(hv.Histogram(([0, 0.5, 1], [1, 2]))),
        Layer(hv.Segments([(0, 0, 0, 2)])),
        Layer(hv.Path([[(0, 0), (1, 1)]])),
        Layer(hv.HLines([0])),
        Layer(hv.VLines([0.5]), label="half"),
    ]
    return Chart(layers, Axis(ODD, names=[ODD, "b"]), Axis("height", (-3, 4)), "A trial", "It has notes.")


def test_screen_and_print_show_the_same_numbers_and_keep_text_as_text():
    chart = every_kind()
    plot, figure = screen_figure(chart, "trial"), chart_figure(chart, 85)
    assert (plot.y_range.start, plot.y_range.end) == figure.axes[0].get_ylim() == (-3, 4)
    assert list(plot.select_one({"name": "trial 1"}).data["y"]) == list(figure.axes[0].lines[0].get_ydata()) == [1, 2]
    assert [item.label.value for item in plot.legend[0].items] == [ODD, "line", "half"]
    assert plot.xaxis[0].axis_label.text == ODD
    assert plot.select_one(HoverTool).renderers[0].data_source.data["tip"][0] == ODD
    assert figure.get_size_inches()[0] * 25.4 == pytest.approx(85)
    fills = [tuple(each) for marks in figure.axes[0].collections for each in marks.get_facecolor()]
    assert {to_rgba(palette.SKY), to_rgba(palette.BLUE), to_rgba(palette.NEUTRAL, 0.2)} <= set(fills)
    assert figure.caption.startswith("A trial. It has notes.")
    svg = figure_bytes(figure, "svg")
    assert list(ElementTree.fromstring(svg).itertext()).count(ODD) >= 2
    assert svg == figure_bytes(chart_figure(chart, 85), "svg")


def test_a_box_follows_the_theme_and_reports_picks():
    picks, box = [], ChartBox("trial", None)
    box.set_theme(True)
    box.show(every_kind(picks.append))
    line = box[0].object.renderers[1].glyph
    assert line.line_color == palette.DARK_INK
    box.set_theme(False)
    assert line.line_color == palette.LIGHT_INK
    for _ in range(2):
        box[0].object.select_one({"name": "trial 0"}).selected.indices = np.array([1])
    assert picks == [1, 1]


def run(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_first_page_and_the_commands_do_without_holoviews():
    run("""
import sys
from bokeh.document import Document
from hmmscope_explorer.cli.main import main
from hmmscope_explorer.shell.app import Explorer
from hmmscope_explorer.shell.store import Store
for arguments in (["--help"], ["decode", "oss36", "assets/hmmscope_assets/examples/proteins.3line"]):
    sys.argv[1:] = arguments
    try:
        main()
    except SystemExit as stop:
        assert not stop.code
for model in ("oss36", "sa27"):
    Explorer(Store(query={"model": model})).layout.get_root(Document())
assert "holoviews" not in sys.modules
""")


def test_a_page_can_open_while_two_visitors_draw_their_first_charts():
    run("""
import sys
from concurrent.futures import ThreadPoolExecutor
import panel as pn
from bokeh.document import Document
from tests.explorer.figures.test_chart import chart_figure, every_kind, screen_figure
sys.setswitchinterval(1e-5)
with ThreadPoolExecutor(2) as pool:
    charts = [pool.submit(lambda: screen_figure(every_kind(), "trial"))]
    charts.append(pool.submit(lambda: chart_figure(every_kind())))
    while "holoviews" not in sys.modules:
        assert not charts[0].done()
    pn.Column().get_root(Document())
    for each in charts:
        each.result()
""")
