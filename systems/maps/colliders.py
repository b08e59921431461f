"""Gives each TileLayer its colliders: for each region, one mesh with no edges between its tiles."""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.maps.tile_layer import TileCollider, TileLayer
from vitrail.components.physics.collider import Collider
from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import ENTITY
from vitrail.framework.ecs.columnar import hidden_fields
from vitrail.framework.ecs.rows import equal_runs
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.maps.grid import COLUMN, DIAGONAL, FLIP_X, FLIP_Y, NUMBER, ROW, TURNS, Chunk
from vitrail.framework.maps.layout import SQUARES, TileLayout
from vitrail.framework.maps.tileset import Tileset
from vitrail.framework.math.outlines import edges_and_triangles, extruded, merged, rectangle
from vitrail.framework.reflection.registry import Transient

Array = NDArray[Any]

_HIDDEN = hidden_fields(TileLayer)
_LAYOUT = _HIDDEN.grid, _HIDDEN.tileset, _HIDDEN.layout, _HIDDEN.cell_width, _HIDDEN.cell_height
_OPTIONS = (
    TileLayer.solid,
    TileLayer.one_way,
    TileLayer.collides,
    TileLayer.friction,
    TileLayer.collider_layer,
)
_REGION = 10  # chunks. An edit makes one region anew. Few maps are larger, so few have even this seam
_SQUARE = [each + 0.5 for each in edges_and_triangles([rectangle(1, 1)])]
_NONE, _SOLID, _ONE_WAY = range(3)


class TileColliders(Transient):
    """It only remembers what it has looked at. What each collider was made from is on its entity."""

    def __init__(self) -> None:
        self._stamp: object = None
        self._seen: dict[int, object] = {}

    def fit(self, world: World) -> None:
        storage = world.resources[Storage]
        blocks, fields = storage.blocks(TileLayer), (*_LAYOUT, *_OPTIONS)
        if (
            stamp := (storage.restored_at, [(each, each.changed_at(*fields)) for each in blocks])
        ) != self._stamp:
            before, self._seen = self._seen, {}
            rows = (
                row
                for each in blocks
                for row in zip(*(each.read(field).tolist() for field in (ENTITY, *fields)), strict=True)
            )
            for entity, *facts in sorted(rows):
                if before.get(entity) != (facts, storage.restored_at) and entity in world:
                    _fit(world, entity, world.get(entity, TileLayer))
                self._seen[entity] = facts, storage.restored_at
            marked = [each for each, _ in world.query(TileCollider)]
            world.despawn_many([each for each in marked if world.parent(each) not in self._seen])
            self._stamp = stamp


