"""Homolog mode, for membrane models and those that declare `refit`."""

from dataclasses import replace

from hmmscope.api.encoding import encode
from hmmscope.inference.family import Family
from hmmscope.inference.refit import refitted
from hmmscope.model.hmm import HMM
from hmmscope.protein.homologs import closest_homologs
from hmmscope.protein.topology import is_topology_model


def homolog_mode(model: HMM, family: Family) -> tuple[HMM, Family]:
    """The model and the family whose consensus is the prediction.

    A membrane model takes the closest 50 rows, and aligns them if need be. A model that declares `refit` is refitted
    to the rows. Anything else comes back as it was.
    """
    if is_topology_model(model):
        if family.places is None:
            pairs = zip(family.records, encode(model, list(family.records)).texts, strict=True)
            family = Family(tuple(replace(record, sequence=clean) for record, clean in pairs))
        family = closest_homologs(family)
    if model.refit is not None:
        model = refitted(model, encode(model, list(family.distinct().records)))
    return model, family
