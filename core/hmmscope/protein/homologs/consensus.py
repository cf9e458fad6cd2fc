"""Reading families of homologs, finding them, and decoding a query with their help."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np

from hmmscope.data.files import FilePath, in_memory, opened, parse, stream
from hmmscope.data.inputs import as_records
from hmmscope.data.records import Record
from hmmscope.data.source import Source
from hmmscope.errors import InputError, note
from hmmscope.inference.decoders import Decoding
from hmmscope.inference.decoding import checked_decoder
from hmmscope.inference.encoding import encode
from hmmscope.model.hmm import HMM
from hmmscope.protein.formats import _rows as alignments
from hmmscope.protein.formats import a3m, clustal, stockholm
from hmmscope.protein.homologs import alignment as families
from hmmscope.protein.homologs.alignment import Consensus, Family
from hmmscope.protein.homologs.closest import homolog_mode
from hmmscope.protein.homologs.database import Database
from hmmscope.protein.homologs.lists import listed_homologs
from hmmscope.protein.labels import is_topology_model

FamilyFinder = Callable[[Record], Family | None]

LARGEST_FAMILY = 500_000_000  # Bytes.
_CONTINUED = 10  # Unknown residues that put a fragment's end out of reach of the chain's.


def _rows(source: Source) -> Sequence[alignments.Row]:
    if format := next((each for each in (stockholm, clustal, a3m) if each.recognises(source)), None):
        found = format.alignments(source)
        if len(found) > 1:
            raise InputError(f"{source.name} holds {len(found):,} alignments. Give each family a file of its own.")
        return found[0] if found else []
    text = source.text()
    rows = alignments.fasta_rows(text)
    try:
        records = (
            parse(text, source.name, cast(HMM, source.model)) if not rows or alignments.may_be_labelled(rows) else []
        )
    except InputError:
        if not rows:
            raise
        records = []
    if rows and not (records and all(record.labels for record in records)):
        return rows
    return [alignments.Row(f"{each.id} {each.description}", each.sequence, breaks=each.breaks) for each in records]


def _family(source: Source, query: str | None) -> Family:
    rows, keep_case = _rows(source), alignments.keeps_case(source)
    if not rows:
        raise InputError(f"{source.name} holds no sequences.")
    if not keep_case:
        rows = list(map(alignments.with_colons_as_breaks, rows))
    if query is not None:
        rows = sorted(rows, key=lambda row: row.header.split()[:1] != [query])
        if rows[0].header.split()[:1] != [query]:
            raise InputError(f"{source.name} has no row called {query}.")
    if family := alignments.aligned_family(rows, source.name, keep_case):
        return family
    return Family(tuple(alignments.as_record(number, row, keep_case) for number, row in enumerate(rows, 1)))


def read_family(path: FilePath, model: HMM | None = None, query: str | None = None) -> Family:
    """A3M, aligned FASTA, Stockholm, Clustal, or FASTA that is not aligned. `query` names the query's row."""
    with opened(path, model, LARGEST_FAMILY) as source:
        return _family(source, query)


def parse_family(content: bytes | str, name: str = "the family", model: HMM | None = None) -> Family:
    """`read_family`, for contents that are already in memory.

    >>> parse_family(">query\\nMKVL\\n>homolog\\nM-VggI\\n").places.tolist()
    [[0, 1, 2, 3], [0, -1, 1, 4]]
    """
    return _family(in_memory(content, name, model), None)


def family_finder(path: FilePath, model: HMM | None = None) -> FamilyFinder:
    """A function that gives a record's family, or None.

    `path` is a folder with a file named after each record's id, with any suffix; or JSON lines of unaligned homologs.
    """
    if not Path(path).is_dir():
        with opened(path) as source:
            listed = listed_homologs(source.lines(), source.name)
        return lambda record: Family((record, *listed[record.id])) if record.id in listed else None
    files = sorted((each for each in Path(path).iterdir() if each.is_file()), key=_preference, reverse=True)
    named = {Path(file.name.removesuffix(".gz")).stem: file for file in files} | {file.name: file for file in files}
    return lambda record: read_family(named[record.id], model) if record.id in named else None


