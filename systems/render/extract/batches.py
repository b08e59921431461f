"""What a feature fills with plain arrays, to have them culled, sorted, shadowed and picked as meshes are.

The renderer sees by identity what it need not upload, bin or record again. So a batch keeps each part of its
Renderables for as long as the options that the part is made from stay equal, and its author need not know.
"""

import functools
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from vitrail.components.material import Material, mesh_material
from vitrail.components.material_options import ALPHA_MODES
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.sprites import Sprite
from vitrail.framework import checks
from vitrail.framework.ecs.block import AnyField
from vitrail.framework.ecs.fields import IntField, ObjectField, PackedField, identities
from vitrail.framework.errors import ArgumentError, WarnOnce
from vitrail.framework.frame_cache import lazy
from vitrail.framework.graphics.atlas import BLEND_MODES, Atlas, Blending
from vitrail.framework.graphics.geometry import Geometry
from vitrail.framework.graphics.instances import Matrices
from vitrail.framework.math.matrices import Array, Floats, frozen
from vitrail.framework.reflection.registry import Transient
from vitrail.systems.render.extract.batch_keys import DEFAULT_MATERIAL, BatchKey, BatchKeys, distinct_rows
from vitrail.systems.render.extract.blend_modes import blend_mode_options
from vitrail.systems.render.extract.meshes import at_rest, mesh_spheres, packed_properties
from vitrail.systems.render.extract.renderables import (
    NO_LAYERS,
    Layers,
    Renderables,
    layers_of,
    spheres_around,
)
from vitrail.systems.render.view import View
from vitrail.systems.transforms import Poses, poses_of

# A sprite's `inputs` are its frame, its offset across and up, and these flags, as in shaders/inputs.glsl.
_FLAGS = {"flip": 1, "billboard": 2, "upright": 4, "flip_y": 8, "turns": 16}
_PLACING = np.eye(12, dtype=np.float32)[[3, 7, 11, 0]]  # it makes a matrix of x, y, z and a scale
_PLACING[3, [5, 10]] = 1


class _Numbers(PackedField[Any, Any]):
    def __init__(self, default: Any) -> None:
        super().__init__(default)
        vars(self)["shape"] = np.shape(default)

    def parse(self, value: Any) -> Any:
        if (numbers := checks.array(self.label, value)).shape != self.shape:
            checks.refuse(self.label, f"of shape {self.shape}, or one such for each row", value)
        return numbers


# Each option's field, and then the parts that are made from it.
_COMMON: dict[str, tuple[Any, ...]] = {
    "matrix": (_Numbers(np.eye(3, 4)), "_poses"),
    "position": (_Numbers((0, 0, 0)), "_poses"),
    "scale": (_Numbers(1), "_poses"),
    "color": (MeshRenderer.color, "_colors"),
    "entity": (IntField(0), "_entities"),
    "layer": (MeshRenderer.layer, "_layers"),
    "visible": (MeshRenderer.visible, "_layers"),
}


