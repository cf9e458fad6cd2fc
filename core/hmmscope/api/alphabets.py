"""Reading a structural alphabet: its letters' shapes, their sequences, and how they stand in for each other."""

from typing import TYPE_CHECKING

import numpy as np

from hmmscope.analysis.states import occupancy
from hmmscope.api.encoding import encode
from hmmscope.api.sampling import sample
from hmmscope.data.inputs import Sequences
from hmmscope.data.records import Record
from hmmscope.errors import InputError
from hmmscope.model.families.gaussian import Gaussian
from hmmscope.model.hmm import HMM
from hmmscope.protein import backbone, letters
from hmmscope.protein.encoders.backbone import fragments

if TYPE_CHECKING:
    import pandas as pd


def is_structural_alphabet(model: HMM) -> bool:
    """Whether the model's states are shapes of backbone fragments."""
    shapes = model.emissions
    return model.encoder.kind == "backbone" and isinstance(shapes, Gaussian) and shapes.size == backbone.FRAGMENT


def check_alphabet(model: HMM) -> Gaussian:
    if not (isinstance(model, HMM) and is_structural_alphabet(model)):
        raise InputError(
            f"{getattr(model, 'name', 'The model')} is not a structural alphabet: its states are not shapes of the "
            "backbone. Use sa27, or train one on a folder of structures."
        )
    assert isinstance(model.emissions, Gaussian)
    return model.emissions


def descriptors(chain: Record) -> np.ndarray:
    """(fragments, 4): d1, d2, d3 and P4 in angstrom, for each four residues in a row that span no chain break."""
    return fragments([chain]).values


def card_frame(model: HMM, name: str) -> "pd.DataFrame | None":
    """One of the card's tables, if it has it."""
    import pandas as pd

    table = model.card.table(name)
    return None if table is None else pd.DataFrame(list(table.values), list(table.rows), list(table.columns))


def letter_table(model: HMM) -> "pd.DataFrame":
    """A row for each letter: its share of fragments, its mean descriptors and, from the card, its specificity.

    >>> import hmmscope as hs
    >>> float(letter_table(hs.load("sa27")).loc["A", "P4"].round())
    3.0
    """
    import pandas as pd

    table = pd.DataFrame(check_alphabet(model).means, pd.Index(model.states, name="letter"), backbone.DESCRIPTORS)
    table.insert(0, "share", occupancy(model))
    specificity = card_frame(model, letters.SPECIFICITY)
    return table if specificity is None else table.assign(**dict(specificity.items()))


def letter_make_up(model: HMM) -> "pd.DataFrame | None":
    """Each letter's shares of DSSP's classes in its training data, if that had labels."""
    table = card_frame(model, letters.MAKE_UP)
    return None if table is None else table.rename(columns=letters.DSSP_NAMES).reindex(list(model.states)).fillna(0.0)


def letter_shapes(model: HMM, draws: int = 0, seed: int = 0) -> np.ndarray:
    """(letters, 1 + draws, 4, 3) C-alpha coordinates: each letter's mean fragment, then random ones laid on it."""
    shapes, count = check_alphabet(model), len(model.states)
    drawn = shapes.draw(np.repeat(np.arange(count, dtype=np.int32)[:, None], draws, 1), np.random.default_rng(seed))
    values = np.concatenate([shapes.means[:, None], drawn], axis=1)
    return backbone.fragments_from(values.reshape(-1, shapes.size)).reshape(count, 1 + draws, backbone.FRAGMENT, 3)


def letter_ellipses(model: HMM, x: str, y: str, share: float = 0.8, points: int = 49) -> np.ndarray:
    """(letters, points, 2) outlines that each hold this share of a letter's density in the plane of two descriptors."""
    shapes = check_alphabet(model)
    if not {x, y} <= set(backbone.DESCRIPTORS):
        raise InputError(f"The descriptors are {', '.join(backbone.DESCRIPTORS)}.")
    plane = [backbone.DESCRIPTORS.index(name) for name in (x, y)]
    variances, axes = np.linalg.eigh(shapes.covariances[:, plane][:, :, plane])
    angles = np.linspace(0, 2 * np.pi, points)
    circle = np.sqrt(-2 * np.log1p(-share)) * np.column_stack([np.cos(angles), np.sin(angles)])
    return shapes.means[:, None, plane] + (circle * np.sqrt(np.abs(variances))[:, None]) @ axes.mT


def _own_scores(model: HMM) -> np.ndarray:
    table = model.card.table(letters.SUBSTITUTIONS)
    if table is not None and table.rows == table.columns == model.states:
        return np.array(table.values)
    return letters.substitution_scores(model, encode(model, sample(model, n=200, length=250)))


def substitution_scores(model: HMM, structures: Sequences | None = None) -> np.ndarray:
    """`substitution_matrix` as an array."""
    check_alphabet(model)
    if structures is None:
        return model.derived(_own_scores).copy()
    if not len(batch := encode(model, structures)):
        raise InputError("There are no structures to derive substitutions from.")
    return letters.substitution_scores(model, batch)


def substitution_matrix(model: HMM, structures: Sequences | None = None) -> "pd.DataFrame":
    """The score in bits for aligning each two letters, from how often posteriors share a fragment between them.

    Without `structures` it is the training set's, from the card, or failing that comes from the model's own samples.
    """
    import pandas as pd

    return pd.DataFrame(substitution_scores(model, structures), list(model.states), list(model.states))


def match_letters(first: HMM, second: HMM) -> "pd.DataFrame":
    """Pair two alphabets' letters one to one, by the least total Bhattacharyya distance between their densities.

    `overlap` is the Bhattacharyya coefficient, which is 1 for equal densities, and `shift` is the distance between the
    means in angstrom. `transition difference` is the total variation between the pair's steps to paired letters.
    """
    import pandas as pd
    from scipy.optimize import linear_sum_assignment

    one, other = check_alphabet(first), check_alphabet(second)
    apart, pooled = one.means[:, None] - other.means, (one.covariances[:, None] + other.covariances) / 2
    volumes = [np.linalg.slogdet(each)[1] for each in (pooled, one.covariances[:, None], other.covariances)]
    distances = (apart * np.linalg.solve(pooled, apart[..., None])[..., 0]).sum(axis=2) / 8
    distances += (volumes[0] - (volumes[1] + volumes[2]) / 2) / 2
    rows, columns = linear_sum_assignment(distances)
    steps = first.transitions[np.ix_(rows, rows)] - second.transitions[np.ix_(columns, columns)]
    found = {
        "partner": np.array(second.states)[columns],
        "overlap": np.exp(-distances[rows, columns]),
        "shift": np.linalg.norm(apart[rows, columns], axis=1),
        "share": occupancy(first)[rows],
        "partner's share": occupancy(second)[columns],
        "transition difference": np.abs(steps).sum(axis=1) / 2,
    }
    return pd.DataFrame(found, pd.Index(np.array(first.states)[rows], name="letter"))
