"""Whether physics can run here. rapier has no build for some computers, such as Intel Macs."""

import functools
import importlib.util

from vitrail.framework.errors import VitrailError


@functools.cache
def has_physics() -> bool:
    """It does not load rapier."""
    try:
        return importlib.util.find_spec("rapier3d") is not None
    except ImportError:
        return False


def require_physics(what: str) -> None:
    if not has_physics():
        raise VitrailError(
            f"{what} needs physics, and its library, rapier3d, is not installed. Run `pip install rapier3d`. "
            "There is none for Intel Macs, where only games without physics can run."
        )
