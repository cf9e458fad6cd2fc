import numpy as np
import pytest
from scipy.spatial.distance import pdist

import hmmscope as hs
from hmmscope_explorer.protein.membrane.snake_layout import CUT, HALF_THICKNESS, snake
from hmmscope_explorer.protein.membrane.sweep_card import AlphabetSweep
from hmmscope_explorer.protein.membrane.topology_card import Topology
from hmmscope_explorer.shell.store import Store

HELIX = "M" * 21


@pytest.mark.parametrize("loop", [1, 2, 3, 5, 9, 10, 19, 20, 39, 100, 5000])
def test_beads_lie_on_their_side_and_do_not_pile_up(loop):
    labels = "S" * 9 + "o" * loop + HELIX + "i" * loop + "M" * 25 + "o" * loop + "M" * 17 + "i" * loop
    residues, points, centres = snake(labels)
    kept = residues != CUT
    kinds, heights = np.array(list(labels))[residues[kept]], points[kept, 1]
    assert (abs(heights[kinds == "M"]) < HALF_THICKNESS).all()
    assert (heights[kinds == "i"] < -HALF_THICKNESS).all() and (
        heights[np.isin(kinds, ["o", "S"])] > HALF_THICKNESS
    ).all()
    assert pdist(points).min() > 0.8
    assert (np.diff(residues[kept]) > 0).all() and len(centres) == 3 and len(points) < 700


def test_the_plot_follows_the_sequence_in_hand():
    store = Store(query={"model": "membrane", "page": "decode"})
    section = Topology(store)
    section.refresh()
    assert "".join(section.plot.beads.data["letter"]) == store.record.sequence
    assert "helix 7" in section.segments.listing.content
    store.use_records([hs.Record("tiny", "K"), hs.Record("bad", "M*K")], "a test")
    section.refresh()
    assert section.plot.beads.data["letter"] == ["K"]
    store.index = 1
    section.refresh()
    assert not section.plot.figure.visible
    assert not Topology.applies(hs.load("oss36"))


def test_the_sweep_shows_the_card_and_then_the_visitors_own():
    store = Store(query={"model": "hmm-ra", "page": "evaluate"})
    section = AlphabetSweep(store)
    section.refresh()
    assert list(section.plots["Li"].chart.layers[5].element["x"]) == [20, 10, 9, 8, 7, 6, 4, 2]
    with pytest.raises(hs.InputError, match="at least 10"):
        section.measure()
    sequence, labels = "KRSKR" + "LIVFA" * 4 + "DESTN", "i" * 5 + "M" * 20 + "o" * 5
    store.use_records(
        [hs.Record(f"p{at}", sequence[:-1] + "ACDEGHNPQS"[at], labels, f"fold={at % 2}") for at in range(10)], "a test"
    )
    section.measure()
    store.jobs.wait()
    assert list(section.plots["Murphy"].chart.layers[2].element["y"]) == [100] * 6
