"""What is under a pixel, found from the triangles that are drawn. It needs no collider and no OpenGL."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.camera import Camera, cameras_in_order
from vitrail.components.environment import Screen
from vitrail.components.layers import layer_set
from vitrail.components.material import Material
from vitrail.components.ray import Hit, Ray
from vitrail.components.transform import Transform
from vitrail.framework import checks
from vitrail.framework.ecs.ids import EntityId
from vitrail.framework.engine.world import World
from vitrail.framework.graphics.texture import RenderTexture, Texture
from vitrail.framework.math.rect import Rect
from vitrail.framework.math.vec3 import Vec3, VectorLike
from vitrail.systems.render.extract.renderables import Renderables
from vitrail.systems.render.extract.scene import Scene
from vitrail.systems.render.view import View, camera_rect, camera_view, ray_through


@checks.keywords
def pick(
    world: World,
    pixel: VectorLike | None = None,
    layers: Collection[int] | None = None,
    *,
    everything: bool = False,
) -> Hit | None:
    """The mesh or sprite at a pixel, by default the mouse's, through the topmost camera that shows one.

    With `everything`, it also finds tiles, WorldLabels and the particles of Emitters.
    """
    x, y = world.input.mouse_position if pixel is None else checks.numbers("pixel", pixel, 2, 3)[:2]
    wanted = layer_set("layers", range(32) if layers is None else layers)
    scene: Scene = world.resources[Scene]
    scene.update()
    everything = checks.flag("everything", everything)
    sources = [each for each in scene.renderables if each.is_pickable or everything]
    return pick_among(sources, screen_cameras(world), (x, y), wanted)


def screen_cameras(world: World) -> list[tuple[Camera, View, Rect]]:
    """The topmost first."""
    found = []
    for entity, camera in reversed(cameras_in_order(world)):
        if camera.target is None:
            rect = camera_rect(camera, world.resources[Screen])
            matrix = world.get(entity, Transform).world_matrix
            found.append((camera, camera_view(camera, matrix, rect.size), rect))
    return found


def pick_among(
    sources: list[Renderables],
    cameras: list[tuple[Camera, View, Rect]],
    pixel: tuple[float, float],
    layers: frozenset[int],
    counts: Callable[[int, Material], bool] = lambda entity, material: True,
) -> Hit | None:
    for camera, view, rect in cameras:
        if rect.holds(pixel):
            mask = sum(1 << n for n in layers.intersection(camera.layers))
            hit = _nearest(sources, view, ray_through(view, rect, pixel), mask, counts)
            if hit is not None or camera.clear in ("color", "skybox"):
                return hit
    return None


def placed(view: View, source: Renderables, row: int) -> tuple[NDArray[Any], Any]:
    """One row's vertices in the world, and their UVs."""
    geometry = source.keys.of_row(row).mesh.geometry
    if source.place is not None:
        return source.place(source, row, geometry, view)
    (matrix,) = source.poses.matrices.take(np.array([row]))
    return geometry.positions.astype(float) @ matrix[:, :3].T + matrix[:, 3], geometry.uvs


def _nearest(
    sources: list[Renderables], view: View, ray: Ray, mask: int, counts: Callable[[int, Material], bool]
) -> Hit | None:
    reach = (view.far - view.near) / -ray.direction.dot(view.pose[:3, 2])
    start = 0.0
    if view.clip_plane is not None:
        height = ray.origin.dot(view.clip_plane[:3]) + view.clip_plane[3]
        climb = ray.direction.dot(view.clip_plane[:3])
        if climb > 0:
            start = max(-height / climb, 0)
        elif height < 0:
            return None
        elif climb < 0:
            reach = min(reach, -height / climb)
    found: list[tuple[int, Hit]] = []
    for entry, source, row in sorted(_candidates(sources, view, ray, mask), key=lambda each: each[0]):
        if entry > reach:
            break
        assert source.entities is not None
        entity, material = EntityId(source.entities[row]), source.keys.of_row(row).material
        if material.color_mask and counts(entity, material):
            met = _meet(ray, view, source, row, start)
            if met is not None and met[0] <= reach:
                found.append((material.queue, Hit(entity, ray.at(met[0]), met[1], met[0])))
                if material.depth_write:
                    reach = min(reach, _just_past(met[0]))
    # Of those that nothing hides, the one drawn last shows: the highest queue, the nearest, the newest.
    found = [(queue, hit) for queue, hit in found if hit.distance <= reach]
    if not found:
        return None
    last_queue = max(queue for queue, _ in found)
    hits = [hit for queue, hit in found if queue == last_queue]
    reach = _just_past(min(hit.distance for hit in hits))
    return max((hit for hit in hits if hit.distance <= reach), key=lambda hit: hit.entity)


