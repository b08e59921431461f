"""Sparks, smoke and the like."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias

from vitrail.framework import checks
from vitrail.framework.ecs.columnar import Columnar, hidden_fields
from vitrail.framework.ecs.fields import FloatField, ObjectField
from vitrail.framework.graphics.atlas import Blending
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math import vec3
from vitrail.framework.math.color import Color, ColorLike, parse_color
from vitrail.framework.math.matrices import Matrix, compose
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.vec3 import Vec3, VectorLike, vector
from vitrail.framework.reflection.fields import Range
from vitrail.framework.reflection.registry import checked, register_type

Shape: TypeAlias = Literal["sphere", "box", "disc"]
Span: TypeAlias = float | tuple[float, float]

MAX_PARTICLES = 2_000_000


@register_type(name="Particles", role="asset")
@dataclass(frozen=True, init=False)
class Particles:
    """How some particles start, move and look. It is immutable, and equal ones share a pool and a draw.

    Each starts somewhere in a `shape` that is `extent` across, and flies within `spread` degrees of
    `direction`. `lifetime` and `speed` are a number or a range. `colors` and `sizes` are spread evenly
    over a particle's life. Beyond `limit` alive at once, new ones are left out.
    """

    lifetime: tuple[float, ...]
    speed: tuple[float, ...]
    direction: Vec3
    spread: Annotated[float, Range(0, 180)]
    shape: Shape
    extent: Vec3
    gravity: Vec3
    drag: Annotated[float, Range(0)]
    colors: tuple[Color, ...]
    sizes: tuple[float, ...]
    alpha: Blending
    texture: Texture | None
    layer: Annotated[int, Range(0, 31)]
    limit: Annotated[int, Range(1, MAX_PARTICLES)]
    _instead_of_spawning = "Spawn Emitter(particles)."

    @checks.keywords
    def __init__(
        self,
        *,
        lifetime: Span = 1.0,
        speed: Span = 1.0,
        direction: VectorLike = (0, 1, 0),
        spread: float = 180.0,
        shape: Shape = "sphere",
        extent: float | VectorLike = 0.0,
        gravity: VectorLike = (0, 0, 0),
        drag: float = 0.0,
        colors: Sequence[ColorLike] = ("white", "#fff0"),
        sizes: Sequence[float] = (0.1,),
        alpha: Blending = "add",
        texture: Texture | None = None,
        layer: int = 0,
        limit: int = 100_000,
    ) -> None:
        vars(self).update(
            lifetime=_span("lifetime", lifetime, 1e-4),
            speed=_span("speed", speed, 0),
            direction=vec3.direction("direction", direction),
            shape=checks.option("shape", shape, Shape),
            extent=Vec3(*checks.one_or_each("extent", extent, 3)),
            gravity=vector("gravity", gravity),
            colors=tuple(parse_color("Each of colors", each) for each in _stops("colors", colors)),
            sizes=tuple(checks.number("Each of sizes", each, 0, 1e6) for each in _stops("sizes", sizes)),
            alpha=checks.option("alpha", alpha, Blending),
            texture=None if texture is None else checks.instance("texture", texture, Texture),
            **checked(Particles, spread=spread, drag=drag, layer=layer, limit=limit),
        )


@register_type(name="Emitter", role="component")
class Emitter(Columnar):
    """Gives off `rate` particles a second, placed by its Transform. They then go their own way."""

    particles: ObjectField[Particles] = ObjectField(Particles)
    rate: FloatField = FloatField(0.0, 0, 1e9)
    _owed = FloatField(0.0, -1, 1e12).flagged(saved=True)
    _needs_transform = True

    def burst(self, count: int) -> "Emitter":
        """Give off this many more in the next frame."""
        self._owed += checks.integer("count", count, 0, MAX_PARTICLES)
        return self


OWED = hidden_fields(Emitter).owed


@register_type(role="runtime")
class Bursts(list[tuple[Particles, Any]]):
    """A resource, while there are any particles. It has those that `burst` has asked for in this frame."""


def cone_axes(kind: Particles) -> Matrix:
    """It turns +Z to their `direction`."""
    return compose((0, 0, 0), Quat.looking(kind.direction), (1, 1, -1))[:3, :3]


def _span(name: str, value: Any, least: float) -> tuple[float, ...]:
    low, high = checks.one_or_each(name, value, 2)
    return checks.number(name, low, least), checks.number(f"The most {name}", high, low, 1e9)


def _stops(name: str, value: Any) -> Any:
    if isinstance(value, str) or not hasattr(value, "__len__") or not len(value):
        checks.refuse(name, "a list of at least one, from birth to death", value)
    return value
