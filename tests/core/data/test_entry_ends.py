import pytest

import hmmscope as hs

ENTRY = ">q\nMKVLAAGIE\n>h\nMKVLSAGLE\n"


@pytest.mark.parametrize(
    ("text", "encoding", "count"),
    [
        (f"{ENTRY}\0", "ascii", 2),
        (f"{ENTRY}\0{ENTRY}\0", "ascii", 4),
        (f"{ENTRY}\0".replace("\n", "\r\n"), "ascii", 2),
        (f">q é\nMKVLAAGIE\n{ENTRY * 4000}\0{ENTRY}\0", "utf-8", 8003),
        (ENTRY, "utf-16-le", 2),
        (ENTRY, "utf-16-be", 2),
    ],
    ids=["final", "joined", "crlf", "long after an accent", "utf-16-le", "utf-16-be"],
)
def test_the_nul_that_ends_an_alignment_is_dropped(text, encoding, count):
    records = hs.parse(text.encode(encoding))
    assert len(records) == count
    assert {record.sequence for record in records} == {"MKVLAAGIE", "MKVLSAGLE"}


def test_other_nuls_are_not_text():
    with pytest.raises(hs.InputError, match="not a text file"):
        hs.parse(b">q\nMKV\0LAAGIE\n\0\0\0\x01")
