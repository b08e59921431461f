"""The tiles of the chunks that some camera sees, as billboards. The rest of a map costs nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.maps.tile_layer import TileLayer
from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import ENTITY, Block
from vitrail.framework.ecs.columnar import hidden_fields
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.instances import Matrices
from vitrail.framework.maps.grid import (
    CHUNK,
    CLEAR,
    DIAGONAL,
    DOWN,
    FINE,
    FLIPS,
    NUMBER,
    RIGHT,
    TURNS,
    TileGrid,
)
from vitrail.framework.maps.layout import TileLayout
from vitrail.framework.maps.tileset import Tileset
from vitrail.framework.math.matrices import frozen
from vitrail.framework.reflection.registry import describe
from vitrail.systems.render.extract.batch_keys import BatchKeys
from vitrail.systems.render.extract.billboards import TILE_TURNS, billboard_key, billboards, lower_is_later
from vitrail.systems.render.extract.renderables import Renderables, layers_of
from vitrail.systems.render.extract.scene import Scene
from vitrail.systems.render.extract.viewers import camera_views
from vitrail.systems.render.view import View
from vitrail.systems.transforms import Poses

Array = NDArray[Any]

_HIDDEN = hidden_fields(TileLayer)
_FIELDS = tuple(describe(TileLayer).columns.values())
_LAYOUT = _HIDDEN.grid, _HIDDEN.tileset, _HIDDEN.layout, _HIDDEN.cell_width, _HIDDEN.cell_height
_LOOK = TileLayer.order, TileLayer.y_sort, TileLayer.layer


@dataclass(frozen=True, eq=False)
class _Chunks:
    """Of all the visible layers of a block, each with a box around it."""

    rows: Array
    keys: Array
    middles: Array
    halves: Array


@dataclass(frozen=True, eq=False)
class _Tiles:
    records: Array
    animated: list[int]
    overlaps: bool
    atlases: list[Atlas]  # all that they may show


def visible_tiles(world: World, scene: Scene) -> Iterator[Renderables]:
    cache, blocks = scene.cache, world.resources[Storage].blocks(Transform, TileLayer)
    views = tuple(camera_views(world, cache))
    for block, poses in zip(blocks, scene.matrices.of(blocks), strict=True):
        stamp = block, block.changed_at(*_FIELDS)
        chunks = cache.get((stamp, "chunks"), partial(_chunks, block))
        boxes = cache.get((chunks, poses), partial(_placed, chunks, poses))
        for row, keys in cache.get((boxes, views), partial(_in_view, block, boxes, views)):
            grid, tileset, layout, *cell = (block.read(each).item(row) for each in _LAYOUT)
            tiles = cache.get(
                (grid, keys, tileset, layout), partial(_tiles, grid, keys, tileset, layout, cell)
            )
            timelines = map(tileset.animations.get, tiles.animated)
            shown = tuple(each.frames[each.step_at(world.time.elapsed)] for each in timelines)
            if len(tiles.records):
                matrix = poses.matrices.array[row]
                key = stamp, row, tiles, shown, matrix.tobytes(), tuple(map(Atlas.as_drawn, tiles.atlases))
                yield cache.get(key, partial(_renderables, block, row, tiles, shown, matrix))


def _chunks(block: Block) -> _Chunks:
    parts = [(np.empty(0, int), np.empty((0, 2), int), np.empty((0, 3)), np.empty((0, 3)))]
    for row in np.flatnonzero(block.read(TileLayer.visible)).tolist():
        grid, tileset, layout, *cell = (block.read(each).item(row) for each in _LAYOUT)
        keys = np.array(list(grid.chunks), int).reshape(-1, 2)
        middles = np.zeros((len(keys), 3))
        middles[:, :2] = (layout.corners(keys * CHUNK) + layout.steps.sum(axis=0) * (CHUNK - 1) / 2) * cell
        # One more cell allows for a stagger, and half as much again of a tile for one that is turned.
        half = (np.abs(layout.steps).sum(axis=0) * (CHUNK - 1) / 2 + layout.is_staggered) * cell
        halves = np.broadcast_to([*half + 1.5 * tileset.reach + grid.largest_shift, 0], middles.shape)
        parts += [(np.full(len(keys), row), keys, middles, halves)] if tileset.atlases else []
    return _Chunks(*map(np.concatenate, zip(*parts, strict=True)))


def _placed(chunks: _Chunks, poses: Poses) -> _Chunks:
    matrices = poses.matrices.array[chunks.rows]
    middles = np.einsum("nij,nj->ni", matrices[:, :, :3], chunks.middles) + matrices[:, :, 3]
    return _Chunks(
        chunks.rows, chunks.keys, middles, np.einsum("nij,nj->ni", np.abs(matrices[:, :, :3]), chunks.halves)
    )


def _in_view(
    block: Block, boxes: _Chunks, views: tuple[tuple[View, frozenset[int]], ...]
) -> list[tuple[int, Any]]:
    """Each layer's row, and the keys of its chunks."""
    is_seen, layers = np.zeros(len(boxes.rows), bool), block.read(TileLayer.layer)[boxes.rows]
    for view, drawn in views:
        normals, mask = view.planes[:, :3], sum(1 << each for each in drawn)
        reaches = (normals @ boxes.middles.T + np.abs(normals) @ boxes.halves.T >= -view.planes[:, 3:]).all(
            axis=0
        )
        is_seen |= reaches & (np.int64(mask) >> layers & 1 > 0)
    found: dict[int, list[tuple[int, ...]]] = {}
    for row, key in zip(boxes.rows[is_seen].tolist(), boxes.keys[is_seen].tolist(), strict=True):
        found.setdefault(row, []).append(tuple(key))
    return [(row, tuple(keys)) for row, keys in found.items()]


