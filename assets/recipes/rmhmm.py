"""MHMM over 60 symbols: each residue with its observed accessibility class."""

from recipes.context_models import ship_design

ship_design(
    "RMHMM",
    {"viterbi": 4.8, "posterior": 6.0},
    title="Secondary structure, memory and observed accessibility",
    summary="Emissions with memory, over residues that are buried, intermediate or exposed. It reads that from a "
    "structure, so it is not a prediction from sequence: for a bare sequence use prmhmm.",
)
