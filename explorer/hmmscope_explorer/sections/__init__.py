"""Cards that are added to a page for the models that they suit, one in each module."""
