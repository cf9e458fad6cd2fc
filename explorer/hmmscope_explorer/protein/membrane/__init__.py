"""The topology of membrane proteins."""
