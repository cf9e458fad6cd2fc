"""How much of each residue water can touch."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

# DSSP's radii in angstrom, so that areas from coordinates can stand in for the DSSP areas that models train on.
_RADII = {"N": 1.65, "CA": 1.87, "C": 1.76, "O": 1.4, "SIDE": 1.8}
_BACKBONE_AND_BETA = 5  # Atoms a residue. With no more than this, side chains are missing and areas would mislead.


def relative_accessibility(sequence: str, areas: np.ndarray) -> np.ndarray:
    """Areas over each amino acid's theoretical maximum (Tien et al. 2013); NaN where the amino acid is unknown."""
    from Bio.Data.PDBData import protein_letters_3to1, residue_sasa_scales

    maxima = {protein_letters_3to1[name]: area for name, area in residue_sasa_scales["Wilke"].items()}
    return np.asarray(areas, np.float64) / [maxima.get(letter, np.nan) for letter in sequence]


class Surface:
    """The heavy atoms of a whole structure, given for each residue as (name, position) pairs."""

    def __init__(self, residues: Sequence[Sequence[tuple[str, list[float]]]]) -> None:
        self.sizes = [len(atoms) for atoms in residues]
        self.kinds = np.array([name if name in _RADII else "SIDE" for atoms in residues for name, _ in atoms], "S4")
        self.positions = np.array([position for atoms in residues for _, position in atoms], np.float32)

    def has_side_chains(self, residues: slice) -> bool:
        return bool(np.mean(self.sizes[residues]) > _BACKBONE_AND_BETA and np.isfinite(self.positions).all())

    @cached_property
    def areas(self) -> np.ndarray:
        """Each residue's accessible area in square angstrom, by the method of Shrake and Rupley."""
        from Bio.PDB import Atom, Residue, ShrakeRupley

        atoms = Residue.Residue((" ", 1, " "), "UNK", "")  # The library needs only a holder of atoms.
        for number, (kind, position) in enumerate(zip(self.kinds, self.positions, strict=True)):
            atom = Atom.Atom(str(number), position, 0.0, 1.0, " ", "C", number, "C")
            atom.element = kind.decode()  # The radius is looked up by this.
            atoms.add(atom)
        ShrakeRupley(radii_dict=_RADII).compute(atoms, level="A")
        return np.add.reduceat([atom.sasa for atom in atoms], np.cumsum([0, *self.sizes[:-1]]))


class ChainTracks(Mapping[str, np.ndarray]):
    """A chain's `given` tracks and, if it has side chains, its `"acc"` and `"rsa"`, worked out when first read."""

    def __init__(self, sequence: str, given: dict[str, np.ndarray], surface: Surface, residues: slice) -> None:
        self._sequence, self._given, self._surface, self._residues = sequence, given, surface, residues
        self._names = (*given, "acc", "rsa") if surface.has_side_chains(residues) else tuple(given)

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._names:
            raise KeyError(name)
        if name in self._given:
            return self._given[name]
        areas = self._surface.areas[self._residues]
        return areas if name == "acc" else relative_accessibility(self._sequence, areas)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
