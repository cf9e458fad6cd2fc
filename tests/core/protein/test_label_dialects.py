import pytest

import hmmscope as hs


def mapped(*labels, mapping="EHL"):
    model = hs.load("ss3")
    records = [hs.Record("x", "K" * len(each), each) for each in labels]
    return ["".join("HEC?"[at] for at in each) for each in hs.true_classes(model, records, mapping)]


def test_dssp_mappings():
    assert mapped("HGIEBTS-?") == ["HHHEECCC?"]
    assert mapped("HGIEBTS-?", mapping="CK") == ["HCCECCCC?"]


def test_the_whole_label_set_settles_s_and_i():
    assert mapped("HHSS", "EE--") == ["HHCC", "EECC"]
    assert mapped("HHSSTN") == ["HHEECC"]


@pytest.mark.parametrize(
    ("labels", "message"),
    [("HHSSCC", "bend, a strand or a signal"), ("III", "pi-helix"), ("iiMMoo", "topology"), ("HHQ", "Q")],
)
def test_unsettled_labels_are_refused_by_name(labels, message):
    with pytest.raises(hs.InputError, match=message):
        mapped(labels)
