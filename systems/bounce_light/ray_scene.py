"""The scenery as two tables, laid out as shaders/rays.glsl reads them.

One has each mesh's triangles, once however many entities show it. The other has the entities, so that it
alone is made again when a door opens.
"""

from typing import Any, NamedTuple

import numpy as np

from vitrail.framework.errors import WarnOnce
from vitrail.framework.graphics.geometry import Geometry
from vitrail.framework.graphics.texture import Texture, lookup_table
from vitrail.framework.math.color import to_linear
from vitrail.framework.math.matrices import Floats
from vitrail.systems.bounce_light.bvh import BVH, Work, build_hierarchy
from vitrail.systems.bounce_light.scenery import Scenery, glow_of
from vitrail.systems.bounce_light.swatches import Swatches, plan_swatches
from vitrail.systems.render.record.programs import is_one_sided_glass

MAX_TRIANGLES = 1_000_000  # in all the different meshes
_MAX_EMITTERS = 64  # that rays are aimed at; any others are only found by chance
_TRIANGLE_ROWS, _ENTITY_ROWS = 5, 6
_PRESENT, _CASTS, _OPAQUE, _CLOSED, _BOX, _UNLIT, _EXIT_ONLY, _ONE_SIDED = (1 << bit for bit in range(8))


class _Shape(NamedTuple):
    tree: BVH
    triangles: Floats
    is_box: bool


class RayScene(NamedTuple):
    keywords: set[str]
    values: dict[str, Any]
    swatches: Swatches
    bounds: Floats


class RaySceneBuilder:
    def __init__(self) -> None:
        self._shapes: dict[Geometry, _Shape] = {}
        self._starts: dict[Geometry, int] = {}
        self._table: Texture | None = None

    def build(self, scenery: Scenery, warn: WarnOnce) -> Work[RayScene]:
        rows, geometries = scenery.rows, [geometry for geometry, _ in scenery.kinds]
        distinct = sorted(dict.fromkeys(geometries), key=lambda each: each.triangle_count)
        totals = np.cumsum([each.triangle_count for each in distinct])
        fitting = distinct[: totals.searchsorted(MAX_TRIANGLES, "right")]
        if len(fitting) < len(distinct):
            warn(f"Bounced light has room for {MAX_TRIANGLES:,} triangles, so it ignores the densest meshes.")
        if self._table is None or not self._shapes.keys() >= set(fitting):
            yield from self._add_shapes(fitting)

        swatches, (low, high) = plan_swatches(scenery), scenery.boxes
        margin = 1e-5 * np.abs(scenery.boxes).max(axis=(0, 2))[:, None]
        tree = yield from build_hierarchy(low - margin, high + margin, 1)
        facts = [
            (self._starts.get(each[0], 0), self._flags(*each), glow_of(each[1])) for each in scenery.kinds
        ]
        starts, flags, glows = np.array(facts)[rows.kinds].T
        entities = np.zeros((len(starts), _ENTITY_ROWS, 4), np.float32)
        entities[:, :3] = _inverses(rows.matrices)
        flags = flags + _CASTS * rows.casts * (flags > 0)
        entities[:, 3, :3] = np.column_stack([starts, flags, swatches.numbers])
        entities[:, 4] = np.where(swatches.has_color[:, None], 1, to_linear(rows.colors))
        radii = np.linalg.norm(high - low, axis=1) / 2
        emitters = np.argsort(-glows * radii**2, kind="stable")[: min(int((glows > 0).sum()), _MAX_EMITTERS)]
        entities[emitters, 5] = np.column_stack([(low + high) / 2, radii])[emitters]

        first = 2 * len(tree.nodes)
        table = np.concatenate([tree.placed(0, first, _ENTITY_ROWS), entities[tree.order].reshape(-1, 4)])
        aims = first + _ENTITY_ROWS * tree.order.argsort()[emitters]
        values = {
            "u_ray_meshes": self._table,
            "u_ray_entities": lookup_table(table, "entities for rays"),
            "u_emitters": np.pad(aims, (0, _MAX_EMITTERS - len(aims))),
        }
        has_triangles = not all(each.is_box for each in self._shapes.values())
        return RayScene({"VT_HAS_TRIANGLES"} if has_triangles else set(), values, swatches, scenery.bounds)

    def _add_shapes(self, geometries: list[Geometry]) -> Work[None]:
        shapes, starts, parts, start = {}, {}, [np.empty((0, 4), np.float32)], 0
        for geometry in geometries:
            shapes[geometry] = shape = self._shapes.get(geometry) or (yield from _shape_of(geometry))
            starts[geometry], first = start, start + 2 * len(shape.tree.nodes)
            parts += [shape.tree.placed(start, first, _TRIANGLE_ROWS), shape.triangles]
            start = first + len(shape.triangles)
        self._shapes, self._starts = shapes, starts
        self._table = lookup_table(np.concatenate(parts), "meshes for rays")

    def _flags(self, geometry: Geometry, material: Any) -> int:
        if geometry not in self._shapes:
            return 0
        is_solid = material.blend is None and material.alpha == "opaque"
        is_opaque = is_solid and material.shader is None
        is_one_sided = is_solid and material.cull == "back" and not geometry.has_inside
        return int(
            _PRESENT
            + _OPAQUE * is_opaque
            + _ONE_SIDED * is_one_sided
            + _CLOSED * (is_one_sided and geometry.is_closed)
            + _BOX * self._shapes[geometry].is_box
            + _UNLIT * (material.shading == "unlit")
            + _EXIT_ONLY * is_one_sided_glass(material, geometry)
        )