def _preference(file: Path) -> tuple[int, str]:
    """An alignment comes before the query's own FASTA, or anything else that lies beside it."""
    suffix = Path(file.name.lower().removesuffix(".gz")).suffix
    order = [".a3m", ".a2m", ".sto", ".stk", ".aln", ".clustal", ".afa", ".fasta", ".fa"]
    return order.index(suffix) if suffix in order else len(order), file.name


def _knows_chain_ends(model: HMM) -> bool:
    """A model with end states would take a fragment's end for the chain's. A membrane model's only forbid a helix."""
    return model.reads_amino_acids and not model.ends.all() and not is_topology_model(model)


def consensus(model: HMM, family: Family, decoder: str | None = None) -> Consensus:
    """Decode each distinct row of an alignment alone, and merge the class posteriors with Henikoff weights.

    At each of the query's positions the weights are shared among the rows that have no gap there. A family has no
    single best path, so `"viterbi"` gives way to `"posterior-viterbi"`. See `homolog_mode` for membrane models, whose
    rows need not be aligned.
    """
    if not isinstance(family, Family):
        raise InputError(f"The family must be a Family, not {type(family).__name__}. Get one with read_family.")
    model, family = homolog_mode(model, family)
    if family.places is None:
        raise InputError(
            f"The rows of the family of {family.query.id} differ in length, so they are not aligned. "
            "Align them, or give them as a database to search."
        )
    if decoder == "viterbi":
        note("A family has no single best path, so posterior-viterbi is used.")
    decoder = checked_decoder(model, decoder)
    family = family.distinct()
    batch = encode(model, list(family.records))
    if batch.places is not None or [len(each.sequence) for each in family.records] != np.diff(batch.bounds).tolist():
        raise InputError(f"Each letter in the family of {family.query.id} must be one of the model's symbols.")
    rows = family
    if _knows_chain_ends(model):
        rows = family.continued("X", _CONTINUED)
        batch = encode(model, list(rows.records))
    merged = families.consensus(model, rows, batch, "posterior-viterbi" if decoder == "viterbi" else decoder)
    return merged._replace(family=family)


def decode_family(model: HMM, family: Family, decoder: str | None = None) -> Decoding:
    """Label a family's query by its `consensus`.

    >>> import hmmscope as hs
    >>> decode_family(hs.load("oss36"), parse_family(">query\\nMKVLAAGIE\\n>homolog\\nMRIL-AGvVD\\n")).id
    'query'
    """
    return consensus(model, family, decoder).decoding


def homolog_decoder(
    families: Mapping[str, Family] | FamilyFinder | FilePath, model: HMM
) -> Callable[[HMM, Record, str | None], Decoding | None]:
    """For `evaluate`: a function that decodes a record with its homologs, or gives None if it has none."""
    if isinstance(families, str | os.PathLike):
        families = family_finder(families, model)

    def decode(model: HMM, record: Record, decoder: str | None) -> Decoding | None:
        found = families(record) if callable(families) else families.get(record.id)
        return None if found is None else decode_family(model, found.with_query(record), decoder)

    return decode


def read_database(path: FilePath, model: HMM | None = None) -> Database:
    """Protein sequences to search for homologs. This needs the `search` extra."""
    if model and not model.reads_amino_acids:
        raise InputError(f"Only proteins can be searched for homologs, and {model.name} does not read amino acids.")
    database = Database(stream(path), Path(path).name)
    if database.skipped:
        message = (
            f"{database.skipped:,} records in {Path(path).name} are empty, too long or not proteins, and are left out."
        )
        note(message)
    return database


def find_family(
    query: Record | str, database: Database | Iterable[Record], *, rounds: int = 3, evalue: float = 1e-3
) -> Family:
    """The query aligned with its homologs in a database, as found by jackhmmer."""
    (record,) = as_records([query])
    rows = (database if isinstance(database, Database) else Database(database)).search(record, rounds, evalue)
    family = alignments.aligned_family([alignments.Row(name, text) for name, text in rows], record.id)
    assert family is not None
    return family.with_query(replace(record, sequence=family.query.sequence))
