"""A line about each of many sequences."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hmmscope.data.records import Record, in_groups
from hmmscope.errors import InputError
from hmmscope.inference.decoders import Decoding
from hmmscope.inference.decoding import decode_stream
from hmmscope.inference.results.summary import figures
from hmmscope.inference.tracks import accuracy, decode_pinned, truths
from hmmscope.model.hmm import HMM

_SYMBOLS_A_STEP = 100_000


def overview(
    model: HMM, records: Sequence[Record], pins: Mapping[int, str] | None = None
) -> Iterator[tuple[dict[str, Any], Decoding | None]]:
    """Each record's row of the `summary` format with the share that is `right`, and its decoding.

    One that cannot be decoded has only its `id` and its `problem`. `pins` holds those of some records, by index.
    """
    problems: dict[int, str] = {}
    pinned = {id(records[index]): text for index, text in (pins or {}).items()}

    def skipped(record: Record, error: InputError) -> None:
        problems[id(record)] = str(error)

    for group in in_groups(records, _SYMBOLS_A_STEP, overhead=100):
        decodings = list(decode_stream(model, group, with_posteriors=True, skipped=skipped, note_forbidden=False))
        results = zip(decodings, truths(model, [each for each in group if id(each) not in problems]), strict=True)
        for record in group:
            if id(record) in problems:
                yield {"id": record.id, "problem": problems[id(record)]}, None
            else:
                decoding, truth = next(results)
                if own := pinned.get(id(record), ""):
                    decoding = decode_pinned(model, record, own)
                yield figures(decoding) | {"right": accuracy(decoding.classes, truth), "pins": own}, decoding
