"""The algorithms laid open, and small models to edit and to work by hand."""
