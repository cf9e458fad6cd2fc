"""Three states whose emissions depend on the previous state and on the residue two back."""

from recipes.context_models import ship_design

ship_design(
    "MHMM",
    {"viterbi": 2.0, "posterior": 2.0},
    title="Secondary structure, emissions with memory",
    summary="Helix, strand and coil, where a residue also depends on the previous state and on the residue two back.",
)
