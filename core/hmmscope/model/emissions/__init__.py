"""One module for each emission family. `family` says what they all provide."""
