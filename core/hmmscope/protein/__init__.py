"""All that knows biology."""
