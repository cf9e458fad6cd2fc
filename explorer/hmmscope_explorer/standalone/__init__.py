"""The figures outside the server: in a notebook, or in one HTML file."""
