"""Predicting with the help of a protein's homologs."""
