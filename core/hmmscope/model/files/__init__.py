"""Models in files: our own JSON, tables, graphs and other tools' objects."""
