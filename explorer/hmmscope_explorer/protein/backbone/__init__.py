"""Structural alphabets."""
