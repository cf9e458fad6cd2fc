"""Writing FASTA and three-line records."""

from collections.abc import Iterable, Iterator

from hmmscope.data.records import Record
from hmmscope.errors import check_choice


def header(name: str, description: str = "") -> str:
    """A header line. Whatever the name holds, it stays one line."""
    return ">" + " ".join(f"{name} {description}".split()) + "\n"


def write(records: Iterable[Record], with_labels: bool = True) -> Iterator[str]:
    """Three-line records, or FASTA where there are no labels or they are not wanted."""
    for record in records:
        labels = f"{record.labels}\n" if with_labels and record.labels is not None else ""
        yield f"{header(record.id, record.description)}{record.text}\n{labels}"


def format_records(records: Iterable[Record], format: str = "three-line") -> Iterator[str]:
    """The text of a sequence file, as `three-line` or `fasta`."""
    check_choice("format", format, ("three-line", "fasta"))
    return write(records, with_labels=format == "three-line")
