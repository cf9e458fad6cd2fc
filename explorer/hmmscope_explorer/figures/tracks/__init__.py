"""A sequence's labels and posteriors, as tracks on one axis."""
