"""The trellis, and the arithmetic of its cells."""
