import gzip
import json

import numpy as np
import pytest

import hmmscope as hs
from hmmscope.data.files import ASSETS
from hmmscope_explorer.figures import palette
from hmmscope_explorer.protein.backbone.scene import BackboneScene
from hmmscope_explorer.shell.app import Explorer
from hmmscope_explorer.shell.store import Store

UBIQUITIN = gzip.decompress((ASSETS / "examples" / "1ubi.pdb.gz").read_bytes())


def opened(**query):
    explorer = Explorer(Store(query={"page": "structure", **query}))
    return explorer, explorer.store, explorer.pages.get("structure")


def atoms(page):
    return next(trace for trace in json.loads(page.scene.figure)["data"] if "customdata" in trace)


def test_a_model_of_sequences_colours_the_bundled_chain_by_its_prediction():
    explorer, store, page = opened(model="oss36")
    predicted = hs.decode(store.model, hs.example_structures()[0])[0]
    assert atoms(page)["marker"]["color"] == [palette.class_colours(store.model)[at] for at in predicted.classes]
    page._chains.value = 5
    assert atoms(page)["text"][0].startswith("M 151: letter -")
    assert "chain=5" in explorer.link()


def test_the_selection_is_the_stores():
    explorer, store, page = opened(model="sa27", example="1GBT_A", colour="ss3")
    page._pick_residue(10)
    page._pick_letter(26)
    assert (store.position, store.state, page.strip.title) == (9, "a", "ss3")
    page._chains.value = 0
    assert (store.record.id, store.position, page.shown.value.rebuilt.id) == ("1UBI_A", 0, "1UBI_A")
    assert "chain=" not in explorer.link()


def test_a_link_keeps_its_position():
    assert opened(model="sa27", example="2HHB_B", position="30")[1].position == 30


def test_uploads():
    _, store, page = opened(model="oss36")
    page._take(UBIQUITIN.replace(b"1UBI", b"<b>X"), "mine.pdb")
    assert page.shown.value.rebuilt.id == "<b>X_A"
    with pytest.raises(hs.InputError, match="no coordinates"):
        page._take(b">p\nMKVLA\n", "p.fasta")
    assert store.source == "mine.pdb"


def test_a_model_of_dice_is_offered_the_alphabet():
    assert opened(model="casino")[2] is None


def test_the_scene_is_never_a_mirror_image():
    for chain in hs.example_structures():
        scene = BackboneScene(chain)
        scene.line(chain, chain.tracks["ca"], "red", 1)
        drawn = np.array([scene.figure()["data"][0][axis][:-1] for axis in "xyz"]).T
        copy = hs.Record("drawn", chain.sequence, tracks={"ca": drawn})
        np.testing.assert_allclose(hs.descriptors(copy), hs.descriptors(chain), atol=0.1)
