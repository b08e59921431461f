"""What a camera can do to its picture: `Camera(effects=[Bloom(), ToneMap()])`."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, field
from typing import Annotated, Any, ClassVar, Literal, TypeAlias

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics.params import checked_params
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.reflection.registry import OMITTED_BY_DEFAULT, register_type
from vitrail.framework.settings import (
    Amount,
    AnyColor,
    Fraction,
    Positive,
    Settings,
    a,
    between,
    one_of,
    settings,
)

Curve: TypeAlias = Literal["aces", "agx", "neutral"]


class Effect(Settings):
    """The base of every effect. A subclass of your own, such as a dataclass, defines `render`.

    The effects of a camera stack run once, after its last camera that has any. One that reads depth, normals
    or motion sets `per_camera`, so that it runs on its own camera's picture, before the next draws.
    """

    __slots__ = ()
    per_camera: ClassVar[bool] = False
    _needs_hdr: ClassVar[bool] = False

    @property
    def _gain(self) -> float | None:
        """If it only multiplies the picture and adds smooth light: by how much it multiplies."""
        return None

    @property
    def _dithers(self) -> bool:
        """Whether the finished picture should be dithered."""
        return False

    def render(self, context: Any, source: str, target: str) -> None:
        """Fill the target named `target`, given a RenderContext and the name of the HDR picture so far."""
        raise ArgumentError(f"{type(self).__name__} is drawn by the pipeline. Put it in a camera's effects.")

    def jitter(self, frame: int) -> tuple[float, float]:
        """How many pixels right and down the camera should draw this frame. Picking is not moved by it."""
        return 0.0, 0.0


class SceneEffect(Effect):
    """Needs depth, so it acts on what its own camera draws, wherever it stands in the list."""

    __slots__ = ()


class ImageEffect(Effect):
    """Acts on the finished picture, in the order of the list."""

    __slots__ = ()


@register_type(name="Fog")
@settings
class Fog(SceneEffect):
    """Beyond `start`, a surface keeps `exp(-density * distance)` of its own colour.

    With a `falloff`, the density is that at `height`, and is `e` times less every `1 / falloff` metres up.
    `sky` is how much it covers the skybox, from 0 to 1.
    """

    color: AnyColor = "#b9cde0"
    density: Amount = 0.02
    start: Amount = 0.0
    _: KW_ONLY
    height: Annotated[float, checks.number] = field(default=0.0, metadata=OMITTED_BY_DEFAULT)
    falloff: Amount = field(default=0.0, metadata=OMITTED_BY_DEFAULT)
    sky: Fraction = field(default=0.0, metadata=OMITTED_BY_DEFAULT)


@register_type(name="AmbientOcclusion")
@settings
class AmbientOcclusion(SceneEffect):
    """Dims the surrounding light on opaque surfaces where others crowd within `radius` metres."""

    radius: Positive = 0.6
    strength: Fraction = 0.9
    _needs_hdr = True  # to know how much of a pixel that is too bright for the screen is sunlight


@register_type(name="Reflections")
@settings
class Reflections(SceneEffect):
    """Glossy opaque surfaces mirror what is on the screen within `distance` metres."""

    distance: Positive = 12.0
    strength: Fraction = 1.0


@register_type(name="Exposure")
@settings
class Exposure(ImageEffect):
    """Multiplies the light by 2 to the power of `stops`."""

    stops: Annotated[float, between(-32, 32)] = 0.0

    @property
    def _gain(self) -> float:
        return float(2**self.stops)


@register_type(name="Bloom")
@settings
class Bloom(ImageEffect):
    """Light above `threshold` glows; white is 1."""

    intensity: Amount = 0.6
    threshold: Amount = 1.0
    _gain = 1.0


@register_type(name="ToneMap")
@settings
class ToneMap(ImageEffect):
    """Rolls bright light off into what a screen can show. "neutral" is Khronos PBR Neutral.

    `dither` hides the bands in slow gradients, by rounding each pixel up or down in a fine pattern.
    """

    curve: Annotated[Curve, one_of(Curve)] = "aces"
    dither: Annotated[bool, checks.flag] = field(default=True, metadata=OMITTED_BY_DEFAULT)

    @property
    def _dithers(self) -> bool:
        return self.dither


@register_type(name="ColorGrade")
@settings
class ColorGrade(ImageEffect):
    """Multiplies by `tint`, then scales saturation, then contrast about middle grey."""

    saturation: Amount = 1.0
    contrast: Positive = 1.0
    tint: AnyColor = "white"


@register_type(name="Vignette")
@settings
class Vignette(ImageEffect):
    """The corners lose `strength` of their light."""

    strength: Fraction = 0.5


@register_type(name="FXAA")
@settings
class FXAA(ImageEffect):
    """Smooths jagged edges without MSAA. Put it last."""


@register_type(name="CustomEffect")
@settings
class CustomEffect(ImageEffect):
    """Runs a shader's `vec4 effect(vec2 uv)`, which reads the picture from `source`."""

    shader: Annotated[Shader, a(Shader)]
    params: Annotated[dict[str, Any], a(Mapping)] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        if self.shader.kind != "effect":
            raise ArgumentError(
                f"A CustomEffect needs `vec4 effect(vec2 uv)`, which {self.shader.name} lacks."
            )
        checked_params(self.shader, self.params)

    def _save_(self) -> dict[str, Any]:
        return {"shader": self.shader, "params": dict(self.params)}
