"""What all figures for papers share: matplotlib sheets of a set width, keys, captions and files."""
