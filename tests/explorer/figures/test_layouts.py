from itertools import combinations

import numpy as np
import pytest

import hmmscope as hs
from hmmscope.model.card import Table
from hmmscope_explorer import print_figure
from hmmscope_explorer.figures.correspondence.chart import correspondence_chart
from hmmscope_explorer.figures.graph.data import GraphData
from hmmscope_explorer.figures.graph.groups import grouping
from hmmscope_explorer.figures.graph.names import fitted_on_screen
from hmmscope_explorer.figures.graph.rims import dotted, with_ends_apart

COMMON = [
    [1332, 1084, 1175, 2142],
    [672, 736, 435, 1208],
    [993, 617, 684, 785],
    [383, 561, 385, 1001],
    [804, 120, 650, 213],
    [1048, 1547, 886, 2676],
]
RARE = [[0, 0, 4, 0], [9, 4, 16, 13]]


def loop_model(counts):
    """A model whose card has these counts of coil states in each type of loop."""
    model, rows = hs.load("oss36"), tuple(f"C{number + 1}" for number in range(len(counts)))
    table = Table(name="loops of C", rows=rows, columns=("H-H", "H-E", "E-H", "E-E"), values=counts)
    return model.with_(name="rare", card=model.card.model_copy(update={"tables": (table,)}))


def drawn(name, view="states"):
    model = hs.load(name)
    return GraphData(model, grouping(model, view))


def place_of(chart, state):
    points = chart.points()
    return np.array([points[axis][points["id"].index(state)] for axis in "xy"])


def test_rare_outliers_do_not_set_the_printed_frame_and_are_explained():
    model = loop_model(COMMON + RARE)
    loops, figure = hs.loops(model), print_figure(model, "loops")
    axes, (x, y) = figure.axes[0], loops.points.loc[len(COMMON), ["axis 1", "axis 2"]]
    assert abs(y) > 2 * max(np.abs(axes.get_ylim()))
    mark = place_of(correspondence_chart(model, loops), "C7")
    assert axes.viewLim.contains(*mark) and mark[0] / mark[1] == pytest.approx(x / y)
    assert f"C7 at ({x:.2f}, {y:.2f})" in figure.caption
    assert "C7 (only 4)" in {text.get_text() for text in axes.texts}
    across, up = axes.bbox.size / axes.viewLim.size
    assert across == pytest.approx(up)


def test_a_rare_state_sets_the_frame_if_it_makes_an_axis_and_is_plain_among_the_others():
    for model in (loop_model([*COMMON, [0, 0, 150, 0]]), hs.load("oss36"), hs.load("ss-large")):
        loops = hs.loops(model)
        chart = correspondence_chart(model, loops)
        assert np.array_equal(
            [place_of(chart, state) for state in loops.states], loops.points[["axis 1", "axis 2"]][: len(loops.states)]
        )


def test_an_outlier_is_picked_where_it_is_drawn_and_empty_space_picks_nothing():
    model, picks = loop_model(COMMON + RARE), []
    chart = correspondence_chart(model, hs.loops(model), pick=picks.append)
    for share in (1, 1.02, 2):
        chart.on_tap(*share * place_of(chart, "C7"))
    assert picks == ["C7", "C7", ""]


def test_names_are_broken_between_words_and_shortened_only_with_a_sign():
    data = drawn("membrane", "classes")
    assert [text.replace("\n", " ") for text in data.lettering(has_bars=True)["text"]] == data.names
    assert fitted_on_screen("membrane", True, 0.55)[0] < fitted_on_screen("distrait", True, 0.55)[0]
    (line,) = fitted_on_screen("transmembranehelix12", False, 0.86)[1]
    assert "…" in line and line.endswith("12")


def test_arrowheads_that_meet_are_moved_apart_along_the_rim():
    places = np.array([[0.0, 0], [-6, 0.1], [-12, -0.1]])
    curves = {(node, 0): np.linspace(places[node] + [1, 0], [-1, places[node, 1] / 10], 7) for node in (1, 2)}
    upper, lower = (curve[-1] for curve in with_ends_apart(places, curves).values())
    assert upper[1] - lower[1] > 0.5 and np.linalg.norm([upper, lower], axis=1) == pytest.approx(1)


def test_heads_loops_and_entry_marks_keep_clear_of_arrows():
    data = drawn("oss36")
    routes = data.layout.routes
    assert min(np.linalg.norm(a[-1] - b[-1]) for a, b in combinations(routes.values(), 2)) > 0.25
    arrows = dotted(curve for (source, target), curve in routes.items() if source != target)
    loops = [curve for (source, target), curve in routes.items() if source == target]
    for shape in (*loops, *data.entry_marks):
        assert np.linalg.norm(arrows - shape.mean(axis=0), axis=1).min() > 0.35


def test_a_graph_caption_says_what_colour_knows_and_where_most_sequences_start():
    model = hs.load("casino")
    assert "start in loaded (start probability 0.90)" in print_figure(model.with_(start=[0.1, 0.9]), "graph").caption
    assert "start in" not in print_figure(model.with_(start=[0.5, 0.5]), "graph").caption
    assert "three leanings" in print_figure("oss36", "graph").caption
