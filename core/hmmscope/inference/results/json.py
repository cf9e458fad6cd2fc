"""A JSON list with an object for each sequence."""

import json
from collections.abc import Iterable, Iterator

from hmmscope.inference.decoders import Decoding

SUFFIX, HOLDS = ".json", "everything, for programs"
NEEDS_POSTERIORS = True


def write(decodings: Iterable[Decoding]) -> Iterator[str]:
    opening = "["
    for each in decodings:
        assert each.class_posteriors is not None
        numbers = each.numbers
        fields = {
            "id": each.id,
            "description": each.description,
            "model": each.model.name,
            "sequence": each.text,
            "labels": each.labels,
            "decoder": each.decoder,
            "log_likelihood": each.log_likelihood,
            "positions": numbers,
            "states": None if each.states is None else [each.model.states[state] for state in each.states.tolist()],
            "forbidden": [numbers[position] for position in each.forbidden],
            "posteriors": dict(zip(each.model.classes, each.class_posteriors.T.round(6).tolist(), strict=True)),
        }
        if each.model.state_info:
            fields["state_info"] = [info.model_dump(exclude_defaults=True) for info in each.model.state_info]
        yield f"{opening}\n{json.dumps(fields)}"
        opening = ","
    yield "[]\n" if opening == "[" else "\n]\n"
