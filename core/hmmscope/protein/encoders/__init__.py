"""Ways in which a record becomes observations, other than by its letters.

A model file names one of these modules as its encoder. Each has `encode(model, records) -> Batch`.
"""
