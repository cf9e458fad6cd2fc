"""From letters back to a C-alpha trace, guided by the true one. It measures an alphabet, and predicts nothing.

Each letter has a few prototype fragments. The chain grows one atom at a time, by laying a prototype on its last three
atoms, and a beam keeps the partial chains that lie closest to the true structure. A chain's tip is a pose: the last
atom's position, with x along the last bond and the atom before that bond in the xy plane.
"""

import warnings
from itertools import accumulate

import numpy as np

from hmmscope.model.hmm import HMM
from hmmscope.protein.backbone import BOND, fragments_from, superposition, unit

MOST_PROTOTYPES = 30
WIDEST_BEAM = 20_000

_DRAWS = 1_500  # Fragments drawn from each letter, to be clustered.
_ROUNDS = 25
_SPREAD = 1.75  # Prototypes from a letter widened this much can steer a drifting chain back.
_START_TURN = 0.25  # Radians, and
_START_SHIFT = 0.4  # angstrom: how widely the first poses are scattered about the true one.


def poses(triples: np.ndarray) -> np.ndarray:
    """(..., 4, 4) homogeneous poses at the last of each (..., 3, 3) three atoms."""
    first, second, third = np.moveaxis(triples, -2, 0)
    along = unit(third - second)
    normal = unit(np.cross(along, first - second))
    result = np.zeros((*triples.shape[:-2], 4, 4))
    result[..., :3, :] = np.stack([along, np.cross(normal, along), normal, third], axis=-1)
    result[..., 3, 3] = 1
    return result


def prototypes(model: HMM, count: int) -> np.ndarray:
    """(letters, count, 4, 3) fragments: each letter's mean shape, with the last atom at the centres of its k-means.

    They come from the model's own densities, so any alphabet has them and no structure is stored.
    """
    from scipy.cluster.vq import kmeans2

    means, random = model.emissions.display().values, np.random.default_rng(0)
    fragments = np.repeat(fragments_from(means)[:, None], count, axis=1)
    if count > 1:
        paths = np.repeat(np.arange(len(means), dtype=np.int32)[:, None], _DRAWS, axis=1)
        for letter, drawn in enumerate(model.emissions.draw(paths, random)):
            tips = fragments_from(means[letter] + _SPREAD * (drawn - means[letter]))[:, -1]
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # An emptied cluster keeps its last centre, which serves.
                fragments[letter, :, -1] = BOND * unit(kmeans2(tips, tips[:count], _ROUNDS, minit="matrix")[0])
    return fragments


def _first_poses(true_pose: np.ndarray, count: int) -> np.ndarray:
    from scipy.spatial.transform import Rotation

    turns, shifts = np.random.default_rng(0).normal(size=(2, count, 3))
    turns[0] = shifts[0] = 0
    nudges = np.tile(np.eye(4), (count, 1, 1))
    nudges[:, :3, :3], nudges[:, :3, 3] = Rotation.from_rotvec(_START_TURN * turns).as_matrix(), _START_SHIFT * shifts
    return (true_pose @ nudges)[:, :3]


def _closest_chain(truth: np.ndarray, head: np.ndarray, steps: np.ndarray, beam: int) -> list[int]:
    """The prototype to use at each fragment. `steps` are (fragments, prototypes, 4, 4) moves of the tip.

    Chains grow in the true structure's own frame, from scattered first poses, so no candidate needs superposing.
    """
    count = steps.shape[1]
    tips = _first_poses(poses(truth[:3]), beam)  # (chains, 3, 4)
    costs = ((tips @ np.vstack([head.T, np.ones(3)]) - truth[:3].T) ** 2).sum(axis=(1, 2))
    kept = np.empty((len(steps), beam), np.int32)
    for at, moves in enumerate(steps):
        misses = (tips.reshape(-1, 4) @ moves[:, :, 3].T).reshape(beam, 3, count) - truth[at + 3, :, None]
        costs = (costs[:, None] + np.einsum("cxp,cxp->cp", misses, misses)).ravel()
        kept[at] = np.argpartition(costs, beam - 1)[:beam]
        costs, tips = costs[kept[at]], tips[kept[at] // count] @ moves[kept[at] % count]
    chain, chosen = int(costs.argmin()), []
    for candidates in kept[::-1]:
        chain, choice = divmod(int(candidates[chain]), count)
        chosen.append(choice)
    return chosen[::-1]


def rebuilt_piece(truth: np.ndarray, letters: np.ndarray, fragments: np.ndarray, beam: int) -> np.ndarray:
    """An unbroken piece, built from its `len(truth) - 3` letters and superposed on `truth`."""
    steps, head = poses(fragments[:, :, 1:])[letters], fragments[letters[0], 0, :3]
    chosen = _closest_chain(truth, head, steps, beam if steps.shape[1] > 1 else 1)
    tips = accumulate(steps[np.arange(len(steps)), chosen], np.matmul)
    atoms = np.vstack([head, *(tip[:3, 3] for tip in tips)])
    return superposition(atoms, truth)(atoms)