def _just_past(distance: float) -> float:
    return distance * (1 + 1e-6) + 1e-6


def _candidates(
    sources: list[Renderables], view: View, ray: Ray, mask: int
) -> Iterator[tuple[float, Renderables, int]]:
    """The rows whose spheres the ray meets, and how soon."""
    for source in sources:
        if source.entities is not None and (shown := source.shown.rows_in(mask)) is not False:
            offsets = source.spheres.centers - np.array(ray.origin)[:, None]
            radii = source.spheres.radii * 1.001  # or rounding would lose a ray through a mesh's very corner
            along = np.dot(ray.direction, offsets)
            (rows,) = np.nonzero(shown & ((offsets**2).sum(axis=0) - along**2 <= radii**2) & (along > -radii))
            rows, _ = source.seen_from(view.pose[:3, 3], rows[source.entities[rows] > 0])
            yield from ((along[row] - radii[row], source, row) for row in rows.tolist())


def _meet(ray: Ray, view: View, source: Renderables, row: int, start: float) -> tuple[float, Vec3] | None:
    """The distance to a row's first triangle from `start` on that shows, and its normal."""
    mesh, material, _ = source.keys.of_row(row)
    if not mesh.geometry.triangle_count:
        return None
    triangles, (points, uvs) = mesh.geometry.indices, placed(view, source, row)
    facing = -1 if source.mirrored is not None and source.mirrored[row] else 1
    a, b, c = (points - ray.origin)[triangles.T]
    shares = np.column_stack([np.cross(*edge) @ ray.direction for edge in ((b, c), (c, a), (a, b))])
    totals = shares.sum(axis=1)
    cull = "off" if material.two_pass else material.cull
    sides = {"back": totals * facing < 0, "front": totals * facing > 0, "off": totals != 0}[cull]
    is_inside = (shares * np.sign(totals)[:, None] >= -1e-9 * np.abs(totals)[:, None]).all(axis=1)
    (met,) = np.nonzero(sides & is_inside)
    normals = np.cross(b[met] - a[met], c[met] - a[met])
    distances = (normals * a[met]).sum(axis=1) / totals[met]
    for number in np.argsort(distances).tolist():
        each = met[number]
        uv = None if uvs is None else shares[each] / totals[each] @ uvs[triangles[each]]
        if distances[number] >= start and (uv is None or _shows(material, uv)):
            return float(distances[number]), Vec3(*normals[number] * -np.sign(totals[each])).normalized()
    return None


def _shows(material: Material, uv: NDArray[Any]) -> bool:
    """False in a texture's holes."""
    texture: Texture | None = material.texture
    if texture is None or isinstance(texture, RenderTexture) or material.alpha == "opaque":
        return True
    sampler = material.samplers.get("texture", material.sampler)
    placement = np.array(sampler.placement)
    uv = placement[:2] @ np.tile(uv, 2) + placement[2, :2]
    wrapped = [
        {"repeat": at % 1, "clamp": at, "mirror": 1 - abs(at % 2 - 1)}[wrap]
        for at, wrap in zip(uv, sampler.wrap, strict=True)
    ]
    x, y = np.clip(np.multiply(wrapped, texture.size), 0, np.subtract(texture.size, 1)).astype(int)
    alpha = texture.pixels[y, x, 3] / (255 if texture.pixels.dtype == np.uint8 else 1)
    return bool(alpha >= (material.cutoff if material.alpha == "clip" else 0.02))