class Batch(Transient):
    """What MeshBatch and SpriteBatch have in common."""

    _OPTIONS: ClassVar[dict[str, tuple[Any, ...]]]
    _fields: ClassVar[dict[str, AnyField]]
    _defaults: ClassVar[dict[str, Array]]
    _internal = "renderables"

    def __init_subclass__(cls) -> None:
        cls._fields = {name: each[0].of(cls, name) for name, each in cls._OPTIONS.items()}
        cls._defaults = {name: np.array([each.default], each.dtype) for name, each in cls._fields.items()}

    def __init__(self, pickable: bool) -> None:
        self._values: dict[str, Any] = dict(self._defaults)  # a value for all rows is kept as one row
        self._lengths: dict[str, int] = {}  # of the options that have a value for each row
        self._count, self._assets_seen, self._is_pickable = 1, object(), checks.flag("pickable", pickable)
        self._made: Renderables | None = None

    def set(self, **options: Any) -> Self:
        """Give options one value for all rows, or one for each. Those that are left out stay as they were.

        Arrays are copied, so yours may be written afterwards. One that has not changed costs a comparison.
        """
        for name, value in options.items():
            if name not in self._fields:
                checks.known_keywords(f"{type(self).__name__}.set()", options, self._fields)
            if value is (old := self._values[name]):
                continue
            if type(value) is Poses and name == "matrix":
                self._lengths[name] = len(value.stretch)
            else:
                value, is_each = _parsed(self._fields[name], value)
                if is_each == (name in self._lengths) and _are_equal(old, value):
                    continue
                value, self._lengths[name] = frozen(value.copy("C" if name == "color" else "K")), len(value)
                if not is_each:
                    del self._lengths[name]
            self._values[name] = value
            self._forget(*self._OPTIONS[name][1:])
        return self

    def renderables(self) -> Renderables | None:
        """The same object for as long as nothing has changed. None if there are no rows."""
        if self._made is None:
            if len(counts := set(self._lengths.values()) or {1}) > 1:
                raise ArgumentError(f"A {type(self).__name__}'s arrays differ in length: {self._lengths}.")
            if self._count not in counts:
                (self._count,) = counts
                self._forget("_poses", "_colors", "_entities")
        if self._count and (assets := self._assets()) != self._assets_seen:
            self._assets_seen = assets
            self._forget("_keys", "_inputs")
        if self._count and self._made is None:
            made = self._make()
            made.entities, made.is_pickable = self._entities, self._is_pickable
            if not math.isfinite(sum(made.spheres.box)) and type(self._values["matrix"]) is not Poses:
                raise ArgumentError(
                    f"A {type(self).__name__}'s places must be finite. Look for a division by 0."
                )
            self._made = made
        return self._made

    def _forget(self, *parts: str) -> None:
        self._made = None
        for part in parts:
            self.__dict__.pop(part, None)

    def _each(self, name: str) -> Array:
        value: Array = self._values[name]
        return value if len(value) == self._count else frozen(value.repeat(self._count, axis=0))

    def _distinct(self, *names: str) -> tuple[list[Any], NDArray[np.intp] | None]:
        """Each combination of these options, and which of those each row has."""
        columns = [self._each(name) for name in names]
        codes = [identities(each) if each.dtype == object else each for each in columns]
        firsts, index = distinct_rows(codes)
        own = (map(self._fields[name].parse, each[firsts]) for name, each in zip(names, columns, strict=True))
        return list(zip(*own, strict=True)), index

    def _assets(self) -> object:
        """It differs when what the batch shows has changed with no `set`, as a mesh does that is updated."""
        raise NotImplementedError

    def _make(self) -> Renderables:
        raise NotImplementedError

    @lazy
    def _poses(self) -> Poses:
        matrix, position, scale = self._values["matrix"], self._values["position"], self._values["scale"]
        if scale is not self._defaults["scale"] and scale.min() < 0:
            checks.refuse("scale", "at least 0. To mirror a row, give it a matrix", float(scale.min()))
        if matrix is self._defaults["matrix"]:
            parts = np.empty((4, self._count), np.float32)
            parts[:3], parts[3] = position.T, scale
            return Poses(Matrices((parts.T @ _PLACING).reshape(-1, 3, 4)), parts[:3], parts[3], None)
        if position is not self._defaults["position"] and position.any():
            raise ArgumentError(f"A {type(self).__name__} takes a matrix or a position, but not both.")
        poses = matrix if isinstance(matrix, Poses) else poses_of(matrix)
        if len(poses.stretch) != self._count:
            poses = poses.take(np.zeros(self._count, np.intp))
        if scale is self._defaults["scale"]:
            return poses
        matrices = poses.array.copy()
        matrices[:, :, :3] *= scale[:, None, None]
        return replace(poses, matrices=Matrices(matrices), stretch=poses.stretch * scale)

    @lazy
    def _colors(self) -> Floats:
        return self._each("color")

    @lazy
    def _entities(self) -> NDArray[np.int64]:
        return self._each("entity")


