"""One module for each emission family, named as the model file names it."""
