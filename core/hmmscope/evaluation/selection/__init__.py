"""Choosing how many states a model should have."""
