"""Resources that every App's world starts with."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from vitrail.framework import checks
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.vec3 import VectorLike, vector
from vitrail.framework.reflection.fields import rare
from vitrail.framework.reflection.registry import Transient, register_type
from vitrail.framework.settings import Amount, AnyColor, Settings, optional, settings


def _picture(name: str, value: Any) -> Texture:
    if type(value) is not Texture:
        checks.refuse(name, "a Texture, such as Texture.load('beach.hdr')", value)
    return value


@register_type(name="Environment", role="resource")
@settings
class Environment(Settings):
    """Gravity, the light that comes from everywhere, and the sky that `clear="skybox"` shows.

    The sky is a gradient, or an equirectangular `panorama` whose middle lies along −Z. With `sky_light`
    it lights the scene in place of `ambient`; by default a panorama does and the gradient does not.
    With `bounce_light`, walls keep that light out, and all light bounces from surface to surface.
    """

    _: KW_ONLY
    ambient: Amount = 0.05  # in linear light
    ambient_color: AnyColor = "white"
    sky: AnyColor = "#3f7fd0"
    horizon: AnyColor = "#cfe3f2"
    ground: AnyColor = "#6b7078"
    panorama: Annotated[Texture | None, optional(_picture)] = None
    sky_light: Annotated[bool | None, optional(checks.flag)] = None
    sky_intensity: Amount = 1.0
    sky_rotation: Annotated[float, checks.number] = 0.0  # degrees about +Y
    gravity: Annotated[VectorLike, vector] = (0.0, -9.81, 0.0)
    bounce_light: Annotated[bool, checks.flag] = rare(False)


@dataclass(frozen=True)
class Screen(Transient):
    """The picture that the App draws. The App replaces this resource when its size changes."""

    size: tuple[int, int]  # in real pixels
    pixel_ratio: float = 1.0  # real pixels for each nominal one: 2 on most hi-DPI displays
