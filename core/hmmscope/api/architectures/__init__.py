"""One module for each way to build and train a model. Each sets `ARCHITECTURE` to a subclass of `Architecture`."""
