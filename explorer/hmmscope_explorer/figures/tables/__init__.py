"""A model's emissions and transitions as heatmaps."""
