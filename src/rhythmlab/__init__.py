"""Speech rhythm and stop consonants across languages.

The public names are those in ``__init__.pyi``, here and in each package that it lists. They are
imported on first use, so that a command or a worker process loads only what it needs.
"""

import lazy_loader

__version__ = "0.3.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
