"""Vitrail: a 3D game framework on esper, pyglet and numpy.

The public names are listed in __init__.pyi. Each is imported when first used, so that the pytest
plugin and the command line cost nothing to load.
"""

import lazy_loader

from vitrail.framework.ecs.memory import collector_paused as _collector_paused
from vitrail.framework.reflection.discovery import deferred_imports as _deferred_imports

_deferred_imports.append(f"{__name__}.registrations")
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
# Importing makes nothing but lasting objects, and looking among them for garbage took a tenth of the start.
__getattr__ = _collector_paused()(_load)