def _tiles(grid: TileGrid, keys: Any, tileset: Tileset, layout: TileLayout, cell: list[float]) -> _Tiles:
    tiles = np.concatenate([grid.chunks[each].tiles for each in keys])
    tiles = tiles[tileset.pictures[tiles[:, NUMBER], 0] >= 0]
    used = np.unique(tiles[:, NUMBER])
    lies_across = cell[0] != cell[1] and (tiles[:, TURNS] & DIAGONAL).any()
    sticks_out = (tileset.sizes[used] > cell).any() or tileset.offsets[used].any() or grid.largest_shift
    overlaps = bool(sticks_out or lies_across or not layout.is_square)
    if overlaps:
        tiles = tiles[layout.back_to_front(tiles[:, :2])]
    animated = [each for each in used.tolist() if each in tileset.animations]
    shown = np.concatenate([used, *(tileset.animations[each].frames for each in animated)])
    return _Tiles(
        tiles, animated, overlaps, [tileset.atlases[each] for each in set(tileset.pictures[shown, 0])]
    )


def _renderables(block: Block, row: int, tiles: _Tiles, shown: tuple[int, ...], matrix: Array) -> Renderables:
    _, tileset, layout, width, height, order, y_sort, layer = (
        block.read(each).item(row) for each in (*_LAYOUT, *_LOOK)
    )
    records, count, cell = tiles.records.copy(), len(tiles.records), (width, height)
    for number, now in zip(tiles.animated, shown, strict=True):
        records[tiles.records[:, NUMBER] == number, NUMBER] = now
    (atlases, frames), sizes = tileset.pictures[records[:, NUMBER]].T, tileset.sizes[records[:, NUMBER]]
    corners = layout.corners(records[:, :2]) * cell
    middles = corners + tileset.middles(records) + records[:, RIGHT : DOWN + 1] * (1 / FINE, -1 / FINE)
    # A diamond or a hexagon has neighbours in front of it that reach higher than its bottom.
    feet = corners if layout.orientation == "orthogonal" else corners + np.divide(cell, 2)
    used, index = np.unique(atlases, return_inverse=True)
    colors = np.tile(block.read(TileLayer.color)[row], (count, 1))
    colors[:, 3] *= 1 - records[:, CLEAR] / FINE
    centers, stretch = (
        (matrix[:, :2] @ middles.T + matrix[:, 3:]).astype(np.float32),
        np.linalg.norm(matrix[:, :2]),
    )
    # All rows have the layer's own origin, so that two tiles' vertices come out exactly the same.
    matrices = np.repeat(matrix[None], count, axis=0)
    if (warps := tileset.warps(records)) is not None:
        matrices[:, :, :2] = matrix[:, :2] @ warps
        middles = np.linalg.solve(warps, middles[..., None])[..., 0]
    return billboards(
        BatchKeys(
            [billboard_key(tileset.atlases[each].as_drawn(), order) for each in used],
            index if len(used) > 1 else None,
        ),
        Poses(
            Matrices(matrices),
            centers,
            np.full(count, stretch, np.float32),
            None,
        ),
        frozen(colors),
        layers_of(np.full(count, layer), np.ones(count, bool)),
        sizes.max(axis=1).astype(np.float32),
        inputs=frozen(
            np.column_stack([frames, middles, (records[:, TURNS] & FLIPS) * TILE_TURNS]).astype(np.float32)
        ),
        ties=lower_is_later(feet @ matrix[1, :2] + matrix[1, 3]) if y_sort else np.arange(count),
        as_one=not (y_sort or (tiles.overlaps and len(used) > 1)),
        owners=np.full(count, block.read(ENTITY)[row]),
    )
