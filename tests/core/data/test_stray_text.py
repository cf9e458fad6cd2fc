import random
import re
import textwrap
from textwrap import wrap

import pytest

import hmmscope as hs
from hmmscope.data.alphabet import AMINO_ACIDS

PROTEIN = "MKVLAAGIEKRDNWQPFYSTGSHMDELKRLAQCVTPEDFNKYGRLISEAWHTQMDGKPLV" * 2 + "NERAGTSYLKDFQ"


def wrapped(sequence, width=60):
    return "\n".join(textwrap.wrap(sequence, width, break_on_hyphens=False))


def blocked(sequence):
    return "\n".join(
        f"{at + 1:>9} {' '.join(textwrap.wrap(sequence[at : at + 60], 10))}" for at in range(0, len(sequence), 60)
    )


def sequences(text, model="ss3"):
    return [record.sequence for record in hs.parse(text, model=model and hs.load(model))]


LAYOUTS = [PROTEIN, wrapped(PROTEIN), wrapped(PROTEIN[:120]), blocked(PROTEIN), wrapped(PROTEIN).lower()]
WORDS = [
    *("Download", "download", "Add to basket", "ADD TO BASKET", "Copy", "Help", "Send to:"),
    *("GenPept Identical Proteins Graphics", "Escherichia coli", "NP_414877.1", "Run BLAST"),
]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("words", WORDS)
@pytest.mark.parametrize(
    "template", ["{words}\n{body}", "{body}\n{words}", ">a\n{words}\n{body}", ">a\n{body}\n{words}"]
)
def test_words_are_named_with_their_line(template, words, layout):
    text = "# a comment\n\n" + template.format(words=words, body=layout)
    number = text.splitlines().index(words) + 1
    with pytest.raises(hs.InputError, match=re.escape(f"{words!r} on line {number}")):
        sequences(text)


@pytest.mark.parametrize("model", ["ss3", None])
@pytest.mark.parametrize("labels", ["", "\n" + "HHHHCCC" * 19])
def test_words_far_down_a_file(model, labels):
    record = f">a\n{PROTEIN}{labels}\n"
    text = record * 100 + "\nGenPept Identical Proteins Graphics\n" + record
    with pytest.warns(hs.InputNote, match=f"Graphics' on line {record.count(chr(10)) * 100 + 2}"):
        assert sequences(text, model) == [PROTEIN] * 100


@pytest.mark.parametrize("text", [f"SEQUENCE {PROTEIN}", f">a\n{PROTEIN} Download", ">a\nMKVLA\nAdd to basket"])
def test_words_beside_a_sequence(text):
    with pytest.raises(hs.InputError, match="looks like text"):
        sequences(text)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("word", ["FASTA", "SEQUENCE", "LACY"])
def test_a_word_in_capitals_above_a_paste_is_a_name(word, layout):
    with pytest.raises(hs.InputError, match="looks like a name"):
        sequences(f"{word}\n{layout}")


@pytest.mark.parametrize("width", [7, 10, 60, 80])
@pytest.mark.parametrize("style", ["upper", "lower", "masked", "blocked"])
def test_no_real_record_is_taken_for_words(style, width):
    chance = random.Random(width)
    proteins = ["".join(chance.choices(AMINO_ACIDS, k=chance.randint(30, 200))) for _ in range(1000)]

    def written(protein):
        if style == "masked":
            at = chance.randrange(len(protein))
            return wrapped(protein[:at] + protein[at : at + 25].lower() + protein[at + 25 :], width)
        return blocked(protein) if style == "blocked" else getattr(wrapped(protein, width), style)()

    assert sequences("".join(f">p\n{written(protein)}\n" for protein in proteins)) == proteins


@pytest.mark.parametrize(
    "text",
    [
        *("1 mkvlaagiek", "MKVLA 60", "MKVLA60", "61MKVLAAGIEK", "1MKVLAAGIEK\n11RD", "MKVLAAGIEK10\nRD12", "mkv"),
        *("XBZUO", "PEPTIDE", "M K V L A", "MKV LAAGIEK RD", "MKVLA\nAGIEKRDNW\nQP\nFYSTGS", "mkvLAAgiek"),
        *(f"{PROTEIN[:60]}\n{tail}" for tail in ("AGCUG", "keleak", "SAVE")),
        f"{wrapped(PROTEIN)}\nEQKLISEEDL",
    ],
)
def test_sequences_as_people_type_them(text):
    assert sequences(text) == sequences(f">a\n{text}") == [re.sub(r"[\d\s]", "", text).upper()]


@pytest.mark.parametrize(
    "text",
    [
        *("P02920", "AAC73446", "NP_414877.1", "p02920", "P02920-2", "A0A023GPI8", "sp|P02920|LACY_ECOLI", "1PV6"),
        *("LACY_ECOLI", "TP53", "LacY", "insulin", "Lactose permease", "P02920 lactose permease", ">a\nP02920"),
        *("P02920\nP0A910\n", "P02920, P0A910", "ENSP00000269305.4"),
    ],
)
def test_a_name_alone_asks_for_the_sequence(text):
    with pytest.raises(hs.InputError, match=r"looks like an accession.*sequence itself is needed"):
        sequences(text)


def test_rolls_are_no_protein():
    with pytest.raises(hs.InputError, match="holds numbers, and no residues"):
        sequences(">a\n1266531")


def test_other_alphabets_are_left_alone():
    assert sequences("coat umbrella coat\ncoat", "weather") == ["coat umbrella coat coat"]
    assert sequences("Sunny Rainy Sunny\nDownload", None) == ["Sunny Rainy Sunny Download"]
    assert sequences("augcuagcua", "cpg") == ["AUGCUAGCUA"]


def test_a_masked_tail_is_not_taken_for_labels():
    text = f">a\n{wrapped(PROTEIN)}\n" * 3 + f">b\n{PROTEIN[:60]}\nhec"
    assert sequences(text)[-1] == PROTEIN[:60] + "HEC"


@pytest.mark.parametrize("layout", ["{blocks}", "{first:>6} {blocks}", "{blocks} {last}"])
@pytest.mark.parametrize("width", [10, 20, 60])
@pytest.mark.parametrize("model", [None, "ss3"])
def test_blocks_of_ten_under_a_header_are_never_words_with_labels(layout, width, model):
    whole = hs.sample(hs.load("ss3"), length=250)[0].sequence
    for length in range(15, 250, 7):
        sequence = whole[:length]
        lines = [
            layout.format(
                first=at + 1, last=min(at + width, length), blocks=" ".join(wrap(sequence[at : at + width], 10))
            )
            for at in range(0, length, width)
        ]
        (record,) = hs.parse("\n".join([">p", *lines]), model=model and hs.load(model))
        assert (record.sequence, record.labels) == (sequence, None)
