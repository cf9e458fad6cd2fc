"""Ways to build a model for some records and train it. Each is an `Architecture`, listed in the registry."""
