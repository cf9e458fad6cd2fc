import numpy as np
import pytest
from tests.conftest import refuse

import hmmscope as hs


@pytest.mark.parametrize(
    "text",
    [
        "residue,rsa\nM,0.5\nG,\nA,0.25\n",
        "AA\tRSA (%)\r\nMET\t50\r\nGly\tNA\r\nALA\t25\r\n\t\r\n",
        "My values\n\nResidue;RSA\nm;0,5\ng;-\na;25%\n",
        '"rsa","residue"\n"0,5",MSE\n,G\n0.25,A',
        "# pos  aa   acc\n  1  M  112\n  2  G  nan\n  3  A  32.25\n",
        '{"sequence": "MGA", "rsa": [0.5, null, 0.25]}',
        '\n{"id": "p", "acc": [112, null, 32.25], "sequence": "MGA"}\r\n',
    ],
)
def test_the_same_values_however_saved(text):
    [record] = hs.parse(text)
    assert (record.sequence, record.labels, record.breaks) == ("MGA", None, ())
    np.testing.assert_allclose(record.tracks["rsa"], [0.5, np.nan, 0.25])


def test_chains_numbers_and_labels():
    rows = ["id,chain,position,residue,rsa,label", "p,A,7,M,0,H", "p,A,7A,K,0,H", "p,A,12,V,0,", "p,B,1,G,1,C"]
    assert hs.parse("\n".join(rows)) == [
        hs.Record("p_A", "MKV", "HH?", breaks=(2,), numbering=("7", "7A", "12")),
        hs.Record("p_B", "G", "C", numbering=("1",)),
    ]
    [record] = hs.parse('{"id": "q", "sequence": "MKV", "dssp8": "H -", "rsa": [0, 0, 0], "breaks": [1]}')
    assert record == hs.Record("q", "MKV", "H--", breaks=(1,))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("residue,rsa\nM,0.1\nK,45\n", "line 3: an RSA of 45 is no fraction"),
        ("residue,rsa\nM,-0.1\n", "line 2: '-0.1' is not an accessibility"),
        ("residue,rsa\nM,0,5\n", "line 2 has 3 cells"),
        ("residue,rsa\nHOH,0.5\n", "'HOH' is not an amino acid"),
        ("position,residue,rsa\n2,M,0\n1,K,0\n", "goes back in its positions"),
        ("position,residue,rsa\n,M,0\n", "is not a residue number"),
        ("residue,rsa\n", "holds no sequences"),
        ('[\n{"sequence": "MK", "rsa": [0.5, 0]}\n]', "one whole chain on each line"),
        ('{"sequence": "MK", "rsa": [0.5]}', "line 1 has 2 residues but 1 rsa values"),
        ('{"sequence": "MK", "rsa": [0.5, 0], "breaks": [9]}', "break outside"),
        ('{"sequence": "MK", "rsa": [0.5, 0]}\n{"sequence": "MK", "rs', "line 2: invalid JSON"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(hs.InputError, match=message):
        hs.parse(text, skipped=refuse)
