"""The correspondence plot of states and loop types."""