def _shape_of(geometry: Geometry) -> Work[_Shape]:
    """A triangle is a corner and two edges, each with a part of its colour after it, and then its UVs."""
    corners = geometry.positions[geometry.indices]
    is_cube = len(corners) == 12 and bool((np.abs(corners) == 0.5).all())
    is_box = is_cube and geometry.is_closed and geometry.colors is None
    if is_box:  # which needs no search: it has one node, and then its triangles by the face that they are on
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        faces = 2 * np.abs(normals).argmax(axis=1) + (normals.sum(axis=1) < 0)
        tree = BVH(np.full((1, 2, 4), -1, np.float32), faces.argsort(kind="stable"))
    else:
        margin = 1e-5 * np.abs(geometry.bounds).max()
        tree = yield from build_hierarchy(corners.min(axis=1) - margin, corners.max(axis=1) + margin, 2)
    # A leaf always tries two triangles, so an empty one follows the last.
    triangles = np.zeros((len(corners) + 1, _TRIANGLE_ROWS, 4), np.float32)
    indices = geometry.indices[tree.order]
    triangles[:-1, :3, :3] = corners[tree.order]
    triangles[:, 1:3] -= triangles[:, :1]
    colors = geometry.colors
    triangles[:-1, :3, 3] = 1 if colors is None else to_linear(colors)[indices, :3].mean(axis=1)
    if geometry.uvs is not None:
        triangles.reshape(len(triangles), -1)[:-1, 12:18] = geometry.uvs[indices].reshape(-1, 6)
    yield len(corners)
    return _Shape(tree, triangles.reshape(-1, 4), is_box)


def _inverses(matrices: Floats) -> Floats:
    """A mesh that is scaled flat along one axis is given a little depth, since it still stops light."""
    axes = matrices[:, :, :3].astype(float).swapaxes(1, 2)
    across = np.cross(np.roll(axes, -1, axis=1), np.roll(axes, -2, axis=1))
    axes = np.where((axes == 0).all(axis=2, keepdims=True), across * 1e-5, axes).swapaxes(1, 2)
    is_usable = np.abs(np.linalg.det(axes)) > 1e-30
    turns = np.linalg.inv(np.where(is_usable[:, None, None], axes, np.eye(3) * 1e-12))
    return np.concatenate([turns, -turns @ matrices[:, :, 3:]], axis=2).astype(np.float32)
