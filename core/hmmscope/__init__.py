"""Hidden Markov models that show what they have learned. The public names are listed in `__init__.pyi`."""

import lazy_loader

# Loaded on first use, so that a command pays only for what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
