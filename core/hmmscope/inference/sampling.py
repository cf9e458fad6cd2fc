"""Drawing state paths: freely, towards a class content, or from a sequence's posterior."""

import numpy as np

from hmmscope.data.alphabet import Alphabet
from hmmscope.errors import LARGEST_LATTICE, InputError, check_range
from hmmscope.inference import engine
from hmmscope.inference.batch import Batch
from hmmscope.inference.chain import Chain
from hmmscope.inference.chunks import Chunk
from hmmscope.inference.exact import LogLattice, impossible, lattice_of
from hmmscope.kernels import sampling
from hmmscope.model.families.categorical import Categorical
from hmmscope.model.hmm import HMM
from hmmscope.model.probabilities import logarithm

_CONTENT_TOLERANCE = 0.005
_MOST_REDRAWS = 30
_FEWEST_TO_BALANCE = 100
_STRONGEST_LOG_WEIGHT = 30.0


def _guided(lattice: LogLattice, count: int, random: np.random.Generator) -> np.ndarray:
    uniforms = random.random((count, len(lattice.evidence)))
    nodes = sampling.guided_walk(logarithm(lattice.chain.steps), lattice.ahead, uniforms)
    return lattice.chain.owner.astype(np.int32)[nodes]


def _weighted(model: HMM, length: int, log_weights: np.ndarray) -> LogLattice:
    """The lattice of a sequence that weighs each class the same at every position."""
    chain = model.derived(Chain)
    check_range("States times length", chain.size * length, 1, LARGEST_LATTICE // 10)
    lattice = LogLattice(chain, np.tile(log_weights[chain.class_of], (length, 1)))
    if lattice.log_likelihood == -np.inf:
        raise InputError(
            f"The model has no path of length {length:,} that ends in an allowed state and fits the request."
        )
    return lattice


def sample_paths(model: HMM, count: int, length: int, random: np.random.Generator) -> np.ndarray:
    """(count, length) state paths that end where the model allows."""
    chain = model.derived(Chain)
    if chain.expanded or not model.ends.all():
        return _guided(_weighted(model, length, np.zeros(len(model.classes))), count, random)
    return sampling.walk(*chain.alias_tables, random.random((count, length)))


def _content_weights(model: HMM, length: int, target: np.ndarray) -> np.ndarray:
    """Log weights for the classes under which the expected content is `target`, where NaN leaves a class free."""
    from scipy.optimize import minimize

    base = np.where(target == 0, -np.inf, 0.0)
    _weighted(model, length, base)
    aimed = np.flatnonzero(target > 0)
    batch = Batch(np.zeros(length, np.int32), [0, length])

    def log_weights(point: np.ndarray) -> np.ndarray:
        weights = base.copy()
        weights[aimed] = point
        return weights

    def dual(point: np.ndarray) -> tuple[float, np.ndarray]:
        # Forward-backward on a run of one symbol, which each state emits with its class's weight.
        weights = log_weights(point)
        chance = np.exp(weights - weights.max())[model.class_of]
        stand_in = model.with_(emissions=Categorical(np.column_stack([chance, 1 - chance]), Alphabet("10")))
        shares, score = engine.posteriors(stand_in, batch, by_class=True)
        return score[0] / length + weights.max() - point @ target[aimed], (shares.mean(axis=0) - target)[aimed]

    if not len(aimed):
        return base
    bounds = [(-_STRONGEST_LOG_WEIGHT, _STRONGEST_LOG_WEIGHT)] * len(aimed)
    solved = minimize(dual, np.zeros(len(aimed)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-12)
    gap = dual(solved.x)[1]
    if np.abs(gap).max() > _CONTENT_TOLERANCE:
        nearest = ", ".join(f"{model.classes[c]}={target[c] + miss:.2f}" for c, miss in zip(aimed, gap, strict=True))
        raise InputError(f"The model cannot reach that content at length {length:,}. It came as near as {nearest}.")
    return log_weights(solved.x)


def sample_paths_with_content(
    model: HMM, count: int, length: int, target: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Paths whose pooled share of each class is `target`, where NaN leaves a class free.

    The weights make that right on average. A large set that misses by chance is drawn again as a whole, which keeps
    the natural spread between its sequences.
    """
    lattice = _weighted(model, length, _content_weights(model, length, target))
    best, best_miss = np.empty(0), np.inf
    for _ in range(_MOST_REDRAWS if count >= _FEWEST_TO_BALANCE else 1):
        paths = _guided(lattice, count, random)
        shares = model.membership @ np.bincount(paths.ravel(), minlength=len(model.states)) / paths.size
        miss = np.nanmax(np.abs(shares - target))
        if miss < best_miss:
            best, best_miss = paths, miss
        if best_miss <= _CONTENT_TOLERANCE:
            break
    return best


def sample_posterior_paths(model: HMM, batch: Batch, count: int, random: np.random.Generator) -> np.ndarray:
    """(count, positions) state paths, each drawn with its probability given the observations and the mask."""
    parts = []
    for index in range(len(batch.offsets) - 1):
        piece = Chunk(model, model.derived(Chain), batch, index, index + 1)
        lattice = lattice_of(piece)
        if lattice.log_likelihood == -np.inf:
            raise impossible(piece)
        parts.append(_guided(lattice, count, random))
    return np.hstack(parts)
