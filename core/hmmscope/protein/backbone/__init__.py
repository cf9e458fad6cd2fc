"""Structural alphabets: a backbone as a string of shapes."""
