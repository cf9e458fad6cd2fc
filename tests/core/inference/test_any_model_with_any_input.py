"""Whatever is paired with whatever, there is a result or an InputError."""

from contextlib import suppress

import pytest
from tests.conftest import ROOT
from tests.core.protein.formats.test_structure_files import DSSP

import hmmscope as hs
from hmmscope.data.files import ASSETS

FILES = [ASSETS / "examples" / "1ubi.pdb.gz", ASSETS / "examples" / "proteins.3line"]
FILES += [ROOT / "tests" / "cases" / name for name in ("gff_id_clash.fasta", "segids.pdb", "colabfold_complex.a3m")]

USES = [
    lambda model, other, records: hs.decode(other, records, use_labels=True),
    lambda model, other, records: hs.compare(hs.evaluate(model, records), hs.evaluate(other, records)).summary(),
    lambda model, other, records: hs.match_states(model, other, records).table,
    lambda model, other, records: hs.distance(model, other, n=2, length=40),
    lambda model, other, records: hs.align_structures(other, records[0], records),
]


@pytest.mark.full
@pytest.mark.filterwarnings("ignore::hmmscope.errors.InputNote")
@pytest.mark.parametrize("name", hs.bundled_models())
def test_a_model_against_every_other(name):
    model, results = hs.load(name), 0
    inputs = [hs.sample(model, 2, 40), hs.parse(DSSP), *(hs.read(file)[:2] for file in FILES)]
    for other in map(hs.load, hs.bundled_models()):
        for records in inputs:
            for use in USES:
                with suppress(hs.InputError):
                    use(model, other, records)
                    results += 1
    assert results >= len(inputs)
