"""A structural alphabet without memory, against which to measure what the transitions are worth."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hmmscope.data.records import Record
from hmmscope.inference.encoding import encode
from hmmscope.model.hmm import HMM
from hmmscope.protein.backbone.architecture import Backbone
from hmmscope.training import em
from hmmscope.training.em import Fit, Settings, Step
from hmmscope.training.starts import States


def _without_memory(model: HMM) -> HMM:
    return model.with_(transitions=np.tile(model.start, (len(model.start), 1)))


class BackboneMixture(Backbone):
    """A structural alphabet in which each fragment is independent of the last: a Gaussian mixture."""

    @classmethod
    def suits(cls, records: Sequence[Record], states: States) -> bool:
        return False

    def trained(self, model: HMM, records: Sequence[Record], settings: Settings) -> Fit:
        # With a chain break before every fragment, EM learns the mixture's weights as the start probabilities.
        batch = encode(model, records, settings.use_labels)
        apart = replace(batch, offsets=list(range(batch.offsets[-1] + 1)), first_piece=batch.bounds)
        report = settings.progress

        def progress(run: int, step: Step) -> None:
            if report:
                report(run, step._replace(model=_without_memory(step.model)))

        result = em.scouted_fit(model, apart, replace(settings, progress=progress))
        return replace(result, model=_without_memory(result.model))

    def parameter_count(self, model: HMM, records: Sequence[Record], use_labels: bool) -> int:
        return len(model.states) - 1 + model.emissions.parameter_count()
