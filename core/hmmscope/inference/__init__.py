"""Likelihoods, posteriors, paths and samples, on encoded sequences."""
