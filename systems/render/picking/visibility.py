"""Where on the screen an entity shows, found by picking at the pixels where it might."""

from collections.abc import Iterator
from typing import SupportsIndex

import numpy as np

from vitrail.components.layers import ALL_LAYERS
from vitrail.components.material import Material
from vitrail.framework import checks
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.math.matrices import Array
from vitrail.framework.math.rect import Rect
from vitrail.systems.render.extract.scene import Scene
from vitrail.systems.render.picking.pick import pick_among, placed, screen_cameras
from vitrail.systems.render.view import View

_TRIANGLES, _GRID = 48, 20


def is_visible(world: World, entity: SupportsIndex) -> bool:
    """Whether some of it, or of a descendant, is on the screen with nothing solid in front.

    It tries a few hundred pixels, so a sliver of less than a twentieth of its width can be missed.
    """
    return any(pixels_showing(checks.instance("world", world, World), entity, through_glass=True))


def pixels_showing(world: World, entity: SupportsIndex, through_glass: bool) -> Iterator[tuple[float, float]]:
    family = set(world.resources[Storage].hierarchy.family(world.resources[Storage].alive(entity)))

    def counts(met: int, material: Material) -> bool:
        return met in family or not through_glass or material.alpha in ("opaque", "clip")

    scene: Scene = world.resources[Scene]
    scene.update()
    cameras, tried = screen_cameras(world), set()
    sources = [each for each in scene.renderables if each.is_pickable]
    for _, view, rect in cameras:
        for source in sources:
            for row in np.flatnonzero(np.isin(np.asarray(source.entities), list(family))).tolist():
                triangles = source.keys.of_row(row).mesh.geometry.indices
                for pixel in _samples(placed(view, source, row)[0], triangles, view, rect):
                    if pixel not in tried:
                        tried.add(pixel)
                        hit = pick_among(sources, cameras, pixel, ALL_LAYERS, counts)
                        if hit is not None and hit.entity in family:
                            yield pixel


def _samples(points: Array, triangles: Array, view: View, rect: Rect) -> list[tuple[float, float]]:
    """Pixel centres, from the middle outwards: a grid over its outline, and triangles for what is thin."""
    if not len(triangles):
        return []
    middles = points[triangles[:: len(triangles) // _TRIANGLES + 1]].mean(axis=1)
    clip = np.insert(np.concatenate([points, middles]), 3, 1, axis=1) @ view.view_projection.T
    ahead = clip[:, 3] > 0
    flat = clip[:, :2] / np.where(ahead, clip[:, 3], 1e-9)[:, None]
    low, high = np.clip([flat.min(axis=0), flat.max(axis=0)] if ahead.all() else [[-1, -1], [1, 1]], -1, 1)
    if not ahead.any() or (low == high).any():
        return []
    grid = np.stack(np.meshgrid(*np.linspace(low, high, 2 * _GRID + 1)[1::2].T), axis=-1).reshape(-1, 2)
    spots = np.concatenate([grid, flat[len(points) :]])
    spots = spots[(np.abs(spots) < 1).all(axis=1)]
    spots = spots[np.argsort(np.linalg.norm(spots - (low + high) / 2, axis=1), kind="stable")]
    pixels = np.floor((spots + 1) / 2 * rect.size) + np.add((rect.x, rect.y), 0.5)
    return [(x, y) for x, y in pixels.tolist()]
