"""How well a model does: scores, cross-validation, comparison and choosing a size."""
