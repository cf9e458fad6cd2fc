"""Decoding with homologs."""
