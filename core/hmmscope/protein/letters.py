"""What the letters of a structural alphabet say of sequence and secondary structure, and of each other."""

import string
from collections.abc import Sequence

import numpy as np

from hmmscope.data.alphabet import AMINO_ACIDS
from hmmscope.data.records import UNKNOWN, Record
from hmmscope.inference import engine
from hmmscope.inference.batch import Batch
from hmmscope.model.card import Table
from hmmscope.model.hmm import HMM
from hmmscope.protein.backbone import DESCRIPTORS, FRAGMENT, OWNER
from hmmscope.protein.labels import MAPPINGS

# The names of an alphabet's tables on its card.
FREQUENCIES, SPECIFICITY, MAKE_UP, SUBSTITUTIONS = "residue frequencies", "specificity", "DSSP make-up", "substitutions"
REBUILDING, TWO_SETS, BIC_PREFIX = "rebuilding", "two sets", "BIC: "  # Tables that only recipes add.
DSSP_NAMES = {
    "H": "alpha helix",
    "G": "3-10 helix",
    "I": "pi helix",
    "T": "turn",
    "S": "bend",
    "-": "none",
    "P": "polyproline",
    "C": "coil",
    "B": "bridge",
    "E": "strand",
}
_SINGLE_LETTERS = string.ascii_uppercase + string.ascii_lowercase + string.digits
_SMALLEST_P = 1e-300
# Posteriors confuse only near-identical shapes, and related proteins differ by more. So, as with PAM matrices, the
# confusion is applied many times over. These two and the gap costs were chosen on related pairs of training chains.
_SUBSTITUTION_STEPS = 20
_UNRELATED_SHARE = 0.1  # Of aligned pairs. It bounds the cost of any one mismatch.


def letter_names(count: int) -> list[str]:
    """A to Z, a to z and the digits, or numbered words where those run out."""
    return list(_SINGLE_LETTERS[:count]) if count <= len(_SINGLE_LETTERS) else [f"L{at + 1}" for at in range(count)]


class Encoded:
    """The Viterbi letters of some chains, lined up with the residues that they belong to."""

    def __init__(self, model: HMM, records: Sequence[Record], batch: Batch) -> None:
        self.model, self.records, self.letters = model, records, engine.viterbi(model, batch)[0]
        starts = np.cumsum([0, *(len(record.sequence) for record in records[:-1])])
        self._residues = np.repeat(starts, np.diff(batch.bounds)) + batch.places

    def _counts(self, text: str, symbols: str, shift: int = 0) -> np.ndarray:
        found = np.frombuffer(text.encode("ascii", "replace"), np.uint8)[self._residues + shift]
        size = len(self.model.states)
        return np.column_stack([np.bincount(self.letters[found == ord(each)], minlength=size) for each in symbols])

    def residue_counts(self, place: int = OWNER) -> np.ndarray:
        """(letters, amino acids) at one of the fragment's four places."""
        return self._counts("".join(record.sequence for record in self.records), AMINO_ACIDS, place - OWNER)

    def dssp_counts(self) -> np.ndarray:
        """(letters, `DSSP_NAMES`), over the residues whose label is known."""
        labels = [
            own if (own := record.labels or "") and len(own) == len(record.sequence) else UNKNOWN * len(record.sequence)
            for record in self.records
        ]
        return self._counts("".join(labels), "".join(DSSP_NAMES))


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)


def helix_to_strand(encoded: Encoded) -> np.ndarray:
    """States by their share of strand less their share of helix, and without labels by their end-to-end length."""
    sign = [{"H": -1, "E": 1}.get(MAPPINGS["EHL"].get(label, ""), 0) for label in DSSP_NAMES]
    lengths = encoded.model.emissions.display().values[:, DESCRIPTORS.index("d2")]
    return np.lexsort([lengths, np.round(_shares(encoded.dssp_counts()) @ sign, 3)])


def divergences(counts: np.ndarray) -> np.ndarray:
    """Each row's Kullback-Leibler divergence from the rows pooled, in nats."""
    from scipy.special import rel_entr

    return rel_entr(_shares(counts), _shares(counts.sum(axis=0))).sum(axis=1)


def _table(name: str, model: HMM, columns: Sequence[str], values: np.ndarray) -> Table:
    rounded = tuple(tuple(float(f"{value:.5g}") if value % 1 else value for value in row) for row in values.tolist())
    return Table(name=name, rows=model.states, columns=tuple(columns), values=rounded)


def _specificity(encoded: Encoded) -> Table:
    """If a letter's residues come from the background, G = 2 n KL is chi-squared with 19 degrees of freedom."""
    from scipy.special import chdtrc

    by_place = [encoded.residue_counts(place) for place in range(FRAGMENT)]
    counted, own = by_place[OWNER].sum(axis=1), divergences(by_place[OWNER])
    columns = {
        "fragments": counted,
        "KL (bits)": own / np.log(2),
        "KL over four residues (bits)": sum(map(divergences, by_place)) / np.log(2),
        "G": 2 * counted * own,
        "p": np.maximum(chdtrc(len(AMINO_ACIDS) - 1, np.maximum(2 * counted * own, 0)), _SMALLEST_P),
    }
    return _table(SPECIFICITY, encoded.model, list(columns), np.column_stack(list(columns.values())))


def substitution_scores(model: HMM, batch: Batch) -> np.ndarray:
    """(letters, letters) log2 odds of one letter standing in for another, against their meeting by chance."""
    together = np.zeros((len(model.states),) * 2)
    for records in np.array_split(np.arange(len(batch)), -(-len(batch) // 500)):
        posteriors = engine.posteriors(model, batch.take(records))[0]
        together += posteriors.T @ posteriors / batch.offsets[-1]
    together += 1e-12 * np.eye(len(together))  # A letter that never occurs stands only for itself.
    shares = together.sum(axis=1)
    odds = np.linalg.matrix_power(together / shares[:, None], _SUBSTITUTION_STEPS) / shares
    return np.log2((1 - _UNRELATED_SHARE) * odds + _UNRELATED_SHARE)


def letter_tables(model: HMM, records: Sequence[Record], batch: Batch) -> tuple[list[Table], np.ndarray]:
    """The tables of an alphabet's card, and the amino acids' background frequencies."""
    encoded = Encoded(model, records, batch)
    residues, dssp = encoded.residue_counts(), encoded.dssp_counts()
    background = _shares(residues.sum(axis=0) + 1)
    smoothed = (residues + background) / (residues.sum(axis=1, keepdims=True) + 1)
    tables = [
        _table(FREQUENCIES, model, AMINO_ACIDS, smoothed),
        _specificity(encoded),
        _table(SUBSTITUTIONS, model, model.states, substitution_scores(model, batch)),
    ]
    if (used := dssp.any(axis=0)).any():
        tables.append(_table(MAKE_UP, model, np.array(list(DSSP_NAMES))[used].tolist(), _shares(dssp)[:, used]))
    return tables, background
