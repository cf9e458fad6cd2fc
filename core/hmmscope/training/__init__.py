"""Estimating models from encoded sequences."""
