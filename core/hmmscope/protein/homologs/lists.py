"""Homologs that are listed for each record, and not aligned."""

import json
from collections.abc import Iterable

from hmmscope.data.records import Record
from hmmscope.errors import InputError


def listed_homologs(lines: Iterable[str], name: str) -> dict[str, list[Record]]:
    """JSON lines of `{"id": ..., "homologs": [{"id": ..., "sequence": ...}]}`."""
    found = {}
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                entry = json.loads(line)
                found[str(entry["id"])] = [
                    Record(str(each.get("id", "homolog")), each["sequence"].upper()) for each in entry["homologs"]
                ]
            except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
                raise InputError(
                    f"Families are a folder with a file for each record, or JSON lines with an id and its homologs. "
                    f"Line {number} of {name} is not such a line."
                ) from None
    return found
