import numpy as np
import pytest
from tests.enumeration import random_model

import hmmscope as hs
from hmmscope.data.alphabet import AMINO_ACIDS
from hmmscope.protein.reduced import NAMES, reduced_alphabet_of, residue_groups, with_reduced_alphabet

PROTEIN = "MKWVTFISLLLLFSSAYSRGVFRRDTHKSEIAHRFKDLGEEHFKGLVLIAFSQYLQQCPN"


def test_each_named_alphabet_has_the_size_in_its_name():
    assert len(NAMES) == 13
    assert [len(residue_groups(name)) for name in NAMES] == [int(name.split("_")[1]) for name in NAMES]


@pytest.mark.parametrize("series", ["Murphy", "Li"])
def test_each_alphabet_merges_groups_of_the_one_before(series):
    ladder = [residue_groups(name) for name in NAMES if name.startswith(series)]
    for finer, coarser in zip(ladder, ladder[1:], strict=False):  # noqa: RUF007
        assert all(any(set(group) <= set(merged) for merged in coarser) for group in finer)


@pytest.mark.parametrize("text", ["li2", "LI-2", "cfywmliv, gpatsnhqedrk", "[CFYWMLIV] [GPATSNHQEDRK]"])
def test_names_and_groups_as_people_type_them(text):
    assert residue_groups(text) == residue_groups("Li_2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Li_5", "unknown"),
        ("", "unknown"),
        ("CFYWMLIV GPATSNHQEDR", "K is missing"),
        ("CFYWMLIVK GPATSNHQEDRK", "K is repeated"),
        ("CFYWMLIVX GPATSNHQEDRK", "X is not an amino acid"),
    ],
)
def test_a_bad_alphabet_is_named(text, message):
    with pytest.raises(hs.InputError, match=message):
        residue_groups(text)


@pytest.mark.parametrize("name", ["Li_8", "Murphy_4", "AVILMC FWYH STNQ KR DE GP"])
def test_training_equals_that_of_a_model_over_the_groups(name):
    groups = residue_groups(name)
    model = with_reduced_alphabet(random_model(np.random.default_rng(0), 3, AMINO_ACIDS, 0), name, [PROTEIN])
    member = np.array([[symbol in group for group in groups] for symbol in AMINO_ACIDS])
    letters = "abcdefgh"[: len(groups)]
    small = hs.HMM.categorical(model.start, model.transitions, model.emissions.probabilities @ member, letters)
    recoded = "".join(letters[member[AMINO_ACIDS.index(symbol)].argmax()] for symbol in PROTEIN)
    model, small = hs.fit(model, [PROTEIN], 3, 0).model, hs.fit(small, [recoded], 3, 0).model
    assert hs.posteriors(model, [PROTEIN])[0] == pytest.approx(hs.posteriors(small, [recoded])[0])
    assert model.parameter_count() == small.parameter_count()
    assert reduced_alphabet_of(model) == name


def test_a_secondary_structure_model_reads_ordinary_residues():
    model = hs.train(hs.examples(hs.load("oss36"))[:6], {"H": 2, "E": 1, "C": 1}, alphabet="Li_4", max_iter=3).model
    first, second = hs.decode(model, [PROTEIN, PROTEIN.replace("L", "V").replace("K", "D")])
    assert first.sequence == PROTEIN
    assert first.class_posteriors == pytest.approx(second.class_posteriors)


def test_only_proteins_can_be_reduced(toy):
    with pytest.raises(hs.InputError, match="protein"):
        with_reduced_alphabet(toy, "Li_8", ["ab"])
