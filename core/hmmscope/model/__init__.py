"""The immutable model, its emission families and its card."""
