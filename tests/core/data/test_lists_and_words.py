"""Symbols that are not proteins, and proteins that look like something else."""

import pytest
from tests.conftest import CASES

import hmmscope as hs

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYN"
LYSOZYME = "KVFGRCELAAAMKRHGLDNYRGYSLGNWVCAAKFESNFNTQATNRNTDGSTDYGILQINS"
ENGLISH = (
    "itwasalongwalkdownthehillandthedogranaheadofusallthewaytotheriverwherewestoppedtorestquietlyjustbeforesixzgcmp"
)


def sequences(text, model=None, **options):
    return [each.sequence for each in hs.parse(text, model=model and hs.load(model), **options)]


@pytest.mark.parametrize(
    ("name", "symbols", "length"),
    [
        ("dice_commas.txt", "1 2 3 4 5 6", 30),
        ("weather_commas.txt", "fog rain sun", 16),
        ("weather_column.txt", "fog rain sun", 16),
        ("long_words.txt", "education employment joblessness", 16),
        ("pos.3line", ", . cat dog runs sleeps the", 8),
    ],
)
def test_words_and_rolls_are_symbols(name, symbols, length):
    model = hs.train(hs.read(CASES / name), 2).model
    assert model.alphabet.symbols == tuple(symbols.split())
    assert len(hs.decode(model, hs.read(CASES / name, model))[0].classes) == length


def test_words_are_labels():
    model = hs.train(hs.read(CASES / "pos.3line")).model
    assert model.classes == (",", ".", "DT", "NN", "VB")
    assert hs.evaluate(model, hs.read(CASES / "pos.3line", model)).q3 == 100


@pytest.mark.parametrize(
    "text", ["sun rain sun fog sun rain fog", "sun;rain;sun;fog;sun;rain;fog", "sun, rain, sun,\nfog, sun, rain,\nfog"]
)
def test_words_however_they_are_parted(text):
    assert sequences(text) == ["sun rain sun fog sun rain fog"]
    assert hs.train(text, 1).model.alphabet.symbols == ("fog", "rain", "sun")


def test_a_heading_over_a_column_of_symbols_is_no_symbol():
    assert sequences("sky\nsun\nfog\nsun\nfog\nsun\n") == ["sun fog sun fog sun"]
    assert sequences("toss\nH\nT\n\nH\n") == ["HT?H"]
    assert sequences("sky\nsun\nfog\nsun\nfog\nsun\n", format="words") == ["sky sun fog sun fog sun"]


def test_lists_as_programs_print_them():
    assert sequences('"sun","light rain","sun"') == sequences("['sun', 'light rain', 'sun']") == ["sun light_rain sun"]
    assert sequences("H,T,NA,H") == ["HT?H"] and sequences("Met-Gln-Ile-Phe") == ["MQIF"]
    for text in "[0.5, 1.5, 2, 3]", "c(0.5, 1.5, 2, 3)", "[1] 0.5 1.5\n[3] 2 3":
        assert hs.parse(text)[0].text == "0.5 1.5 2 3"


def test_words_of_ten_letters_are_not_blocks_of_ten():
    assert hs.train("employment retirement " * 4, 1).model.alphabet.symbols == ("employment", "retirement")


def test_english_is_not_a_protein():
    for data in ENGLISH, hs.parse(ENGLISH), hs.parse(f">text\n{ENGLISH[:60]}\n{ENGLISH[60:]}".upper()):
        alphabet = hs.train(data, 1).model.alphabet
        assert (alphabet.kind, len(alphabet)) == ("text", 26)
    assert hs.train(UBIQUITIN + "U", 1).model.reads_amino_acids


@pytest.mark.parametrize("label", "GILPT")
def test_hot_and_cold_are_not_helix_and_coil(label):
    model = hs.HMM.categorical([0.5, 0.5], [[0.5] * 2] * 2, [[0.5] * 2] * 2, "12", labels="HC")
    with pytest.raises(hs.InputError, match=f"labels include {label}, but the model's classes are H, C"):
        hs.evaluate(model, [hs.Record("a", "121", f"HC{label}")])


def test_labels_that_are_spelt_like_the_symbols_need_saying():
    model, text = hs.train([[0, 0, 1], [1, 1, 0, 1]], 2).model, ">a\n0011\n0101\n"
    with pytest.raises(hs.InputError, match="--input-format three-line or --input-format fasta"):
        hs.parse(text, model=model)
    assert hs.parse(text, model=model, format="three-line") == [hs.Record("a", "0011", "0101")]
    assert hs.parse(text, model=model, format="fasta") == [hs.Record("a", "00110101")]


