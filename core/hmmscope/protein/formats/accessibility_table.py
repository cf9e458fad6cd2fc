"""A table with a row for each residue and a column of accessibility, split by commas, semicolons, tabs or spaces."""

import csv
import re
from collections.abc import Iterator
from itertools import groupby, islice, pairwise
from typing import NamedTuple

import numpy as np

from hmmscope.data.records import UNKNOWN, Record
from hmmscope.data.source import Source
from hmmscope.errors import InputError
from hmmscope.protein.context.accessibility import LARGEST_RSA
from hmmscope.protein.surface import relative_accessibility

TITLE = "accessibility table"

_HEADINGS = {
    "id": ("id", "protein", "name", "pdb"),
    "chain": ("chain",),
    "position": ("position", "pos", "number", "resnum", "n"),
    "residue": ("residue", "aa", "aminoacid", "resname", "res", "seq", "symbol"),
    "rsa": ("rsa", "rsa%", "%rsa", "rsapercent", "rasa", "relativeaccessibility"),
    "area": ("acc", "asa", "sasa", "area"),
    "label": ("label", "ss", "dssp", "structure"),
}
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-")
_TITLE_LINES = 30


class _Header(NamedTuple):
    line: int
    delimiter: str
    columns: dict[str, int]
    width: int
    in_percent: bool


class _Row(NamedTuple):
    id: str
    position: str
    residue: str
    value: float
    label: str


def _cells(line: str, delimiter: str) -> list[str]:
    line = line.lstrip("\ufeff").strip("\n" if delimiter != " " else None)
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _header(source: Source) -> _Header | None:
    for number, line in enumerate(source.head.split("\n", _TITLE_LINES)[:_TITLE_LINES], 1):
        if line.lstrip().startswith(">"):
            break
        for delimiter in "\t,; " if len(line) < 2_000 else "":
            names = [re.sub(r"[^a-z%]", "", cell.lower()) for cell in _cells(line.lstrip("# "), delimiter)]
            columns = {
                role: found[0]
                for role, spellings in _HEADINGS.items()
                if (found := [names.index(name) for name in spellings if name in names])
            }
            # A DSSP file has such headings too, over columns that are not split by any one mark.
            if "residue" in columns and columns.keys() & {"rsa", "area"} and "bp" not in names:
                in_percent = "rsa" in columns and re.search("%|percent", names[columns["rsa"]]) is not None
                return _Header(number, delimiter, columns, len(names), in_percent)
    return None


def recognises(source: Source) -> bool:
    return _header(source) is not None


def _value(cell: str, header: _Header, where: str) -> float:
    if cell.lower() in _MISSING:
        return np.nan
    try:
        value = float(cell.removesuffix("%").replace(",", "."))
    except ValueError:
        value = -1.0
    if not 0 <= value < np.inf:
        raise InputError(
            f"{where}: {cell[:20]!r} is not an accessibility. Give a number, or leave it empty if unknown."
        )
    value /= 100 if header.in_percent or cell.endswith("%") else 1
    if "rsa" in header.columns and value > LARGEST_RSA:
        raise InputError(f"{where}: an RSA of {cell} is no fraction. Head percentages rsa%, and areas acc.")
    return value


def _rows(source: Source, header: _Header) -> Iterator[_Row]:
    from Bio.Data.PDBData import protein_letters_3to1_extended

    names = protein_letters_3to1_extended | {"UNK": "X", "SEC": "U", "PYL": "O", "ASX": "B", "GLX": "Z"}
    name = source.name.split(".")[0].replace(" ", "_")
    for number, line in islice(enumerate(source.lines(), 1), header.line, None):
        where = f"{source.name}, line {number}"
        try:
            cells = _cells(line, header.delimiter)
        except csv.Error as error:
            raise InputError(f"{where}: {error}.") from None
        if not any(cells) or cells[0].startswith("#"):
            continue
        if any(cells[header.width :]) or (header.delimiter == " " and len(cells) < header.width):
            raise InputError(f"{where} has {len(cells)} cells, but the header has {header.width}.")
        row = {role: cells[column] if column < len(cells) else "" for role, column in header.columns.items()}
        if row["residue"].lower() in _HEADINGS["residue"]:  # Joined files repeat their header.
            continue
        residue = names.get(row["residue"].upper(), row["residue"].upper())
        if len(residue) != 1 or not residue.isalpha():
            raise InputError(f"{where}: {residue[:20]!r} is not an amino acid. Write one letter or three.")
        if len(label := row.get("label") or UNKNOWN) != 1:
            raise InputError(f"{where}: the label {label[:20]!r} must be one letter.")
        name = "_".join(row.get("id", "").lstrip(">").split()) or name
        value = _value(row["rsa" if "rsa" in row else "area"], header, where)
        position = row.get("position", "").removesuffix(".0")
        yield _Row("_".join(filter(None, [name, row.get("chain")])), position, residue, value, label)


def _breaks(name: str, positions: tuple[str, ...]) -> tuple[int, ...]:
    """A jump in the numbers is a break. An insertion code, as in 52A, is not."""
    found = [re.fullmatch(r"(-?\d{1,9})[A-Za-z]?", position) for position in positions]
    if not all(found):
        raise InputError(f"{name}: the position {positions[found.index(None)][:20]!r} is not a residue number.")
    numbers = [int(each[1]) for each in found if each]
    if len(set(positions)) < len(positions) or numbers != sorted(numbers):
        raise InputError(f"{name} repeats or goes back in its positions. Sort by id and position, one row a residue.")
    return tuple(at for at, (before, own) in enumerate(pairwise(numbers), 1) if own > before + 1)


def read(source: Source) -> Iterator[Record]:
    header = _header(source)
    if header is None:
        raise InputError(f"{source.name} is not an accessibility table, which has the headings residue and rsa or acc.")
    for name, rows in groupby(_rows(source, header), key=lambda row: row.id):
        _, positions, residues, values, labels = zip(*rows, strict=True)
        sequence, is_numbered = "".join(residues), "position" in header.columns
        yield Record(
            name,
            sequence,
            "".join(labels) if set(labels) != {UNKNOWN} else None,
            breaks=_breaks(f"{name} ({source.name})", positions) if is_numbered else (),
            numbering=positions if is_numbered else None,
            tracks={
                "rsa": np.array(values)
                if "rsa" in header.columns
                else relative_accessibility(sequence, np.array(values))
            },
        )
