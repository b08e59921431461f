"""The shapes that physics sees."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from vitrail.components.layers import layer_set
from vitrail.framework import checks
from vitrail.framework.ecs.columnar import Shared
from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics.geometry import Geometry, make_geometry
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.maps.height_field import HeightField
from vitrail.framework.math.vec3 import Vec3, VectorLike, vector
from vitrail.framework.reflection.data import attributes
from vitrail.framework.reflection.fields import Range
from vitrail.framework.reflection.registry import Transient, checked, register_type

LAST_LAYER = 30  # rapier has 32, and queries take one
_SMALLEST, _LARGEST = 1e-5, 1e7


class Options(TypedDict, total=False):
    offset: VectorLike
    trigger: bool
    layer: int
    collides_with: Collection[int]
    friction: float
    bounce: float
    one_way: bool


@register_type(name="Collider", role="asset")
@dataclass(frozen=True, init=False)
class Collider(Shared):
    """An immutable shape, scaled by its entity's Transform. With no RigidBody at or above it, it is static.

    A `trigger` stops nothing, and only reports what enters it. Two colliders meet if each one's
    `layer` is in the other's `collides_with`. One that is `one_way` stops only what comes from above.
    """

    shape: Literal["box", "sphere", "capsule", "convex", "mesh", "terrain"]
    size: Vec3
    offset: Vec3
    trigger: bool
    layer: Annotated[int, Range(0, LAST_LAYER)]
    collides_with: frozenset[int]
    friction: Annotated[float, Range(0, 1e6)]
    bounce: Annotated[float, Range(0, 1)]
    one_way: bool
    _geometry: Geometry | None
    _height_field: HeightField | None
    _needs_transform = True
    _internal = "geometry height_field"

    def __init__(self, *_: Any, **__: Any) -> None:
        raise ArgumentError(
            "Make a Collider with one of: Collider.box(), .sphere(), .capsule(), .convex(), .mesh()."
        )

    @staticmethod
    def box(size: float | VectorLike = 1.0, **options: Unpack[Options]) -> "Collider":
        """`size` is whole sides, so the default fits Mesh.cube()."""
        sides = checks.one_or_each("A box's size", size, 3)
        return _make("box", [_length("Each side of a box", side) for side in sides], None, options)

    @staticmethod
    def sphere(radius: float = 0.5, **options: Unpack[Options]) -> "Collider":
        return _make("sphere", [2 * _length("A sphere's radius", radius)] * 3, None, options)

    @staticmethod
    def capsule(radius: float = 0.5, height: float = 2.0, **options: Unpack[Options]) -> "Collider":
        """Along Y. `height` includes the round ends."""
        width = 2 * _length("A capsule's radius", radius)
        return _make(
            "capsule",
            [width, checks.number("A capsule's height", height, width, _LARGEST), width],
            None,
            options,
        )

    @staticmethod
    def convex(points: Any | ArrayLike, **options: Unpack[Options]) -> "Collider":
        """The hull around a Mesh, a Model or an array of points."""
        geometry = geometry_of(points) or make_geometry(points, corners=1)
        centred = geometry.positions.astype(float) - geometry.bounds.mean(axis=0)
        spread = np.linalg.svd(centred - centred[:1], compute_uv=False) if len(centred) > 3 else np.zeros(3)
        if spread[2] <= max(spread[0] * 1e-5, _SMALLEST):
            raise ArgumentError(
                "A convex collider needs points that do not all lie in one plane. Use Collider.mesh()."
            )
        return _make("convex", np.ptp(geometry.bounds, axis=0), geometry, options)

    @staticmethod
    def mesh(mesh: Any, **options: Unpack[Options]) -> "Collider":
        """The triangles of a Mesh or a Model, as they are now. It is hollow, so it suits scenery."""
        geometry = geometry_of(mesh)
        if geometry is None:
            checks.refuse("What a mesh collider is made of", "a Mesh or a Model", mesh)
        a, b, c = geometry.positions[geometry.indices.T] if geometry.triangle_count else np.zeros((3, 1, 3))
        if not np.cross(b - a, c - a).any():
            raise ArgumentError(f"{mesh!r} cannot be a collider: it has no triangle with an area.")
        return _make("mesh", np.ptp(geometry.bounds, axis=0), geometry, options)

    @property
    def geometry(self) -> Geometry | None:
        return self._geometry

    @property
    def height_field(self) -> HeightField | None:
        return self._height_field

    def _save_(self) -> dict[str, Any]:
        sizes: dict[str, dict[str, Any]] = {
            "box": {"size": list(self.size)},
            "sphere": {"radius": self.size.x / 2},
            "capsule": {"radius": self.size.x / 2, "height": self.size.y},
        }
        if (geometry := self._geometry) is not None:
            sizes["convex"] = {"points": geometry.positions}
            sizes["mesh"] = {"points": geometry.positions, "indices": geometry.indices}
        sizes["terrain"] = {"field": self._height_field}
        options = attributes(*Options.__annotations__)(self)
        if not self.one_way:
            del options["one_way"]
        if self.collides_with == set(range(LAST_LAYER + 1)):
            del options["collides_with"]
        return {"shape": self.shape, **sizes[self.shape], **options}

    @staticmethod
    def _load_(shape: Any, indices: Any = None, **options: Any) -> Any:
        if shape == "terrain":
            return terrain_collider(
                checks.instance("field", options.pop("field", None), HeightField), options
            )
        if checks.option("shape", shape, ("box", "sphere", "capsule", "convex", "mesh")) == "mesh":
            options["mesh"] = Mesh(options.pop("points", None), indices)
        return getattr(Collider, shape)(**options)

    def __repr__(self) -> str:
        return f"Collider.{self.shape}(size={self.size}, layer={self.layer}{', trigger=True' * self.trigger})"


class ExtrudedMarkers(set[type], Transient):
    """A resource: the classes that `add_collider_source` was given as `extruded`."""


@dataclass(frozen=True)
class _Collision:
    first: int
    second: int
    trigger: bool  # then `first` is the trigger
    _bodies: tuple[int, int] = field(default=(-1, -1), kw_only=True, compare=False, repr=False)

    def other(self, entity: int) -> int | None:
        """The collider's entity that met this entity or a part of its body; or None."""
        if entity in (self.first, self._bodies[0]):
            return self.second
        return self.first if entity in (self.second, self._bodies[1]) else None


