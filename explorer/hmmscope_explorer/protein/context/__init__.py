"""Emissions that depend on an earlier residue or state."""