@pytest.mark.parametrize("model", [None, "ss3", "membrane"])
@pytest.mark.parametrize("repeat", ["GGGGS", "QQQQQP", "P", "S", "AP", "GS", "K", "ST", "SR", "GPP"])
def test_a_low_complexity_line_is_sequence(repeat, model):
    tail = (repeat * 60)[:60]
    assert sequences(f">a\n{UBIQUITIN}\n{tail}\n>b\n{LYSOZYME}\n{tail}", model) == [UBIQUITIN + tail, LYSOZYME + tail]
    assert len(hs.read(CASES / "low_complexity.fasta", model and hs.load(model))[0].sequence) == 120


def test_a_users_own_labels_on_proteins():
    text = f">a\n{UBIQUITIN}\n{'D' * 20}{'S' * 40}\n>b\n{LYSOZYME[:50]}\n{'S' * 45}DDDDD\n"
    assert hs.train(hs.parse(text)).model.classes == ("D", "S")
    halves = f">a\n{UBIQUITIN[:30]}\n{UBIQUITIN[30:]}\n>b\n{LYSOZYME[:25]}\n{LYSOZYME[25:50]}\n"
    assert sequences(halves) == [UBIQUITIN, LYSOZYME[:50]]


@pytest.mark.parametrize("model", [None, "ss3"])
def test_a_blank_line_parts_bare_sequences(model):
    assert sequences(f"{UBIQUITIN}\n\n{LYSOZYME}\n", model) == [UBIQUITIN, LYSOZYME]
    assert sequences(f"{UBIQUITIN}\nIQK\n\n{LYSOZYME}\nRWW", model) == [UBIQUITIN + "IQK", LYSOZYME + "RWW"]
    assert sequences(f"{UBIQUITIN}\n\n{LYSOZYME}\n\nRWW", model) == [UBIQUITIN + LYSOZYME + "RWW"]
    with pytest.raises(hs.InputError, match="--input-format rows or --input-format letters"):
        sequences(f"{UBIQUITIN[:30]}\n{LYSOZYME}\n", model)
    assert sequences(f"{UBIQUITIN[:30]}\n{LYSOZYME}\n", model, format="rows") == [UBIQUITIN[:30], LYSOZYME]


@pytest.mark.parametrize("text", ["MET GLN ILE PHE", "Met-Gln-Ile-Phe", ">p\nMetGlnIlePhe", "met gln\nile phe"])
def test_three_letter_codes(text):
    assert sequences(text, "ss3") == ["MQIF"]
    assert hs.decode(hs.load("ss3"), text.removeprefix(">p"))[0].sequence == "MQIF"


@pytest.mark.parametrize("model", [None, "ss3"])
@pytest.mark.parametrize("place", [0, 1000, 1999])
def test_one_bad_record_among_many_is_skipped_and_named(model, place):
    text = "".join(f">p{at}\n{'Sequence unavailable' if at == place else UBIQUITIN}\n" for at in range(2000))
    with pytest.warns(hs.InputNote, match=f"p{place} .*Sequence unavailable"):
        assert sequences(text, model) == [UBIQUITIN] * 1999


def test_miscounted_labels_cost_only_their_record():
    with pytest.warns(hs.InputNote, match="b .*3 symbols but 2 labels"):
        assert sequences(">a\nMKVL\nHH--\n>b\nMKV\nH-") == ["MKVL"]


def test_a_final_dot_is_a_stop():
    model, problems = hs.load("ss3"), []
    records = hs.read(CASES / "gffread.fa", model)
    first, last = hs.decode_stream(model, records, skipped=lambda _, error: problems.append(str(error)))
    assert first.sequence == last.sequence == UBIQUITIN[:30] and "g2 has a stop (.) at position 11" in problems[0]
    with pytest.warns(hs.InputNote, match="g2 has a stop"):
        assert hs.train(hs.read(CASES / "gffread.fa"), 1).model.card.trained_on == "2 sequences, 60 residues"


@pytest.mark.parametrize("model", [None, "ss3"])
def test_a_colon_parts_the_chains_of_a_complex(model):
    [record] = hs.read(CASES / "colabfold.fa", model and hs.load(model))
    assert (record.sequence, record.breaks) == (UBIQUITIN, (30,))
