"""All of hmmscope that faces a person: figures, pages and commands. The public names are in `__init__.pyi`."""

import lazy_loader

# Loaded on first use, so that the command line does not pay for Panel.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
