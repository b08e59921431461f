"""The tiles of the chunks that some camera sees, as sprites. The rest of a map costs nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail import TileLayer, Transform, World
from vitrail.components.maps.tile_layer import MAKE_UP
from vitrail.extend import Block, Extraction, SpriteBatch, blocks, describe
from vitrail.framework.maps.grid import CHUNK, CLEAR, DIAGONAL, DOWN, FINE, FLIPS, NUMBER, RIGHT, TURNS

Array = NDArray[Any]

_FIELDS = tuple(describe(TileLayer).columns.values())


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
    is_mixed: bool  # they may show more than one atlas
    overlaps: bool


def visible_tiles(world: World, extraction: Extraction) -> Iterator[SpriteBatch]:
    found, views, cached = blocks(world, Transform, TileLayer), extraction.viewpoints(), extraction.cached
    for block, poses in zip(found, extraction.poses(found), strict=True):
        chunks = cached((block, "chunks"), tick := block.changed_at(*_FIELDS), _chunks, block)
        boxes = cached((block, "boxes"), (chunks, poses), _placed, chunks, poses.array)
        for row, keys in cached((block, "in view"), (boxes, views), _in_view, block, boxes, views):
            make_up, matrix = _make_up(block, row), poses.array[row]
            tiles = cached((block, row, "tiles"), (keys, make_up), _tiles, keys, make_up)
            timelines = map(make_up[0].animations.get, tiles.animated)
            shown = [each.frames[each.step_at(world.time.elapsed)] for each in timelines]
            if len(tiles.records):
                sorts = block.read(TileLayer.y_sort).item(row) or (tiles.overlaps and tiles.is_mixed)
                batch = cached((block, row), sorts, partial(SpriteBatch, pickable=False, sort=sorts))
                version = tick, tiles, shown, matrix.tobytes()
                yield cached(batch, version, _filled, batch, block, row, tiles, shown, matrix)


def _make_up(block: Block, row: int) -> list[Any]:
    """A layer's tileset, grid, cell width, cell height and layout."""
    return [block.read(each).item(row) for each in MAKE_UP]


def _chunks(block: Block) -> _Chunks:
    parts = [(np.empty(0, int), np.empty((0, 2), int), np.empty((0, 3)), np.empty((0, 3)))]
    for row in np.flatnonzero(block.read(TileLayer.visible)).tolist():
        tileset, grid, *cell, layout = _make_up(block, row)
        keys = np.array(list(grid.chunks), int).reshape(-1, 2)
        middles = np.zeros((len(keys), 3))
        middles[:, :2] = (layout.corners(keys * CHUNK) + layout.steps.sum(axis=0) * (CHUNK - 1) / 2) * cell
        # One more cell allows for a stagger, and half as much again of a tile for one that is turned.
        half = (np.abs(layout.steps).sum(axis=0) * (CHUNK - 1) / 2 + layout.is_staggered) * cell
        halves = np.broadcast_to([*half + 1.5 * tileset.reach + grid.largest_shift, 0], middles.shape)
        parts += [(np.full(len(keys), row), keys, middles, halves)] if tileset.atlases else []
    return _Chunks(*map(np.concatenate, zip(*parts, strict=True)))


def _placed(chunks: _Chunks, of_layers: Array) -> _Chunks:
    matrices = of_layers[chunks.rows]
    middles = np.einsum("nij,nj->ni", matrices[:, :, :3], chunks.middles) + matrices[:, :, 3]
    halves = np.einsum("nij,nj->ni", np.abs(matrices[:, :, :3]), chunks.halves)
    return _Chunks(chunks.rows, chunks.keys, middles, halves)


def _in_view(block: Block, boxes: _Chunks, views: list[Any]) -> list[tuple[int, Any]]:
    """Each layer's row, and the keys of its chunks."""
    is_seen, layers = np.zeros(len(boxes.rows), bool), block.read(TileLayer.layer)[boxes.rows]
    for view in views:
        normals, mask = view.planes[:, :3], sum(1 << each for each in view.layers)
        reaches = normals @ boxes.middles.T + np.abs(normals) @ boxes.halves.T >= -view.planes[:, 3:]
        is_seen |= reaches.all(axis=0) & (np.int64(mask) >> layers & 1 > 0)
    found: dict[int, list[tuple[int, ...]]] = {}
    for row, key in zip(boxes.rows[is_seen].tolist(), boxes.keys[is_seen].tolist(), strict=True):
        found.setdefault(row, []).append(tuple(key))
    return [(row, tuple(keys)) for row, keys in found.items()]


def _tiles(keys: Any, make_up: list[Any]) -> _Tiles:
    tileset, grid, width, height, layout = make_up
    tiles = np.concatenate([grid.chunks[each].tiles for each in keys])
    tiles = tiles[tileset.pictures[tiles[:, NUMBER], 0] >= 0]
    used = np.unique(tiles[:, NUMBER])
    lies_across = width != height and (tiles[:, TURNS] & DIAGONAL).any()
    sticks_out = (tileset.sizes[used] > (width, height)).any() or tileset.offsets[used].any()
    overlaps = bool(sticks_out or grid.largest_shift or lies_across or not layout.is_square)
    if overlaps:
        tiles = tiles[layout.back_to_front(tiles[:, :2])]
    animated = [each for each in used.tolist() if each in tileset.animations]
    shown = np.concatenate([used, *(tileset.animations[each].frames for each in animated)])
    return _Tiles(tiles, animated, len(set(tileset.pictures[shown, 0])) > 1, overlaps)


def _filled(
    batch: SpriteBatch, block: Block, row: int, tiles: _Tiles, shown: list[int], matrix: Array
) -> SpriteBatch:
    tileset, _, *cell, layout = _make_up(block, row)
    records, y_sort = tiles.records.copy(), block.read(TileLayer.y_sort).item(row)
    for number, now in zip(tiles.animated, shown, strict=True):
        records[tiles.records[:, NUMBER] == number, NUMBER] = now
    (atlases, frames), corners = tileset.pictures[records[:, NUMBER]].T, layout.corners(records[:, :2]) * cell
    middles = corners + tileset.middles(records) + records[:, RIGHT : DOWN + 1] * (1 / FINE, -1 / FINE)
    centers = matrix[:, :2] @ middles.T + matrix[:, 3:]
    if y_sort:
        # A diamond or a hexagon has neighbours in front of it that reach higher than its bottom.
        feet = corners if layout.orientation == "orthogonal" else corners + np.divide(cell, 2)
        centers[1] = feet @ matrix[1, :2] + matrix[1, 3]
    colors = np.tile(block.read(TileLayer.color)[row], (len(records), 1))
    colors[:, 3] *= 1 - records[:, CLEAR] / FINE
    # All rows have the layer's own origin, so that two tiles' vertices come out exactly the same.
    if (warps := tileset.warps(records)) is not None:
        matrix = np.repeat(matrix[None], len(records), axis=0)
        matrix[:, :, :2] = matrix[0, :, :2] @ warps
        middles = np.linalg.solve(warps, middles[..., None])[..., 0]
    return batch.set(
        atlas=np.fromiter(tileset.atlases, object)[atlases if tiles.is_mixed else atlases[0]],
        frame=frames,
        turns=records[:, TURNS] & FLIPS,
        matrix=matrix,
        offset=middles,
        center=centers.T,
        color=colors,
        y_sort=y_sort,
        rank=np.arange(len(records)),
        order=block.read(TileLayer.order)[row],
        layer=block.read(TileLayer.layer)[row],
        entity=block.entities[row],
    )
