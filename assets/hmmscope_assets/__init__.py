"""Bundled models, examples and lessons."""
