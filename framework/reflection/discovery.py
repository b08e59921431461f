"""Finds Vitrail's own types and asset readers, which register themselves when they are imported."""

import functools
import importlib
import pkgutil


@functools.cache
def import_built_ins() -> None:
    """For when a file may name any of them. A feature's package imports whatever it must have registered."""
    shallow = pkgutil.iter_modules
    for name, find in (
        ("components", pkgutil.walk_packages),
        ("systems", shallow),
        ("systems.effects", shallow),
    ):
        package = importlib.import_module(f"vitrail.{name}")
        for module in find(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    importlib.import_module("vitrail.systems.navigation.nav_mesh")  # too slow to import at every start
