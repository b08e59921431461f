"""Triangle meshes."""

import inspect
import threading
import weakref
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics import modelling, shapes
from vitrail.framework.graphics.geometry import PER_VERTEX, Geometry, Morphs, make_geometry, with_morphs
from vitrail.framework.loading import loaded_part, saved_part
from vitrail.framework.math.color import ColorLike, parse_color
from vitrail.framework.math.matrices import Floats, compose
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.vec3 import VectorLike, vector
from vitrail.framework.reflection.registry import register_type

# Equal calls give one mesh, so that they batch. These cannot be updated, so Apps may share them.
_shapes: "weakref.WeakValueDictionary[tuple[Any, ...], Mesh]" = weakref.WeakValueDictionary()
_shapes_lock = threading.Lock()
_SHAPES = "cube", "quad", "plane", "sphere", "cylinder", "cone", "capsule", "torus"


@register_type(name="Mesh", role="asset")
class Mesh(checks.Guarded):
    """Triangles whose front is the side from which their corners run anticlockwise.

    The arrays are copied. With no `indices`, every three positions are a triangle; with no `normals`,
    smooth ones are worked out. `colors` are sRGB, from 0 to 1.

    For a Skin, `joints` gives each vertex some indices into the skin's joints, and `weights` their
    shares; the four strongest count. For a Morph, `morphs` gives each target's offset for each vertex.
    """

    __slots__ = ("__weakref__", "_both_sides", "_is_shared", "_own_normals", "geometry", "name")
    _internal = "geometry of"
    _instead_of_spawning = "Spawn MeshRenderer(mesh)."
    geometry: Geometry

    @checks.keywords
    def __init__(
        self,
        positions: ArrayLike,
        indices: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        name: str = "mesh",
        *,
        joints: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        morphs: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        geometry = make_geometry(positions, indices, normals, uvs, colors, joints=joints, weights=weights)
        if morphs is not None and checks.instance("morphs", morphs, Mapping):
            geometry = with_morphs(geometry, morphs)
        self._fill(geometry, name, own_normals=normals is not None)

    @classmethod
    def of(cls, geometry: Geometry, name: str, own_normals: bool = True, is_shared: bool = False) -> "Mesh":
        return cls._fill(object.__new__(cls), geometry, name, own_normals, is_shared)

    def _fill(self, geometry: Geometry, name: str, own_normals: bool, is_shared: bool = False) -> "Mesh":
        self.name = checks.instance("name", name, str)
        self._own_normals, self._is_shared = own_normals, is_shared
        self._both_sides: Mesh | None = None
        return self._set(geometry=geometry)

    @checks.keywords
    def update(
        self,
        positions: ArrayLike | None = None,
        indices: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
    ) -> None:
        """Replace the arrays that are given. Normals that the mesh worked out are worked out again."""
        if self._is_shared:
            raise ArgumentError(
                f"The mesh {self.name!r} is shared by all who ask for it. Update a .copy() of it."
            )
        old = self.geometry
        # A bare list of triangles may change its length without being given indices.
        if indices is None and not np.array_equal(old.indices.ravel(), np.arange(len(old.positions))):
            indices = old.indices
        if normals is None and self._own_normals:
            normals = old.normals
        geometry = make_geometry(
            old.positions if positions is None else positions,
            indices,
            normals,
            old.uvs if uvs is None else uvs,
            old.colors if colors is None else colors,
            second_uvs=old.second_uvs,
            tangents=old.tangents if positions is None and uvs is None else None,
            joints=old.joints,
            weights=old.weights,
            morphs=old.morphs,
            corners=old.indices.shape[1],
        )
        self._fill(geometry, self.name, own_normals=normals is not None)

    def copy(self) -> "Mesh":
        """A mesh of the same shape that can be updated alone."""
        return Mesh.of(self.geometry, self.name, self._own_normals)

    def double_sided(self) -> "Mesh":
        """This mesh as it is now, with inside triangles, which come first and have flipped normals."""
        if self._both_sides is None:
            geometry = self.geometry.with_inside()
            self._both_sides = Mesh.of(geometry, f"double-sided {self.name}", is_shared=True)
        return self._both_sides

    def faceted(self) -> "Mesh":
        """A new mesh of the same triangles, each of which is shaded flat."""
        if self.geometry.indices.shape[1] != 3:
            raise ArgumentError(f"The mesh {self.name!r} has no triangles.")
        return Mesh.of(self.geometry.faceted(), self.name, own_normals=False)

    @checks.keywords
    def transformed(
        self,
        position: VectorLike = (0, 0, 0),
        rotation: Quat | None = None,
        scale: float | VectorLike = 1,
        color: ColorLike | None = None,
    ) -> "Mesh":
        """A new mesh, placed as a Transform would place this one. `color` replaces its vertices' colours."""
        turn = Quat() if rotation is None else checks.instance("rotation", rotation, Quat)
        matrix = compose(vector("position", position), turn, checks.one_or_each("scale", scale, 3))
        paint = None if color is None else parse_color("color", color)
        geometry = modelling.transformed(modelling.check_rigid(self.name, self.geometry), matrix, paint)
        return Mesh.of(geometry, self.name)

    @staticmethod
    def combine(first: "Mesh", *others: "Mesh") -> "Mesh":
        """One new mesh with the triangles of them all. A part that has no colours is white."""
        meshes = [checks.instance("Each part", each, Mesh) for each in (first, *others)]
        geometry = modelling.combined([modelling.check_rigid(each.name, each.geometry) for each in meshes])
        return Mesh.of(geometry, first.name)

    @property
    def positions(self) -> Floats:
        return self.geometry.positions

    @property
    def indices(self) -> NDArray[np.uint32]:
        """One row for each triangle."""
        return self.geometry.indices

    @property
    def normals(self) -> Floats:
        return self.geometry.normals

    @property
    def uvs(self) -> Floats | None:
        return self.geometry.uvs

    @property
    def colors(self) -> Floats | None:
        return self.geometry.colors

    @property
    def bounds(self) -> Floats:
        """The lowest and the highest corner."""
        return self.geometry.bounds

    @property
    def triangle_count(self) -> int:
        return self.geometry.triangle_count

    def _save_(self) -> dict[str, Any]:
        if found := _recipe(self) or saved_part(self):
            return found
        geometry = self.geometry
        arrays = geometry.vertex_arrays() | {"indices": geometry.indices}
        if not self._own_normals:
            del arrays["normals"]
        if geometry.morphs is not None:
            arrays |= {"morph_names": list(geometry.morphs.names), "morph_offsets": geometry.morphs.offsets}
        return {"name": self.name, **arrays, **({"double_sided": True} if geometry.has_inside else {})}

    @staticmethod
    def _load_(shape: Any = None, model: Any = None, part: Any = None, **options: Any) -> Any:
        if shape is not None:
            return getattr(Mesh, checks.option("shape", shape, _SHAPES))(**options)
        return _from_arrays(**options) if model is None else loaded_part(Mesh, model, part)

    def __repr__(self) -> str:
        return f"Mesh({self.name!r}, {self.triangle_count} triangles)"

    @staticmethod
    def cube() -> "Mesh":
        """One unit across."""
        return _shape(shapes.cube)

    @staticmethod
    def quad() -> "Mesh":
        """One unit across, in XY, facing +Z."""
        return _shape(shapes.quad)

    @staticmethod
    @checks.keywords
    def plane(size: float | tuple[float, float] = 1.0) -> "Mesh":
        """Facing +Y. `size` is one side, or those along X and Z."""
        sides = checks.one_or_each("size", size, 2)
        return _shape(shapes.plane, *(checks.positive("size", side) for side in sides))

    @staticmethod
    @checks.keywords
    def sphere(*, segments: int = 48) -> "Mesh":
        """One unit across."""
        return _shape(shapes.sphere, _segments(segments))

    @staticmethod
    @checks.keywords
    def cylinder(radius: float = 0.5, height: float = 1.0, segments: int = 48) -> "Mesh":
        """Along Y."""
        return _shape(shapes.cylinder, *_round(radius, height, segments))

    @staticmethod
    @checks.keywords
    def cone(radius: float = 0.5, height: float = 1.0, segments: int = 48) -> "Mesh":
        """With its tip towards +Y."""
        return _shape(shapes.cone, *_round(radius, height, segments))

    @staticmethod
    @checks.keywords
    def capsule(radius: float = 0.5, height: float = 2.0, segments: int = 32) -> "Mesh":
        """Along Y. `height` includes the round ends."""
        checks.number("A capsule's height", height, 2 * checks.positive("radius", radius))
        return _shape(shapes.capsule, *_round(radius, height, segments))

    @staticmethod
    @checks.keywords
    def torus(radius: float = 0.35, tube: float = 0.15, segments: int = 48) -> "Mesh":
        """Lying in XZ. `radius` reaches the middle of the tube, and `tube` is the tube's own radius."""
        checks.number("tube", checks.positive("tube", tube), 0, checks.positive("radius", radius))
        return _shape(shapes.torus, *_round(radius, tube, segments))


def _segments(count: int) -> int:
    return checks.integer("segments", count, 3, 2048)


def _round(radius: float, height: float, segments: int) -> tuple[float, float, int]:
    return checks.positive("radius", radius), checks.positive("height", height), _segments(segments)


def _shape(build: Callable[..., shapes.Arrays], *arguments: float) -> Mesh:
    with _shapes_lock:
        if (mesh := _shapes.get((build, arguments))) is None:
            geometry = make_geometry(*build(*arguments))
            mesh = _shapes[build, arguments] = Mesh.of(geometry, build.__name__, is_shared=True)
    return mesh


def _recipe(mesh: Mesh) -> dict[str, Any] | None:
    """If it is a built-in shape, the name and the keywords of the call that gives it."""
    with _shapes_lock:
        known = list(_shapes.items())
    for (build, arguments), each in known:
        if each is mesh:
            names = inspect.signature(getattr(Mesh, build.__name__)).parameters
            values = [list(arguments)] if build is shapes.plane else arguments
            return {"shape": build.__name__, **dict(zip(names, values, strict=True))}
    return None


def _from_arrays(
    name: str = "mesh",
    morph_names: Any = None,
    morph_offsets: Any = None,
    double_sided: bool = False,
    **arrays: Any,
) -> Mesh:
    checks.known_keywords("A saved Mesh", arrays, (*PER_VERTEX, "indices"))
    morphs = None
    if morph_names is not None:
        offsets = checks.array("morph_offsets", morph_offsets).astype("float32")
        if offsets.ndim != 4 or offsets.shape[::3] != (len(morph_names), 3) or not 1 <= offsets.shape[1] <= 3:
            checks.refuse("morph_offsets", "of shape (targets, planes, vertices, 3)", offsets)
        morphs = Morphs(tuple(checks.instance("A morph's name", each, str) for each in morph_names), offsets)
    shape = checks.array("indices", arrays.get("indices", ())).shape
    corners = checks.integer("The width of indices", shape[1], 1, 3) if len(shape) == 2 else 3
    geometry = make_geometry(**arrays, morphs=morphs, corners=corners)
    if checks.flag("double_sided", double_sided):
        return Mesh.of(replace(geometry, has_inside=True), name, is_shared=True)
    return Mesh.of(geometry, name, own_normals="normals" in arrays)


def joints_named(mesh: Mesh) -> int:
    """How many a Skin must have for it."""
    return 0 if mesh.geometry.joints is None else len(mesh.geometry.joint_boxes)
