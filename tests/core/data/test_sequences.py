import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmscope as hs

FIRST, SECOND = ("MKVLAAGIEKRDNWQPFYST", "CCHHHHHHCCEEEECCCHHC"), ("GSHMDELKRLAQ", "CCCHHHHHHHHC")
CLEAN = f">a protéine\n{FIRST[0]}\n{FIRST[1]}\n>b\n{SECOND[0]}\n{SECOND[1]}\n"


def pairs(content, model=None):
    return [(each.sequence, each.labels) for each in hs.parse(content, model=model and hs.load(model))]


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")),
        gzip.compress(CLEAN.encode("utf-16"), mtime=0),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", " \t\n", "\n\n")),
        CLEAN.rstrip(),
        "# made by hand\n; old style\n" + CLEAN.replace(">b", "# between\n\ufeff>b"),
    ],
)
def test_however_it_was_saved(content):
    assert hs.parse(content) == [hs.Record("a", *FIRST, description="protéine"), hs.Record("b", *SECOND)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_long_file_keeps_its_accents(encoding):
    records = hs.parse((">x\nMKV\n" * 20_000 + CLEAN).encode(encoding))
    assert len(records) == 20_002 and records[-2].description == "protéine"


@pytest.mark.parametrize("model", [None, "ss3"])
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (">a\nMKVLAAGIE\nHHHEEECCC", [("MKVLAAGIE", "HHHEEECCC")]),
        (">a\nMKVLAAGIE\nKRDNWQPFY", [("MKVLAAGIEKRDNWQPFY", None)]),
        (">a\nMKVLAAGIE\nHHHHHH", [("MKVLAAGIEHHHHHH", None)]),
        (
            ">a\nMKVL\nHHEC\n>b\nMKVL\nAAGK\nMK\n>c\nMKVL\nDN",
            [("MKVLHHEC", None), ("MKVLAAGKMK", None), ("MKVLDN", None)],
        ),
        (">a\nMKVLA\nAGIEK\nRD\nCCHHH\nHHHCC\nEE", [("MKVLAAGIEKRD", "CCHHHHHHCCEE")]),
        (">a\nMKVLA\nCCHHH\nAGIEK\nHHHCC\nRD\nEE", [("MKVLAAGIEKRD", "CCHHHHHHCCEE")]),
        (">a\nMKVLAAGIEKRD\nCCHHHHHH\nCCEE", [("MKVLAAGIEKRD", "CCHHHHHHCCEE")]),
        (">a\n  MKVLA\n# iiMMM\n  AGI\n# Moo", [("MKVLAAGI", "iiMMMMoo")]),
        (">a\nMKVLAAGIE\n  HHH EE ", [("MKVLAAGIE", "--HHH-EE-")]),
        (">a\nMKVLA\n?-HHT\n>a\nMK", [("MKVLA", "?-HHT"), ("MK", None)]),
        (">a\n>b\nMK", [("", None), ("MK", None)]),
        ("ORIGIN\n 1 MKVLAAGIEK RDNWQPFYST\n 21 GS\n//", [("MKVLAAGIEKRDNWQPFYSTGS", None)]),
        ("MKVLA\nHHHCC", [("MKVLAHHHCC", None)]),
    ],
)
def test_labels_and_wrapped_sequence_are_told_apart(content, expected, model):
    assert pairs(content, model) == expected


@pytest.mark.parametrize("name", ["casino", "weather", "cpg", "oss36"])
@pytest.mark.parametrize("with_model", [False, True])
def test_samples_read_back(name, with_model):
    records = hs.sample(hs.load(name), n=5, length=30)
    assert hs.parse("".join(hs.format_records(records)), model=hs.load(name) if with_model else None) == records
    assert pairs("".join(hs.format_records(records, "fasta"))) == [(each.sequence, None) for each in records]


def test_other_alphabets_may_be_wrapped():
    assert pairs(">a\n1266\n6631") == pairs(">a\n1266\n6631", "casino") == [("12666631", None)]
    assert pairs(">a\nACGT\nGGCC") == [("ACGTGGCC", None)]
    assert pairs("coat\numbrella\n", "weather") == [("coat umbrella", None)]


@given(
    st.lists(
        st.lists(st.tuples(st.sampled_from("MKVDNW"), st.sampled_from("HEC?")), min_size=1), min_size=1, max_size=4
    )
)
def test_three_line_records_round_trip(rows):
    records = [hs.Record(f"r{number}", *map("".join, zip(*row, strict=True))) for number, row in enumerate(rows)]
    assert hs.parse("".join(hs.format_records(records))) == records


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (">a\nMKVLAAGIEK\nHHHEEECCC", "a .*10 symbols but 9 labels"),
        (">a\nMKVLAAGIEK\nGSGSHHHHHH", "could be labels or more sequence"),
        ("MKV\n>a\nMK", "before its first header"),
        ("\n\n# nothing\n", "holds no sequences"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "damaged"),
        (b"PK\x03\x04\x00\x00\x08\x00\xff\x00\x81", "not an Excel workbook"),
        (b"\x89PNG\x00\x00\x08\x00\xff\x00\x81", "not a text file"),
        *((text, "the text is empty") for text in ("", " \n\n", gzip.compress(b"", mtime=0), b"\xef\xbb\xbf")),
    ],
)
def test_what_cannot_be_read_says_why(content, message):
    with pytest.raises(hs.InputError, match=message):
        hs.parse(content)


@pytest.mark.parametrize(("name", "count"), [("deeptmhmm.3line", 28), ("juchmme.3line", 72), ("tmhmm.labels.txt", 16)])
def test_membrane_dialects(data, name, count):
    path = data / "membrane" / "files" / name
    records = hs.read(path)
    assert len(records) == count == path.read_text().count(">")
    assert all(len(each.labels) == len(each.sequence) and set(each.labels.upper()) <= set("IMOSPB") for each in records)


@pytest.mark.parametrize("name", ["Lactose permease", "LacY", "P02920", "LACTOSE PERMEASE"])
def test_a_name_without_its_mark_is_not_read_as_residues(name):
    with pytest.raises(hs.InputError, match="looks like a name"):
        hs.parse(f"{name}\nMYYLKNTNFWMFGLFFFFYFFIMGAYFPFF\nPIWLHDINHI\n", model=hs.load("ss3"))