class MeshBatch(Batch):
    """Rows of meshes. `set` takes `mesh`, `material`, `cast_shadows`, `receive_shadows` and `properties`,
    besides `matrix`, `position`, `scale`, `color`, `entity`, `layer` and `visible`.

    With `shadows_only`, cameras do not draw it. Bounced light meets its `stand_in` in its place.
    """

    _OPTIONS = _COMMON | {
        "mesh": (MeshRenderer.mesh, "_meshes", "_keys"),
        "material": (ObjectField(Material, DEFAULT_MATERIAL), "_meshes", "_keys"),
        "receive_shadows": (MeshRenderer.receive_shadows, "_meshes", "_keys"),
        "cast_shadows": (MeshRenderer.cast_shadows, "_layers"),
    }

    @checks.keywords
    def __init__(
        self, *, pickable: bool = True, shadows_only: bool = False, stand_in: "MeshBatch | None" = None
    ) -> None:
        super().__init__(pickable)
        self._stand_in = stand_in and checks.instance("stand_in", stand_in, MeshBatch)
        self._shadows_only, self._properties = checks.flag("shadows_only", shadows_only), dict[str, Any]()

    def set(self, *, properties: Mapping[str, Any] | None = None, **options: Any) -> Self:
        if properties is not None:
            given = checks.instance("properties", properties, Mapping)
            self._properties = {name: np.array(each) for name, each in given.items()}
            self._forget()
        return super().set(**options)

    @lazy
    def _meshes(self) -> BatchKeys:
        distinct, index = self._distinct("mesh", "material", "receive_shadows")
        return BatchKeys([BatchKey(mesh, mesh_material(look), lit) for mesh, look, lit in distinct], index)

    @lazy
    def _keys(self) -> BatchKeys:
        return replace(self._meshes)  # a new one whenever a mesh is updated, since it keeps their spheres

    @lazy
    def _layers(self) -> tuple[Layers, Layers]:
        layer, visible, casts = (self._values[each] for each in ("layer", "visible", "cast_shadows"))
        shown = layers_of(layer, visible)
        return NO_LAYERS if self._shadows_only else shown, layers_of(layer, visible & casts)

    def _assets(self) -> object:
        return self._meshes.shapes(), self._stand_in and self._stand_in.renderables()

    def _make(self) -> Renderables:
        poses, keys, count, given = self._poses, self._keys, self._count, self._properties
        declared = [name for shader in keys.shaders for name in shader.properties]
        checks.known_keywords("The shader's properties", given, declared)

        def read(name: str, field: AnyField) -> Any:
            return field.parse_for(given.get(name, field.default), count, "rows")

        return Renderables(
            poses,
            keys,
            self._colors,
            mesh_spheres(poses, keys),
            *self._layers,
            poses.mirrored,
            packed_properties(count, keys, read),
            at_rest(count, keys),
            source=self,
            kin=self,
            stand_in=self._stand_in.renderables() if self._stand_in else None,
        )


class SpriteBatch(Batch):
    """Rows of flat, unlit pictures. `set` takes every field of a Sprite, and `offset`, `turns`, `rank` and
    `center`, besides `matrix`, `position`, `scale` and `entity`.

    Without `sort`, its rows are drawn in their own order, as one thing. `alpha` overrides the atlases' own.
    """

    _OPTIONS = _COMMON | {
        "atlas": (Sprite.atlas, "_atlases", "_keys", "_inputs"),
        "order": (Sprite.order, "_atlases", "_keys", "_inputs"),
        **{name: (getattr(Sprite, name), "_inputs") for name in _FLAGS if name != "turns"},
        "turns": (IntField(0, 0, 7), "_inputs"),
        "frame": (Sprite.frame, "_inputs"),
        "offset": (_Numbers((0, 0)), "_inputs"),
        "center": (_Numbers([np.nan] * 3),),
        "y_sort": (Sprite.y_sort,),
        "rank": (IntField(0),),
    }

    @checks.keywords
    def __init__(self, *, pickable: bool = True, sort: bool = True, alpha: Blending | None = None) -> None:
        super().__init__(pickable)
        self._sorts, self._warn = checks.flag("sort", sort), WarnOnce()
        self._alpha = alpha and checks.option("alpha", alpha, Blending)

    @lazy
    def _atlases(self) -> tuple[list[Atlas], list[int], NDArray[np.intp] | None]:
        distinct, index = self._distinct("atlas", "order")
        return [each[0] for each in distinct], [each[1] for each in distinct], index

    def _assets(self) -> list[Atlas]:
        return [*map(Atlas.as_drawn, self._atlases[0])]

    @lazy
    def _keys(self) -> tuple[BatchKeys, Floats, Floats]:
        """With each row's last frame, and how far its corners may be from its origin."""
        atlases, (_, orders, index) = self._assets(), self._atlases
        keys = BatchKeys([*map(functools.partial(_sprite_key, self._alpha), atlases, orders)], index)
        corners = (each.quads[:, :2] / 2 + np.abs(each.quads[:, 2:]) for each in atlases)
        reaches = [np.linalg.norm(each, axis=1).max() for each in corners]
        return keys, keys.per_row([len(each) - 1 for each in atlases]), keys.per_row(reaches)

    @lazy
    def _layers(self) -> Layers:
        return layers_of(self._values["layer"], self._values["visible"])

    @lazy
    def _inputs(self) -> Floats:
        values, last, frames = self._values, self._keys[1], self._values["frame"].astype(np.float32)
        for row in (frames > last).nonzero()[0][:1].tolist():
            self._warn(
                f"The Sprite of entity {self._entities[row]} asks for a frame past the end of "
                f"{self._each('atlas')[row]!r}, so it shows the last. Frames are counted from 0."
            )
        flags: Any = sum([values[name].astype(np.uint8) * flag for name, flag in _FLAGS.items()])
        # Rows that are all alike run on to a power of two, so that they last while their number changes.
        is_alike = len(frames) == len(last) == len(flags) == len(values["offset"]) == 1
        inputs = np.zeros((self._room() if is_alike else self._count, 4), np.float32)
        inputs[:, 0], inputs[:, 3] = np.minimum(frames, last), flags
        if values["offset"] is not self._defaults["offset"]:
            inputs[:, 1:3] = values["offset"]
        return frozen(inputs)

    def _room(self) -> int:
        return 1 << (self._count - 1).bit_length()

    def _make(self) -> Renderables:
        if len(self._inputs) not in (self._count, self._room()):
            self._forget("_inputs")
        values, poses, (keys, _, reach) = self._values, self._poses, self._keys
        centers, offset, radii = poses.origins, values["offset"], poses.stretch * reach
        if values["center"] is not self._defaults["center"]:
            centers, (across, up, _, origin) = self._each("center").T, poses.array.T
            radii = radii + np.hypot.reduce(origin + across * offset[:, 0] + up * offset[:, 1] - centers)
        elif offset is not self._defaults["offset"]:
            radii = radii + poses.stretch * np.hypot(*offset.T)
        ties = values["rank"] if "rank" in self._lengths else None
        if values["y_sort"] is not self._defaults["y_sort"] and values["y_sort"].any():
            ties = np.where(values["y_sort"], _lower_is_later(centers[1]), values["rank"])
        return Renderables(
            poses,
            keys,
            self._colors,
            spheres_around(centers, radii, radii.max()),
            self._layers,
            inputs=self._inputs,
            place=_corners,
            kin=SpriteBatch,
            is_billboard=True,
            ties=ties,
            as_one=not self._sorts,
        )