def _fit(world: World, entity: int, layer: TileLayer) -> None:
    roles, regions, existing = (
        _roles(layer),
        defaultdict[Any, list[Chunk]](list),
        defaultdict[Any, list[int]](list),
    )
    for (column, row), chunk in sorted(layer._grid.chunks.items()) if roles.any() else ():
        regions[(column + 1) // _REGION, (row + 1) // _REGION].append(chunk)
    for child in world.children(entity):
        if world.has(child, TileCollider):
            mark = world.get(child, TileCollider)
            existing[(mark.column, mark.row), mark.made_from].append(child)
    options: Any = {"friction": layer.friction, "layer": layer.collider_layer}
    shapes: Any = (
        layer._cell_width,
        layer._cell_height,
        [each.shapes for each in layer._tileset.facts.values()],
    )
    if layer._layout != SQUARES:
        shapes = *shapes, layer._layout
    for region, chunks in regions.items():
        made_from = (
            zlib.crc32(repr(([each.checksum for each in chunks], options, shapes)).encode() + roles.tobytes())
            >> 1
        )
        if existing.pop((region, made_from), None) is None:
            tiles, cell = (
                np.concatenate([each.tiles for each in chunks]),
                np.array([layer._cell_width, layer._cell_height]),
            )
            for role in (_SOLID, _ONE_WAY):
                if len(own := tiles[roles[tiles[:, NUMBER]] == role]):
                    edges, triangles = map(
                        np.concatenate, zip(*_outlines(own, layer._tileset, layer._layout, cell), strict=True)
                    )
                    if collider := outline_collider(
                        edges, triangles, options | {"one_way": role == _ONE_WAY}
                    ):
                        world.spawn(
                            Transform(),
                            collider,
                            TileCollider(region[0], region[1], made_from),
                            parent=entity,
                        )
    world.despawn_many([child for each in existing.values() for child in each])


def outline_collider(edges: Array, triangles: Array, options: Any) -> Collider | None:
    edges = merged(edges)
    if options["one_way"]:
        edges, triangles = edges[edges[:, 1, 0] < edges[:, 0, 0]], triangles[:0]
    return Collider.mesh(Mesh(*extruded(edges, triangles)), **options) if len(edges) else None


def _roles(layer: TileLayer) -> Array:
    """For each of its tileset's tiles."""
    tileset, roles = layer._tileset, np.full(len(layer._tileset), _NONE, np.uint8)
    roles[[number for number, each in tileset.facts.items() if each.shapes]] = _SOLID
    for role, word, chosen in ((_SOLID, "solid", layer.solid), (_ONE_WAY, "one_way", layer.one_way)):
        listed = [word, *(chosen if isinstance(chosen, tuple) else ())]
        numbers = [each for each in listed if isinstance(each, int) and 0 <= each < len(roles)]
        numbers += [number for number, each in tileset.facts.items() if each.is_any_of(listed)]
        roles[slice(None) if chosen is True else numbers] = role
    return roles * layer.collides


def _outlines(tiles: Array, tileset: Tileset, layout: TileLayout, cell: Array) -> Iterator[list[Array]]:
    """Edges and triangles."""
    has_shapes = np.isin(tiles[:, NUMBER], [number for number, each in tileset.facts.items() if each.shapes])
    shaped, whole = tiles[has_shapes], tiles[~has_shapes]
    for rows in equal_runs(shaped[:, NUMBER] * 32 + shaped[:, TURNS]) if len(shaped) else ():
        number, turns = shaped[rows[0], [NUMBER, TURNS]].tolist()
        turn = np.array([(0, -1), (-1, 0)] if turns & DIAGONAL else np.eye(2)) * [
            -1 if turns & each else 1 for each in (FLIP_X, FLIP_Y)
        ]
        if (warps := tileset.warps(shaped[rows[:1]])) is not None:
            turn = turn @ warps[0].T
        middles = layout.corners(shaped[rows, :2]) * cell + tileset.middles(shaped[rows[:1]])
        parts = edges_and_triangles([np.array(each) @ turn for each in tileset.facts[number].shapes])
        yield [(each + middles[:, None, None]).reshape(-1, *each.shape[1:]) for each in parts]
    if len(whole) and layout.is_staggered:
        corners = layout.corners(np.unique(whole[:, :2], axis=0))
        yield [
            ((each + corners[:, None, None]) * cell).reshape(-1, *each.shape[1:])
            for each in edges_and_triangles([layout.outline])
        ]
    elif len(whole):
        # Such a grid is a square one that was sheared or turned, so the same rectangles cover it.
        corners, sizes = _blocks(whole[:, COLUMN], whole[:, ROW])
        shear = layout.steps * [[1], [-1]]
        origin = layout.middles(np.zeros((1, 2), int))[0] - layout.steps.sum(axis=0) / 2
        for_cells = (
            (each * sizes[:, None, None] + corners[:, None, None]) @ shear + origin for each in _SQUARE
        )
        edges, triangles = ((each * cell).reshape(-1, *each.shape[2:]) for each in for_cells)
        yield [edges, triangles] if np.linalg.det(shear) > 0 else [edges[:, ::-1], triangles[:, ::-1]]


def _blocks(columns: Array, rows: Array) -> tuple[Array, Array]:
    """Rectangles that cover these cells, as their bottom left corners and sizes, with Y up."""
    left, top = columns.min(), rows.min()
    filled = np.zeros((np.ptp(rows) + 1, np.ptp(columns) + 1), np.int8)
    filled[rows - top, columns - left] = 1
    row, ends = np.nonzero(np.diff(filled, prepend=0, append=0))
    row, start, end = (runs := np.stack([row[::2], ends[::2], ends[1::2]]))[:, np.lexsort(runs)]
    firsts = np.flatnonzero(np.r_[True, (np.diff(start) != 0) | (np.diff(end) != 0) | (np.diff(row) != 1)])
    heights = np.diff(firsts, append=len(row))
    return np.column_stack([start[firsts] + left, -(row[firsts] + top + heights)]), np.column_stack(
        [(end - start)[firsts], heights]
    )
