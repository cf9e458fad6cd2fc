"""A folder for each page, with its own cards, charts and text."""
