"""What a camera or a light sees, and the way between the world and the screen."""

import functools
import math
from collections.abc import Hashable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from vitrail.components.camera import Camera
from vitrail.components.environment import Screen
from vitrail.components.ray import Ray
from vitrail.components.transform import Transform
from vitrail.framework import checks
from vitrail.framework.engine.world import World
from vitrail.framework.frame_cache import lazy
from vitrail.framework.math import matrices
from vitrail.framework.math.matrices import Floats, Matrix
from vitrail.framework.math.rect import Rect
from vitrail.framework.math.vec3 import Vec3, VectorLike, vector

# Pictures are drawn with their top row first, so Y points down in clip space.
_FLIP = np.diag([1.0, -1.0, 1.0, 1.0])
lens_of = attrgetter("fov", "height", "near", "far", "projection", "jitter", "clip_plane", "pixels_per_unit")


_CORNERS = np.array([(x, y, z, 1.0) for z in (-1, 1) for x in (-1, 1) for y in (-1, 1)])  # of clip space
_ENDLESS = 1e6  # metres, for a projection that has no far plane
# From a uv and a stored depth to clip space, for depth that is stored as usual and for reversed depth.
_FROM_STORED = [
    np.array([[2, 0, 0, -1], [0, 2, 0, -1], [0, 0, 2 * way, -way], [0, 0, 0, 1.0]]) for way in (1, -1)
]


class Lens(NamedTuple):
    """What follows from a projection alone."""

    # (3, 4, 4): from clip space, from depth as it is usually stored, and from reversed depth.
    inverses: Matrix
    near: float
    far: float
    spread: tuple[float, float]  # half the width and height: in perspective, of what is seen one metre ahead
    flips: bool  # it shows a mirror image
    z_from_w: tuple[float, ...]  # as shaders/common.glsl has it, or zeros


@functools.lru_cache(128)
def _lens(numbers: bytes) -> Lens:
    projection = np.frombuffer(numbers).reshape(4, 4)
    inverse = np.linalg.inv(_FLIP @ projection)
    corners = _CORNERS @ inverse.T
    is_finite = corners[:, 3] > 1e-12
    points = corners[:, :3] / np.where(is_finite, corners[:, 3], 1)[:, None]
    depths = np.where(is_finite, -points[:, 2], _ENDLESS)
    near, across = depths[:4].min(), np.abs(points[:4, :2])
    if projection[3, 3] == 0:
        near, across = max(near, 1e-4), np.abs(corners[:4, :2] / corners[:4, 2:3])
    z_from_w: tuple[float, ...] = 0, 0, 0, 0
    if projection[3, 3] == 0 and not projection[2:, :2].any():
        factor, offset = projection[2, 2] / projection[3, 2], projection[2, 3]
        z_from_w = factor, offset, (1 - factor) / 2, -offset / 2
    inverses = np.array([inverse, inverse @ _FROM_STORED[0], inverse @ _FROM_STORED[1]])
    return Lens(
        inverses,
        near,
        min(depths.max(), _ENDLESS),
        tuple(across.max(axis=0).tolist()),
        bool(np.linalg.det(projection[:2, :2]) < 0),
        z_from_w,
    )


def _shifted(projection: Matrix, x: float, y: float) -> Matrix:
    """With its picture moved right and down, by shares of its width and height."""
    return projection + np.outer((2 * x, -2 * y, 0, 0), projection[3]) if x or y else projection


@dataclass(eq=False)
class View:
    """Never changed."""

    pose: Matrix  # from the eye's space to the world's, with no scale
    projection: Matrix
    near: float
    far: float
    clip_plane: tuple[float, ...] | None = None  # with a unit normal
    jitter: tuple[float, float] = (0.0, 0.0)  # that is in the projection, as `_shifted` takes it

    @property
    def is_perspective(self) -> bool:
        return bool(self.projection[3, 3] == 0)

    @lazy
    def lens(self) -> Lens:
        return _lens(self.projection.tobytes())

    @lazy
    def matrix(self) -> Matrix:
        """From the world's space to the eye's."""
        inverse = self.pose.T.copy()  # which undoes a turn
        inverse[:3, 3], inverse[3, :3] = -(self.pose[:3, 3] @ self.pose[:3, :3]), 0
        return inverse

    @lazy
    def view_projection(self) -> Matrix:
        return _FLIP @ self.projection @ self.matrix

    @lazy
    def key(self) -> Hashable:
        """Equal for views that see the same."""
        return self.pose.tobytes(), self.projection.tobytes(), self.clip_plane

    @lazy
    def planes(self) -> Floats:
        planes = matrices.frustum_planes(self.view_projection)
        return planes if self.clip_plane is None else np.vstack([planes, self.clip_plane], dtype=np.float32)

    @lazy
    def steady(self) -> Matrix:
        """From the world to clip x, y and w, with no jitter, and the metres ahead."""
        x, y, _, w = _FLIP @ _shifted(self.projection, -self.jitter[0], -self.jitter[1]) @ self.matrix
        return np.array([x, y, w, -self.matrix[2]])

    def values(self, is_reversed: bool, jitter: tuple[float, float]) -> dict[str, Any]:
        """The uniform block of shaders/common.glsl, which has each matrix column by column.

        This further jitter is too small to matter to culling, so all that is cached by view can ignore it.
        """
        shifted = _shifted(self.projection, *jitter)
        lens, projection = _lens(shifted.tobytes()), _FLIP @ shifted
        inverses, block = lens.inverses, np.zeros((7, 4, 4), np.float32)
        block[:3] = self.matrix.T, projection.T, (projection @ self.matrix).T
        block[3:6] = self.pose.T, inverses[0].T, inverses[1 + is_reversed].T
        block[6, :2] = lens.z_from_w, self.clip_plane or (0, 0, 0, 1)
        return {"vt_View": block.tobytes(), "vt_flips": lens.flips}


