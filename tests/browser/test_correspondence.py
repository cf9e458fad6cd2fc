import pytest
from tests.explorer.figures.test_layouts import COMMON, RARE, loop_model

import hmmscope as hs

_NAMES_ARE_INSIDE = """() => {
    const named = (name) => Bokeh.documents[0].get_model_by_name(name)
    const {frame} = Bokeh.index.find_one(named("loops")), {x, dx, shown} = named("loops points").data
    const ruler = document.createElement("canvas").getContext("2d")
    ruler.font = "bold 14px Roboto"
    return shown.every((text, at) => {
        const middle = frame.x_scale.compute(x[at]) + dx[at], half = ruler.measureText(text).width / 2
        return middle - half >= frame.bbox.left && middle + half <= frame.bbox.right
    })
}"""


def test_names_stay_in_the_frame_and_a_rare_outlier_is_picked_at_its_edge(visitor):
    visitor.open().upload("Open model", "rare.json", hs.model_text(loop_model(COMMON + RARE[:1])))
    visitor.sees("rare (yours)")
    visitor.go_to("Loops").wait_for_source("loops points", "data.dy.some((shift) => shift != -18)")
    points = visitor.settle().source("loops points")
    at = points["id"].index("C7")
    assert (
        points["shown"][at] == "C7 (only 4)" and all(points["shown"][-4:]) and visitor.page.evaluate(_NAMES_ARE_INSIDE)
    )
    (left, bottom), (right, top) = visitor.place("loops", 0, 0), visitor.place("loops", 1, 1)
    assert right - left == pytest.approx(bottom - top, rel=0.01)
    visitor.page.mouse.move(*visitor.place("loops", points["x"][at], points["y"][at]))
    visitor.sees("share of axis 1")
    visitor.tap("loops", points["x"][at], points["y"][at])
    visitor.wait_for_link(state="C7")
    visitor.wait_for_source("loops selection", f"data.y[0] == {points['y'][at]}")
