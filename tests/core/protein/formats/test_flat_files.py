import re
import textwrap

import pytest
from tests.conftest import refuse

import hmmscope as hs

GENPEPT = """\
LOCUS       ZZ_000001                 23 aa            linear   BCT 01-JAN-2020
DEFINITION  made-up permease [Exemplum
            fictum].
ACCESSION   ZZ_000001
VERSION     ZZ_000001.2
SOURCE      Exemplum fictum
FEATURES             Location/Qualifiers
     Protein         1..>23
                     /product="made-up permease"
ORIGIN
        1 mkvlaagiek rdnwqpfyst
       21 gsh
//
"""
GENBANK = "LOCUS       pMade    12 bp    DNA     circular\nVERSION     .\nORIGIN\n        1 acgtacgtrg cc\n//\n"
EMBL = """\
ID   ZZ000002; SV 3; linear; mRNA; STD; PLN; 12 BP.
XX
DE   Made-up
DE   transcript
SQ   Sequence 12 BP; 2 A; 4 C; 3 G; 2 T; 1 other;
     acgtacgtrg cc        12
//
"""
UNIPROT = """\
ID   MADE_EXEFI              Reviewed;          12 AA.
AC   P00000;
DE   RecName: Full=Made-up protein;
FT   HELIX           2..5
FT                   /evidence="ECO:0000000"
SQ   SEQUENCE   12 AA;  1000 MW;  0000000000000000 CRC64;
     MKVLAAGIEK RD
//
"""
PASTES = {
    "as it is": lambda text: text,
    "indented": lambda text: textwrap.indent(text, "    "),
    "squeezed": lambda text: re.sub(r"(?m)^ ", "", re.sub(" +", " ", text)),
    "hard spaces": lambda text: text.replace(" ", "\xa0"),
    "tabs": lambda text: re.sub("  +", "\t", text),
    "double spaced": lambda text: text.replace("\n", "\r\n\r\n"),
    "with the page": lambda text: f"Made-up protein\nIdentical Proteins FASTA Graphics\n{text}Download\n",
}


@pytest.mark.parametrize("paste", PASTES)
@pytest.mark.parametrize(
    ("text", "model", "expected"),
    [
        (GENPEPT, "ss3", ("ZZ_000001.2", "MKVLAAGIEKRDNWQPFYSTGSH", None, "made-up permease [Exemplum fictum]")),
        (GENBANK, "cpg", ("pMade", "ACGTACGTRGCC")),
        (EMBL, "cpg", ("ZZ000002.3", "ACGTACGTRGCC", None, "Made-up transcript")),
        (UNIPROT, "ss3", ("MADE_EXEFI", "MKVLAAGIEKRD", "CHHHHCCCCCCC", "P00000 Made-up protein")),
    ],
    ids=["GenPept", "GenBank", "EMBL", "UniProt"],
)
def test_entries_however_they_were_pasted(text, model, expected, paste):
    pasted = PASTES[paste](text) * 2
    assert hs.parse(pasted, model=hs.load(model)) == hs.parse(pasted) == [hs.Record(*expected)] * 2


def test_a_whole_sequence_needs_no_closing_line():
    assert hs.parse(GENPEPT.removesuffix("//\n")) == hs.parse(GENPEPT)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GENPEPT.partition("       21")[0], "ZZ_000001 .*line 1.* 20 residues, but says 23.*cut short"),
        (GENPEPT.partition("ORIGIN")[0] + "//", "no ORIGIN line"),
        (GENPEPT + ">a\nMKV", "'>a' on line 14.*one format"),
        (UNIPROT + GENPEPT, "ID .* on line 1.*one format"),
        (GENPEPT[3:] + GENPEPT, "sequence on line 10 with no readable LOCUS"),
        (GENBANK, "is DNA or RNA, but this is a protein model"),
        (EMBL, "is DNA or RNA, but this is a protein model"),
    ],
)
def test_what_cannot_be_read_says_why(text, message):
    with pytest.raises(hs.InputError, match=message):
        hs.parse(text, model=hs.load("ss3"), skipped=refuse)
