"""One seeded script for each bundled model. Run one with `make model-NAME`."""
