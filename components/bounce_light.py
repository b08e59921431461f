"""Where light bounces, and how finely."""

from typing import Annotated, Any

from vitrail.framework import checks
from vitrail.framework.math.vec3 import Vec3, VectorLike
from vitrail.framework.reflection.fields import Range
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import Settings, settings


def _size(name: str, value: Any) -> Vec3:
    return Vec3(*(checks.number(name, side, 1e-6, 1e9) for side in checks.one_or_each(name, value, 3)))


@register_type(name="LightVolume", role="component")
@settings
class LightVolume(Settings):
    """A box about its entity in which `Environment.bounce_light` works, with a probe every `spacing` metres.

    It is optional: with none, all the still scenery is covered. With no `spacing` one is chosen to suit.
    """

    size: Annotated[VectorLike | float, _size]
    spacing: Annotated[float | None, Range(1e-4, 1e9)] = None
    _needs_transform = True
