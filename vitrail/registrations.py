"""Imports all of Vitrail's own types and asset readers. A feature's package imports those that it has."""

import importlib
import pkgutil

from vitrail import components, systems
from vitrail.systems import effects
from vitrail.systems.navigation import nav_mesh  # noqa: F401  (too slow for its package to import)

for _package in (components, systems, effects):
    _find = pkgutil.walk_packages if _package is components else pkgutil.iter_modules
    for _module in _find(_package.__path__, f"{_package.__name__}."):
        importlib.import_module(_module.name)
