"""Secondary structure."""