@register_type(role="runtime")
@dataclass(frozen=True)
class CollisionEnter(_Collision):
    """The event of two colliders' entities starting to touch. `impulse` is how hard, in newton seconds."""

    impulse: float = 0.0


@register_type(role="runtime")
@dataclass(frozen=True)
class CollisionExit(_Collision):
    """The event of their parting, which may be because one was despawned."""


def _length(name: str, value: float) -> float:
    return checks.number(name, value, _SMALLEST, _LARGEST)


def geometry_of(source: Any) -> Geometry | None:
    """Of a Mesh, a Model or a Collider."""
    return geometry if isinstance(geometry := getattr(source, "geometry", None), Geometry) else None


def terrain_collider(heights: HeightField, options: Any) -> Collider:
    return _make("terrain", (heights.size[0], 1, heights.size[1]), None, options, heights)


def options_of(collider: Collider | None) -> Any:
    """For another shape in its place."""
    return {} if collider is None else {name: getattr(collider, name) for name in Options.__annotations__}


def _make(
    shape: str, size: Any, geometry: Geometry | None, options: Options, heights: HeightField | None = None
) -> Collider:
    checks.known_keywords(f"Collider.{shape}()", options, Options.__annotations__)
    collider = object.__new__(Collider)
    vars(collider).update(
        shape=shape,
        size=Vec3(*size),
        offset=vector("offset", options.get("offset", (0, 0, 0))),
        trigger=checks.flag("trigger", options.get("trigger", False)),
        collides_with=layer_set("collides_with", options.get("collides_with", range(LAST_LAYER + 1))),
        **checked(
            Collider,
            layer=options.get("layer", 0),
            friction=options.get("friction", 0.5),
            bounce=options.get("bounce", 0.0),
        ),
        one_way=checks.flag("one_way", options.get("one_way", False)),
        _geometry=geometry,
        _height_field=heights,
    )
    return collider
