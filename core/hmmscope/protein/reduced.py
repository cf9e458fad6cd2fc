"""Reduced amino-acid alphabets: groups of residues that a model does not tell apart."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from hmmscope.data.alphabet import AMINO_ACIDS
from hmmscope.errors import InputError, listing
from hmmscope.model.emissions.categorical import Categorical
from hmmscope.model.hmm import HMM

FULL = "AA_20"

# Murphy, Wallqvist and Levy (2000), and Li, Fan, Wang and Wang (2003).
ALPHABETS = {
    FULL: " ".join(AMINO_ACIDS),
    "Murphy_15": "LVIM C A G S T P FY W E D N Q KR H",
    "Murphy_10": "LVIM C A G ST P FYW EDNQ KR H",
    "Murphy_8": "LVIMC AG ST P FYW EDNQ KR H",
    "Murphy_4": "LVIMC AGSTP FYW EDNQKRH",
    "Murphy_2": "LVIMCAGSTPFYW EDNQKRH",
    "Li_10": "C FYW ML IV G P ATS NH QED RK",
    "Li_9": "CFYW ML IV G P ATS NH QED RK",
    "Li_8": "CFYW MLIV G P ATS NH QED RK",
    "Li_7": "CFYW MLIV G P ATS NHQED RK",
    "Li_6": "CFYW MLIV G P ATS NHQEDRK",
    "Li_4": "CFYW MLIV GPATS NHQEDRK",
    "Li_2": "CFYWMLIV GPATSNHQEDRK",
}
NAMES = tuple(ALPHABETS)
_BY_PLAIN_NAME = {name.upper().replace("_", ""): groups for name, groups in ALPHABETS.items()}


def residue_groups(alphabet: str) -> tuple[str, ...]:
    """The groups of a named alphabet, or of one typed as groups with spaces or commas between them.

    >>> residue_groups("li_2")
    ('CFYWMLIV', 'GPATSNHQEDRK')
    """
    text = _BY_PLAIN_NAME.get(re.sub(r"[\s_-]", "", alphabet.upper()), alphabet.upper())
    groups = tuple(re.findall(r"[^\s,;/|()\[\]-]+", text))
    if len(groups) < 2 or not "".join(groups).isalpha():
        raise InputError(
            f"The alphabet {alphabet[:60]!r} is unknown. Choose from {listing(NAMES, len(NAMES))}, "
            f'or type two or more groups, as in "{ALPHABETS["Li_4"]}".'
        )
    counts = Counter("".join(groups))
    problems = {  # For one letter, and for several.
        ("is not an amino acid", "are not amino acids"): [letter for letter in counts if letter not in AMINO_ACIDS],
        ("is repeated", "are repeated"): [letter for letter, count in counts.items() if count > 1],
        ("is missing", "are missing"): [letter for letter in AMINO_ACIDS if letter not in counts],
    }
    for (one, several), letters in problems.items():
        if letters:
            wording = one if len(letters) == 1 else several
            raise InputError(f"The groups must hold each amino acid once, but {listing(letters, 20)} {wording}.")
    return groups


def reduced_alphabet_of(model: HMM) -> str:
    """The name of the model's reduced alphabet, or its groups if they have no name."""
    groups = ["".join(group) for group in getattr(model.emissions, "groups", None) or AMINO_ACIDS]
    own = set(map(frozenset, groups))
    return next(
        (name for name, text in ALPHABETS.items() if set(map(frozenset, text.split())) == own), " ".join(groups)
    )


def with_reduced_alphabet(model: HMM, alphabet: str, sequences: Iterable[str]) -> HMM:
    """The model, made blind to differences within each group. It still reads and draws ordinary residues.

    Every state splits a group's probability among its members as `sequences` do. That factor is the same on every
    path, so posteriors are those of a model over the groups, while likelihoods stay comparable between alphabets.
    """
    groups, emissions = residue_groups(alphabet), model.emissions
    if not isinstance(emissions, Categorical) or emissions.alphabet.kind != "protein":
        raise InputError("A reduced alphabet needs protein sequences, and a model that emits plain amino acids.")
    if len(groups) == len(AMINO_ACIDS):
        return model
    text, symbols = "".join(sequences).upper(), emissions.alphabet.symbols
    counts = np.array([text.count(symbol) + 1.0 for symbol in symbols])
    member = np.array([[symbol in group for symbol in symbols] for group in groups])
    shares = member * counts / (member @ counts)[:, None]
    probabilities = emissions.probabilities @ member.T @ shares
    return model.with_(emissions=Categorical(probabilities, emissions.alphabet, emissions.ties, groups))
