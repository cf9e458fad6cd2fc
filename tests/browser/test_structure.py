import hmmscope as hs

_ON_SCREEN = """(box, residue) => {
    const scene = box._fullLayout.scene._scene, {model, view, projection} = scene.glplot.cameraParams
    const atoms = box.data.find((trace) => trace.customdata)
    let point = [..."xyz"].map((axis, at) => atoms[axis][residue] * scene.dataScale[at]).concat(1)
    for (const matrix of [model, view, projection])
        point = point.map((_, row) => point.reduce((sum, value, column) => sum + matrix[4 * column + row] * value, 0))
    const {left, top, width, height} = box.getBoundingClientRect()
    return [left + width * (1 + point[0] / point[3]) / 2, top + height * (1 - point[1] / point[3]) / 2]
}"""


def test_the_scene_and_the_tracks_share_one_selection(visitor):
    visitor.open("page=structure&model=sa27")
    visitor.sees("The letters of 2HHB_A above those of 2HHB_B")
    scene = visitor.page.locator(".js-plotly-plot").first
    scene.locator("canvas").first.wait_for()
    visitor.settle()
    visitor.page.mouse.click(*scene.evaluate(_ON_SCREEN, 73))  # The rebuilt trace passes over this atom.
    visitor.wait_for_source("chain cursor", "data.left[0] === 72.5")

    visitor.tap("chain tracks", 26, 1)
    visitor.wait_for_link(position="25")
    visitor.tap("gallery", 0, 0)
    visitor.wait_for_link(state="A")
    assert len(hs.parse(visitor.download("Save rebuilt PDB"))[0].sequence) == 76
    assert not visitor.scrolls_sideways()
