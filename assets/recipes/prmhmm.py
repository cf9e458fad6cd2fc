"""MHMM over 60 symbols, with accessibility predicted by a second HMM that the model file holds."""

from recipes.context_models import ship_design

ship_design(
    "PRMHMM",
    {},
    title="Secondary structure, memory and predicted accessibility",
    summary="Emissions with memory, over residues that a second HMM predicts to be buried, intermediate or exposed. "
    "It needs only the sequence.",
)