# Each face's right, up and back. OpenGL's faces are mirror images of what a camera inside the cube sees.
_FACE_TURNS = np.array([
    [(0, 0, 1), (0, 1, 0), (-1, 0, 0)], [(0, 0, -1), (0, 1, 0), (1, 0, 0)],
    [(-1, 0, 0), (0, 0, -1), (0, -1, 0)], [(-1, 0, 0), (0, 0, 1), (0, 1, 0)],
    [(-1, 0, 0), (0, 1, 0), (0, 0, -1)], [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
])  # fmt: skip


def camera_view(camera: Camera, world_matrix: Matrix, size: tuple[int, int], face: int | None = None) -> View:
    """A `face` of a cube looks along an axis of the world, whichever way the camera is turned."""
    width, height, pose = max(size[0], 1), max(size[1], 1), matrices.rigid(world_matrix)
    near, far = camera.near, camera.far
    if face is not None:
        near, pose[:3, :3] = max(near, 1e-3), _FACE_TURNS[face].T
        projection = matrices.perspective(90, -1, near, far)
    elif camera.projection is not None:
        projection = np.array(camera.projection)
        near, far = _lens(projection.tobytes())[1:3]
    elif camera.height is None:
        projection = matrices.perspective(camera.fov, width / height, near, far)
    elif camera.pixels_per_unit is not None:
        zoom = max(int(height / (camera.height * camera.pixels_per_unit) + 1e-6), 1)
        pixels = zoom * camera.pixels_per_unit
        projection = matrices.orthographic(width / pixels, height / pixels, near, far)
        # The picture's corner, and not its middle, goes on the grid, since a side may have an odd length.
        corner = pose[:3, 3] @ pose[:3, :2] * pixels - (width / 2, height / 2)
        pose[:3, 3] += pose[:3, :2] @ (np.floor(corner + 0.5) - corner) / pixels
    else:
        projection = matrices.orthographic(camera.height * (width / height), camera.height, near, far)
    plane, jitter = camera.clip_plane, (camera.jitter[0] / width, camera.jitter[1] / height)
    unit = None if plane is None else tuple(part / math.hypot(*plane[:3]) for part in plane)
    return View(pose, _shifted(projection, *jitter), near, far, unit, jitter)


def camera_rect(camera: Camera, screen: Screen) -> Rect:
    """The pixels of its target, or of the screen, that a camera draws."""
    size = screen.size if camera.target is None else camera.target.size
    return Rect(0, 0, *size).part(tuple(camera.viewport))


def world_to_screen(world: World, camera: SupportsIndex, point: VectorLike) -> Vec3:
    """Where a camera shows a point: pixels from the screen's top left, and z, the metres in front of it.

    z is negative for a point behind the camera.
    """
    view, rect = _view_and_rect(world, camera)
    position = (*vector("point", point), 1)
    x, y, _, w = view.view_projection @ position
    w = w or 1e-12
    return Vec3(
        rect.x + (x / w + 1) / 2 * rect.width,
        rect.y + (y / w + 1) / 2 * rect.height,
        -view.matrix[2] @ position,
    )


def screen_to_ray(world: World, camera: SupportsIndex, pixel: VectorLike) -> Ray:
    """The ray from a camera's near plane through a point such as `input.mouse_position`."""
    return ray_through(*_view_and_rect(world, camera), checks.numbers("pixel", pixel, 2, 3))


def ray_through(view: View, rect: Rect, pixel: tuple[float, ...]) -> Ray:
    x, y = pixel[:2]
    clip = 2 * (x - rect.x) / max(rect.width, 1) - 1, 2 * (y - rect.y) / max(rect.height, 1) - 1
    ends = np.linalg.solve(view.view_projection, np.array([(*clip, -1, 1), (*clip, 0, 1)]).T)
    start, further = (Vec3(*end) for end in (ends[:3] / ends[3]).T)
    return Ray(start, (further - start).normalized())


def _view_and_rect(world: World, entity: SupportsIndex) -> tuple[View, Rect]:
    camera = world.get(entity, Camera)
    rect = camera_rect(camera, world.resources[Screen])
    return camera_view(camera, world.get(entity, Transform).world_matrix, rect.size), rect
