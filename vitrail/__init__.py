"""Vitrail: a 3D game framework on esper, pyglet and numpy.

The public names are listed in __init__.pyi. Each is imported when first used, so that the pytest
plugin and the command line cost nothing to load.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
