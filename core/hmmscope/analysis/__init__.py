"""What a model has learned, and how well it does."""
