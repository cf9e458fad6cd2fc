"""The topology of helical membrane proteins."""
