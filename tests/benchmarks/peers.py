"""Each library's way of doing the five tasks, in float64.

A contestant takes a model and sequences, and gives for each task a function to time and one that turns its result into
numbers to compare. Only hmmscope starts from text: the peers get their input ready encoded.
"""

import logging
from functools import cache

import numpy as np

import hmmscope as hs
from hmmscope.data.alphabet import AMINO_ACIDS

TASKS = ("posteriors", "Viterbi", "log-likelihood", "EM step", "sampling")


def _codes(texts):
    return [
        np.searchsorted(np.frombuffer(AMINO_ACIDS.encode(), np.uint8), np.frombuffer(text.encode(), np.uint8))
        for text in texts
    ]


def _parts(model):
    return model.start.copy(), model.transitions.copy(), model.emissions.probabilities.copy()


def _path_score(model, texts, paths):
    """Paths are compared by probability, since two may tie."""
    start, steps, emits = _parts(model)
    pairs = zip(map(np.asarray, paths), _codes(texts), strict=True)
    return sum(
        np.log([start[path[0]], *steps[path[:-1], path[1:]], *emits[path, codes]]).sum() for path, codes in pairs
    )


def mean_length(texts):
    return sum(map(len, texts)) // len(texts)


def hmmscope(model, texts):
    length = mean_length(texts)
    return {
        "posteriors": (lambda: hs.posteriors(model, texts), np.vstack),
        "Viterbi": (
            lambda: hs.viterbi(model, texts),
            lambda found: _path_score(model, texts, [each.states for each in found]),
        ),
        "log-likelihood": (lambda: hs.log_likelihood(model, texts), np.sum),
        "EM step": (
            lambda: hs.fit(model, texts, max_iter=1, tol=0, pseudocount=0),
            lambda fit: fit.model.emissions.probabilities,
        ),
        "sampling": (lambda: hs.sample(model, len(texts), length), None),
    }


def hmmlearn(model, texts):
    from hmmlearn.hmm import CategoricalHMM

    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    symbols, lengths = np.concatenate(_codes(texts))[:, None], list(map(len, texts))

    def build():
        peer = CategoricalHMM(len(model.states), n_features=20, init_params="", n_iter=1, implementation="scaling")
        peer.startprob_, peer.transmat_, peer.emissionprob_ = _parts(model)
        return peer

    peer = build()
    return {
        "posteriors": (lambda: peer.predict_proba(symbols, lengths), np.asarray),
        "Viterbi": (lambda: peer.decode(symbols, lengths), lambda found: found[0]),
        "log-likelihood": (lambda: peer.score(symbols, lengths), float),
        "EM step": (lambda: build().fit(symbols, lengths), lambda fitted: fitted.emissionprob_),
        "sampling": (lambda: [peer.sample(length) for length in lengths], None),
    }


@cache
def _jitted():
    import jax

    jax.config.update("jax_enable_x64", True)
    import jax.numpy as jnp
    from dynamax.hidden_markov_model import hmm_filter, hmm_posterior_mode, hmm_smoother

    def over_sequences(function):
        return lambda start, steps, emits, codes: jax.vmap(lambda each: function(start, steps, jnp.log(emits).T[each]))(
            codes
        )

    def em_step(start, steps, emits, codes):
        found = over_sequences(hmm_smoother)(start, steps, emits, codes)
        emitted = jnp.einsum("nts,ntk->sk", found.smoothed_probs, jax.nn.one_hot(codes, 20, dtype=jnp.float64))
        counts = found.initial_probs.sum(0), found.trans_probs.sum(0), emitted
        return [each / each.sum(-1, keepdims=True) for each in counts]

    def sample(start, steps, emits, codes):
        # The scan of dynamax's own `sample`, without the distribution objects that it builds around each draw.
        def one(key):
            def step(weights, key):
                first, second = jax.random.split(key)
                state = jax.random.categorical(first, weights)
                return jnp.log(steps)[state], (state, jax.random.categorical(second, jnp.log(emits)[state]))

            return jax.lax.scan(step, jnp.log(start), jax.random.split(key, codes.shape[1]))[1]

        return jax.vmap(one)(jax.random.split(jax.random.key(0), len(codes)))

    functions = [
        over_sequences(lambda *parts: hmm_smoother(*parts).smoothed_probs),
        over_sequences(hmm_posterior_mode),
        over_sequences(lambda *parts: hmm_filter(*parts).marginal_loglik),
        em_step,
        sample,
    ]
    return jax, dict(zip(TASKS, map(jax.jit, functions), strict=True))


def dynamax(model, texts):
    jax, functions = _jitted()
    arguments = [jax.numpy.asarray(each) for each in (*_parts(model), np.array(_codes(texts)))]
    answers = [
        np.vstack,
        lambda paths: _path_score(model, texts, paths),
        np.sum,
        lambda tables: np.asarray(tables[2]),
        None,
    ]
    return {
        task: (lambda task=task: jax.block_until_ready(functions[task](*arguments)), answer)
        for task, answer in zip(TASKS, answers, strict=True)
    }


def pomegranate(model, texts):
    import torch
    from pomegranate.distributions import Categorical
    from pomegranate.hmm import DenseHMM

    torch.set_default_dtype(torch.float64)
    symbols = torch.tensor(np.array(_codes(texts)))[:, :, None]

    def build():
        start, steps, emits = map(torch.tensor, _parts(model))
        ends = torch.ones_like(start) / len(start)  # Equal, so that they change nothing but a known constant.
        emissions = [Categorical(row[None], check_data=False) for row in emits]
        return DenseHMM(
            emissions, edges=steps, starts=start, ends=ends, max_iter=1, sample_length=len(texts[0]), check_data=False
        )

    def em_step():
        peer = build()
        peer.summarize(symbols)
        peer.from_summaries()
        return peer

    peer = build()
    return {
        "posteriors": (lambda: peer.predict_proba(symbols), lambda found: np.vstack(found.numpy())),
        "Viterbi": (lambda: peer.viterbi(symbols), lambda paths: _path_score(model, texts, paths.numpy())),
        "log-likelihood": (
            lambda: peer.log_probability(symbols),
            lambda found: float((found + np.log(len(model.states))).sum()),
        ),
        "EM step": (em_step, lambda fitted: np.vstack([each.probs.numpy() for each in fitted.distributions])),
    }
