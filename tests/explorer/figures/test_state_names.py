"""A state's name, colour and group reach every figure and result, and stay text."""

import csv
import io
import json
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from bokeh.models import PlainText

import hmmscope as hs
import hmmscope_explorer as hx
from hmmscope.spreadsheet import to_csv
from hmmscope_explorer.figures import model_text, palette
from hmmscope_explorer.figures.correspondence.chart import correspondence_chart
from hmmscope_explorer.figures.graph.screen import StateGraph
from hmmscope_explorer.figures.tables import saved
from hmmscope_explorer.figures.tracks import text as track_text
from hmmscope_explorer.figures.tracks.data import TrackData
from hmmscope_explorer.figures.tracks.screen import track_figure

AWKWARD = "=$x^2$ <b>&"
LONG = "a name that is far too long to stand beside any node of any graph"
PURPLE = "#8800cc"
OSS36 = hs.name_state(hs.load("oss36"), "C2", AWKWARD, colour=PURPLE, group="@turns")
OSS36 = hs.name_state(OSS36, "C7", LONG, group="@turns")
CASINO = hs.name_state(hs.load("casino"), "loaded", AWKWARD, colour=PURPLE)


def graph_of(model, **options):
    graph = StateGraph()
    graph.show(model, **options)
    return graph


def printed_text(model, kind, **options):
    figure = hx.print_figure(model, kind, width=85, **options)
    drawing = ElementTree.fromstring(hx.figure_bytes(figure, "svg"))
    return " ".join(each.text or "" for each in drawing.iter("{http://www.w3.org/2000/svg}text")), figure.caption


def test_no_name_on_the_graph_covers_a_node_or_another_name():
    model = hs.load("oss36")
    for state in model.states:
        model = hs.name_state(model, state, f"the state {state}")
    data = graph_of(model).data
    assert 10 < len(data.screen_tags) < 36
    for tag in data.screen_tags:
        nearest = np.clip(data.layout.places, *tag.corners)
        assert np.linalg.norm(nearest - data.layout.places, axis=1).min() > 1
    for first, second in combinations(data.screen_tags, 2):
        assert (first.corners[1] < second.corners[0]).any() or (second.corners[1] < first.corners[0]).any()


def test_a_name_without_room_is_in_the_tooltip_and_the_printed_key():
    graph, node = graph_of(OSS36), OSS36.states.index("C7")
    assert node not in graph.tags.data["node"]
    assert graph.nodes.data["name"][node] == f"C7 ({LONG})"
    assert "@turns" in graph.nodes.data["group"][node]
    text, _ = printed_text(OSS36, "graph")
    assert LONG in text
    assert "@turns: C2, C7" in text


@pytest.mark.parametrize(("colouring", "is_own"), [("preference", True), ("class", True), ("Neq", False)])
def test_a_node_has_its_own_colour_except_on_a_scale(colouring, is_own):
    fills = graph_of(OSS36, colouring=colouring).nodes.data["fill"]
    assert [state for state, fill in zip(OSS36.states, fills, strict=True) if fill == PURPLE] == (
        ["C2"] if is_own else []
    )


def test_a_states_colour_is_not_its_classs_unless_it_is_alone_in_each():
    model = hs.name_state(hs.load("oss36"), "H1", colour=PURPLE)
    assert PURPLE not in [*palette.class_colours(model), *graph_of(model, view="classes").nodes.data["fill"]]
    assert palette.class_colours(CASINO) == [palette.class_colours(hs.load("casino"))[0], PURPLE]


@pytest.mark.parametrize("kind", ["graph", "emissions", "transitions", "loops"])
def test_print_figures_write_a_name_as_it_was_typed(kind):
    text, caption = printed_text(OSS36, kind)
    assert AWKWARD in text
    assert "One state in" not in caption  # Titles must not crowd out other states in a column.


def test_text_has_the_name_escaped():
    tracks = hs.tracks(CASINO, "66666666")
    for text in (
        model_text.describe_state(CASINO, 0),
        model_text.describe_architecture(OSS36),
        track_text.describe_tracks(tracks),
        track_text.describe_position(tracks, 3),
    ):
        assert "=$x^2$ &lt;b&gt;&amp;" in text
        assert PURPLE in text
        assert AWKWARD not in text


def test_tracks_trellis_and_loops_have_the_title():
    title = f"loaded ({AWKWARD})"
    assert TrackData(hs.tracks(CASINO, "66")).state_blocks()[1][:2] == (title, PURPLE)
    assert hs.trellis(CASINO, "66").titles == ("fair", title)
    [own] = [layer for layer in correspondence_chart(OSS36, hs.loops(OSS36)).layers if layer.colour == PURPLE]
    assert list(own.element["id"]) == ["C2"] and own.element["tip"][0].startswith(f"C2 ({AWKWARD})")


def test_the_tracks_axis_does_not_read_a_name_as_tex():
    figure = track_figure(hs.tracks(hs.name_state(CASINO, "fair", "$$a$$"), "66"))
    labels = figure.yaxis[0].major_label_overrides.values()
    assert [each.text for each in labels if isinstance(each, PlainText)] == ["fair ($$a$$)"]


def test_naming_a_state_leaves_its_class_known_by_the_old_name():
    assert hs.parse_content(CASINO, "loaded=50%") == {"L": 0.5}
    weather = hs.load("weather")
    assert palette.class_colours(hs.name_state(weather, "sunny", "dry")) == palette.class_colours(weather)


@pytest.mark.parametrize(
    "table", [saved.state_facts, saved.emissions, lambda model: saved.loop_counts(model, hs.loops(model))]
)
def test_a_saved_table_has_names_that_a_spreadsheet_will_not_run(table):
    rows = {row["state"]: row for row in csv.DictReader(io.StringIO(to_csv(table(OSS36))))}
    assert (rows["C2"]["name"], rows["C2"]["group"], rows["C4"]["name"]) == (f"'{AWKWARD}", "'@turns", "")


def test_commands_give_the_titles(run, tmp_path):
    hs.save(OSS36, tmp_path / "named.json")
    for command in (["inspect"], ["loops"], ["match", "ss3"]):
        assert f"C2 ({AWKWARD})" in run(command[0], tmp_path / "named.json", *command[1:]).stdout
    loops = json.loads(run("loops", tmp_path / "named.json", "--json").stdout)
    assert loops["titles"][loops["states"].index("C2")] == f"C2 ({AWKWARD})"
