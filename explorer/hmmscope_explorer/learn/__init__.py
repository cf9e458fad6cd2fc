"""The tools of the Learn page."""
