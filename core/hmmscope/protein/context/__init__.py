"""Residues in context: their accessibility, and emissions with memory."""
