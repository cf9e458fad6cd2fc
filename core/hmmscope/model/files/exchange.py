"""Models to and from other tools."""

from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import Any, Literal

import numpy as np
from pydantic import create_model

from hmmscope.data.alphabet import Alphabet
from hmmscope.errors import InputError, check_choice, check_range
from hmmscope.model.files import graphs, model_file
from hmmscope.model.hmm import HMM
from hmmscope.registry import EMISSIONS

MODEL_FORMATS = ("json", "graphml", "dot")


def format_model(model: HMM, format: str = "json", threshold: float = 0.0) -> str:
    """A model as the text of a `json`, `graphml` or `dot` file. The graphs hold the transitions above `threshold`."""
    check_range("The threshold", threshold, 0, 1)
    check_choice("format", format, MODEL_FORMATS)
    if format == "json":
        return model_file.model_text(model)
    return (graphs.to_dot if format == "dot" else graphs.to_graphml)(model, threshold)


def model_schema() -> dict[str, Any]:
    """The JSON Schema of the model file."""

    def tagged(name: str) -> Any:
        tag: Any = (Literal[name], name if name == "categorical" else ...)
        return create_model(name.capitalize(), __base__=EMISSIONS[name].layout, family=tag)

    emissions = reduce(or_, map(tagged, EMISSIONS.names()))
    layout = create_model("hmmscope model", __base__=model_file.ModelFile, emissions=(emissions, ...))
    schema = layout.model_json_schema()
    schema["properties"]["$schema"] = {"type": "string"}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema


def from_hmmlearn(peer: Any, alphabet: Alphabet | Iterable[str] | None = None, **details: Any) -> HMM:
    """A fitted `CategoricalHMM` or `GaussianHMM`, of any covariance type.

    `alphabet` names hmmlearn's symbols 0, 1, 2 and so on; by default those digits do. `details` are as for
    `HMM.categorical`.
    """
    kinds = {kind.__name__ for kind in type(peer).__mro__}
    if not kinds & {"CategoricalHMM", "GaussianHMM"}:
        raise InputError(f"Only hmmlearn's CategoricalHMM and GaussianHMM can be converted, not {type(peer).__name__}.")
    try:
        chain = peer.startprob_, peer.transmat_
        table = np.asarray(peer.means_ if "GaussianHMM" in kinds else peer.emissionprob_)
        if "GaussianHMM" in kinds:
            peer.n_features = table.shape[1]  # hmmlearn needs it to expand covariances, but sets it only on use.
            covariances = np.asarray(peer.covars_)
            # A fitted spherical model gives each state's matrix once for every feature.
            return HMM.gaussian(*chain, table, covariances[:: len(covariances) // len(table)], **details)
    except AttributeError:
        raise InputError("This hmmlearn model has no parameters yet. Fit it, or set them, first.") from None
    if alphabet is None:
        alphabet = [str(symbol) for symbol in range(table.shape[1])]
    return HMM.categorical(*chain, table, alphabet, **details)


def to_hmmlearn(model: HMM) -> Any:
    """The same model for hmmlearn, whose symbols are indices into `model.alphabet.symbols`. Names are lost."""
    try:
        from hmmlearn import hmm
    except ImportError:
        raise InputError("This needs hmmlearn: pip install hmmlearn") from None
    emissions: Any = model.emissions
    if emissions.family not in ("categorical", "gaussian"):
        raise InputError(f"Only categorical and gaussian emissions can be converted, not {emissions.family} ones.")
    if not model.ends.all():
        raise InputError("hmmlearn has no required end states, which this model needs.")
    if emissions.family == "gaussian":
        peer = hmm.GaussianHMM(len(model.states), covariance_type="full", init_params="")
        peer.n_features = emissions.size
        peer.means_, peer.covars_ = emissions.means.copy(), emissions.covariances.copy()
    else:
        peer = hmm.CategoricalHMM(len(model.states), n_features=len(emissions.alphabet), init_params="")
        peer.emissionprob_ = emissions.probabilities.copy()
    peer.startprob_, peer.transmat_ = model.start.copy(), model.transitions.copy()
    return peer
