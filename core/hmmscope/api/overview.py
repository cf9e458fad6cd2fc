"""A line about each of many sequences."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from hmmscope.api.inference import decode_stream
from hmmscope.api.tracks import accuracy, truths
from hmmscope.errors import InputError
from hmmscope.inference.decoders import Decoding
from hmmscope.model.hmm import HMM
from hmmscope.records import Record

_RECORDS_A_STEP = 400


def overview(model: HMM, records: Sequence[Record]) -> Iterator[list[dict[str, Any]]]:
    """A row of figures for each record, a few hundred at a time. One that cannot be decoded has only its `problem`."""
    remaining = iter(records)
    while group := list(islice(remaining, _RECORDS_A_STEP)):
        problems: dict[int, str] = {}

        def skipped(record: Record, error: InputError, problems: dict[int, str] = problems) -> None:
            problems[id(record)] = str(error)

        decodings = list(decode_stream(model, group, with_posteriors=True, skipped=skipped))
        good = [record for record in group if id(record) not in problems]
        rows = iter(map(_overview_row, decodings, truths(model, good)))
        yield [{"id": each.id, "problem": problems[id(each)]} if id(each) in problems else next(rows) for each in group]


def _overview_row(decoding: Decoding, truth: np.ndarray | None) -> dict[str, Any]:
    length, confidence = len(decoding.classes), decoding.confidence
    assert confidence is not None and decoding.log_likelihood is not None
    return {
        "id": decoding.id,
        "length": length,
        "log_likelihood": decoding.log_likelihood / length,
        "content": np.bincount(decoding.classes, minlength=len(decoding.model.classes)) / length,
        "confidence": confidence.mean(),
        "accuracy": accuracy(decoding.classes, truth),
    }
