import pytest

import hmmscope as hs


@pytest.mark.parametrize(("file", "floor"), [("cb513.3line", 70.5), ("ts115.3line", 73.0)])
def test_single_sequences(data, file, floor):
    result = hs.evaluate(hs.load("ss-large"), hs.read(data / "secondary" / file))
    assert result.q3 >= floor and not result.seen


def test_validation_and_its_confidence(data):
    result = hs.evaluate(hs.load("ss-large"), hs.read(data / "secondary" / "validation.3line.gz"))
    bins = result.calibration().query("positions > 1000")
    assert result.q3 >= 71.5 and (bins.accuracy - bins.confidence).abs().max() < 3


@pytest.mark.full
def test_the_card_holds_what_the_model_scores_with_families(data):
    model, folder = hs.load("ss-large"), data / "secondary"
    result = hs.evaluate(model, hs.read(folder / "cb513.3line"), families=folder / "alignments" / "cb513")
    card = {figure.name: figure.value for figure in model.card.figures}
    assert result.q3 == pytest.approx(card["Q3 on cb513 with families (%)"], abs=0.01)
