"""Each residue with its accessibility class, which makes 60 symbols."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hmmscope.data.records import Record
from hmmscope.inference.batch import Batch
from hmmscope.model.hmm import HMM
from hmmscope.protein.context.accessibility import PROTEIN, classifier_of, observed_rsa


def encode(model: HMM, records: Sequence[Record]) -> Batch:
    classifier, batch = model.derived(classifier_of), Batch.of_letters(PROTEIN, records)
    predictor = classifier.predictor
    rsa = predictor.rsa(batch) if predictor else observed_rsa(records, batch, for_training=False)
    return replace(batch, values=np.column_stack([batch.values, classifier.marks(batch.values, rsa)]))


def tracks(model: HMM, drawn: np.ndarray) -> dict[str, np.ndarray]:
    """What a sample of (residue, mark) needs so that the model can read it again: an RSA in each drawn class."""
    classifier = model.derived(classifier_of)
    return {} if classifier.predictor else {"rsa": classifier.typical[drawn[:, 0], drawn[:, 1]]}


def needs_structure(model: HMM) -> bool:
    return model.derived(classifier_of).predictor is None
