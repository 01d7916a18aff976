"""A study as chapters: tables and sentences to show, running notebooks, and the report."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
