from tests.explorer.figures.test_layouts import COMMON, RARE, loop_model

import hmmscope as hs

_NAMES_ARE_INSIDE = """() => {
    const named = (name) => Bokeh.documents[0].get_model_by_name(name)
    const {frame} = Bokeh.index.find_one(named("correspondence")), {x, dx, shown} = named("correspondence points").data
    const ruler = document.createElement("canvas").getContext("2d")
    ruler.font = "bold 15px Roboto"
    return shown.every((text, at) => {
        const middle = frame.x_scale.compute(x[at]) + dx[at], half = ruler.measureText(text).width / 2
        return middle - half >= frame.bbox.left && middle + half <= frame.bbox.right
    })
}"""


def test_names_stay_in_the_frame_and_a_rare_outlier_is_picked_at_its_edge(visitor):
    visitor.open().upload("Open model", "rare.json", hs.model_text(loop_model(COMMON + RARE)))
    visitor.sees("rare (yours)")
    visitor.go_to("Loops").wait_for_source("correspondence points", "data.marker[6] == 'triangle'")
    points = visitor.source("correspondence points")
    assert all(points["shown"][6:]) and visitor.page.evaluate(_NAMES_ARE_INSIDE)
    assert abs(points["y"][6]) < abs(points["true_y"][6])
    visitor.tap("correspondence", points["x"][6], points["y"][6])
    visitor.wait_for_link(state="C7")
    visitor.wait_for_source("correspondence selection", f"Math.abs(data.y[0] - {points['y'][6]}) < 0.01")
