"""Figures for papers: matplotlib figures of a set width, each with its key and caption."""
