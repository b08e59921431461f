"""Gives each TileLayer its colliders: for each region, one mesh with no edges between its tiles."""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail import Collider, Mesh, TileLayer, Transform, World
from vitrail.components.maps.tile_layer import MAKE_UP, TileCollider
from vitrail.extend import Transient, blocks, group_rows, next_tick
from vitrail.framework.maps.grid import COLUMN, DIAGONAL, FLIP_X, FLIP_Y, NUMBER, ROW, TURNS, Chunk
from vitrail.framework.maps.layout import SQUARES, TileLayout
from vitrail.framework.maps.tileset import Tileset
from vitrail.framework.math.outlines import edges_and_triangles, extruded, merged, rectangle

Array = NDArray[Any]

_OPTIONS = "solid", "one_way", "collides", "friction", "collider_layer"
_FIELDS = *MAKE_UP, *(getattr(TileLayer, each) for each in _OPTIONS)
_REGION = 10  # chunks. An edit makes one region anew. Few maps are larger, so few have even this seam
_SQUARE = [each + 0.5 for each in edges_and_triangles([rectangle(1, 1)])]
_NONE, _SOLID, _ONE_WAY = range(3)


class TileColliders(Transient):
    """It only remembers what it has looked at. What each collider was made from is on its entity."""

    def __init__(self) -> None:
        self._tick = 0
        self._seen: tuple[object, object] = None, None

    def fit(self, world: World) -> None:
        if (seen := _changes(world)) != self._seen:
            # If colliders have come or gone by another hand, as by a restore, any layer's may be out of date.
            since = self._tick if seen[1] == self._seen[1] else 0
            changed = [each.entities[each.changed_rows(since, *_FIELDS)] for each in blocks(world, TileLayer)]
            for entity in sorted(np.concatenate([np.empty(0, int), *changed]).tolist()):
                if world.has(entity, TileLayer):
                    _fit(world, entity, world.get(entity, TileLayer))
            parents = {each: world.parent(each) for each, _ in world.query(TileCollider)}
            orphans = [each for each, up in parents.items() if not (up and world.has(up, TileLayer))]
            world.despawn_many(orphans)
            self._seen, self._tick = _changes(world), next_tick()


def _changes(world: World) -> tuple[object, object]:
    layers = [(each, each.changed_at(*_FIELDS)) for each in blocks(world, TileLayer)]
    return layers, [(each, each.changed_at(TileCollider.made_from)) for each in blocks(world, TileCollider)]


def _fit(world: World, entity: int, layer: TileLayer) -> None:
    tileset, grid, *cell, layout = (each.stored(layer) for each in MAKE_UP)
    regions, existing = defaultdict[Any, list[Chunk]](list), defaultdict[Any, list[int]](list)
    roles = _roles(layer, tileset)
    for (column, row), chunk in sorted(grid.chunks.items()) if roles.any() else ():
        regions[(column + 1) // _REGION, (row + 1) // _REGION].append(chunk)
    for child in world.children(entity):
        if world.has(child, TileCollider):
            mark = world.get(child, TileCollider)
            existing[(mark.column, mark.row), mark.made_from].append(child)
    options: Any = {"friction": layer.friction, "layer": layer.collider_layer}
    shapes = *cell, [each.shapes for each in tileset.facts.values()], *([] if layout == SQUARES else [layout])
    for region, chunks in regions.items():
        facts = repr(([each.checksum for each in chunks], options, shapes)).encode() + roles.tobytes()
        if existing.pop((region, made_from := zlib.crc32(facts) >> 1), None) is not None:
            continue
        tiles = np.concatenate([each.tiles for each in chunks])
        for role in (_SOLID, _ONE_WAY):
            if len(own := tiles[roles[tiles[:, NUMBER]] == role]):
                parts = zip(*_outlines(own, tileset, layout, np.array(cell)), strict=True)
                edges, triangles = map(np.concatenate, parts)
                if collider := outline_collider(edges, triangles, options | {"one_way": role == _ONE_WAY}):
                    mark = TileCollider(region[0], region[1], made_from)
                    world.spawn(Transform(), collider, mark, parent=entity)
    world.despawn_many([child for each in existing.values() for child in each])


def outline_collider(edges: Array, triangles: Array, options: Any) -> Collider | None:
    edges = merged(edges)
    if options["one_way"]:
        edges, triangles = edges[edges[:, 1, 0] < edges[:, 0, 0]], triangles[:0]
    return Collider.mesh(Mesh(*extruded(edges, triangles)), **options) if len(edges) else None


def _roles(layer: TileLayer, tileset: Tileset) -> Array:
    """For each of its tileset's tiles."""
    roles = np.full(len(tileset), _NONE, np.uint8)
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
    for rows in group_rows(shaped[:, NUMBER] * 32 + shaped[:, TURNS]):
        number, turns = shaped[rows[0], [NUMBER, TURNS]].tolist()
        flips = [-1 if turns & each else 1 for each in (FLIP_X, FLIP_Y)]
        turn = np.array([(0, -1), (-1, 0)] if turns & DIAGONAL else np.eye(2)) * flips
        if (warps := tileset.warps(shaped[rows[:1]])) is not None:
            turn = turn @ warps[0].T
        middles = layout.corners(shaped[rows, :2]) * cell + tileset.middles(shaped[rows[:1]])
        parts = edges_and_triangles([np.array(each) @ turn for each in tileset.facts[number].shapes])
        yield [(each + middles[:, None, None]).reshape(-1, *each.shape[1:]) for each in parts]
    if len(whole) and layout.is_staggered:
        corners = layout.corners(np.unique(whole[:, :2], axis=0))
        parts = edges_and_triangles([layout.outline])
        yield [((each + corners[:, None, None]) * cell).reshape(-1, *each.shape[1:]) for each in parts]
    elif len(whole):
        # Such a grid is a square one that was sheared or turned, so the same rectangles cover it.
        corners, sizes = _blocks(whole[:, COLUMN], whole[:, ROW])
        shear = layout.steps * [[1], [-1]]
        origin = layout.middles(np.zeros((1, 2), int))[0] - layout.steps.sum(axis=0) / 2
        placed = ((each * sizes[:, None, None] + corners[:, None, None]) @ shear + origin for each in _SQUARE)
        edges, triangles = ((each * cell).reshape(-1, *each.shape[2:]) for each in placed)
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
    corners = np.column_stack([start[firsts] + left, -(row[firsts] + top + heights)])
    return corners, np.column_stack([(end - start)[firsts], heights])