def _parsed(field: AnyField, value: Any) -> tuple[Array, bool]:
    """With a first axis of rows, and whether it had one."""
    if field.name == "matrix" and (value := checks.array(field.label, value)).shape[-2:] == (4, 4):
        value = value[..., :3, :]
    if isinstance(value, np.ndarray) and value.dtype == field.dtype and value.shape[1:] == field.shape:
        if value.ndim and getattr(field, "high", math.inf) < math.inf:
            field.check(value)  # no other number can do harm, and checking a crowd's colours would be slow
    elif isinstance(value, list | tuple | np.ndarray):
        value = field.parse_many(value)
    else:
        return np.array([field.parse(value)], field.dtype), False
    return (value, True) if value.ndim > len(field.shape) else (value[None], False)


def _are_equal(old: Any, new: Array) -> bool:
    """By bytes, which for objects are their addresses. The first row settles it for most that move."""
    is_alike = type(old) is np.ndarray and old.shape == new.shape and old[:1].tobytes() == new[:1].tobytes()
    return is_alike and old.tobytes() == new.tobytes()


def _sprite_key(alpha: Any, atlas: Atlas, order: int) -> BatchKey:
    alpha = alpha or atlas.alpha
    mixing: Any = blend_mode_options(alpha) if alpha in BLEND_MODES else {"alpha": alpha}
    queue = ALPHA_MODES[mixing["alpha"]][1] + order
    material = Material.unlit(texture=atlas.texture, sampler=atlas.sampler, cull="off", queue=queue, **mixing)
    return BatchKey(atlas.mesh, material, False)


def _lower_is_later(heights: Array) -> NDArray[np.int64]:
    """As ties, which have 32 bits."""
    bits = np.subtract(0, heights, dtype=np.float32).view(np.int32)
    return np.asarray((bits ^ ((bits >> 31) & 0x7FFFFFFF)).astype(np.int64) + 2**31)


def _corners(renderables: Renderables, row: int, geometry: Geometry, view: View) -> tuple[Array, Any]:
    """As shaders/inputs.glsl places them."""
    assert renderables.inputs is not None and geometry.frames is not None and geometry.uvs is not None
    (frame, flags), offset = renderables.inputs[row, ::3].astype(int), renderables.inputs[row, 1:3]
    flip_x, billboard, upright, flip_y, diagonal, turn_y, turn_x = flags >> np.arange(7) & 1
    rect, quad = geometry.frames.pixels.reshape(-1, 2, 4)[frame]
    (matrix,) = renderables.poses.matrices.take(np.array([row]))
    axes, way = matrix[:, :2], -1 if diagonal else 1
    if billboard:
        up = (0, 1, 0) if upright else view.pose[:3, 1]
        axes = np.column_stack([view.pose[:3, 0], up]) * np.linalg.norm(axes, axis=0)
    corners = geometry.positions[:, :2] * quad[:2][::way] + quad[2:] + offset
    uvs = np.where((turn_x, turn_y), 1 - geometry.uvs, geometry.uvs)[:, ::way]
    return np.where((flip_x, flip_y), -corners, corners) @ axes.T + matrix[:, 3], rect[:2] + uvs * rect[2:]
