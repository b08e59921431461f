"""What a camera or a light sees, and the way between the world and the screen."""

from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np

from vitrail.components.camera import Camera
from vitrail.components.environment import Screen
from vitrail.components.transform import Transform
from vitrail.framework import checks
from vitrail.framework.ecs.world import World
from vitrail.framework.frame_cache import lazy
from vitrail.framework.math import matrices
from vitrail.framework.math.matrices import Floats, Matrix
from vitrail.framework.math.ray import Ray
from vitrail.framework.math.rect import Rect
from vitrail.framework.math.vec3 import Vec3, VectorLike, vector

# Pictures are drawn with their top row first, so Y points down in clip space.
_FLIP = np.diag([1.0, -1.0, 1.0, 1.0])


@dataclass(eq=False)
class View:
    """Never changed."""

    pose: Matrix  # from the eye's space to the world's, with no scale
    projection: Matrix
    near: float
    far: float

    @property
    def is_perspective(self) -> bool:
        return bool(self.projection[3, 3] == 0)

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
    def key(self) -> bytes:
        """Equal for views that see the same."""
        return self.pose.tobytes() + self.projection.tobytes()

    @lazy
    def planes(self) -> Floats:
        return matrices.frustum_planes(self.view_projection)

    @lazy
    def values(self) -> dict[str, Any]:
        """The uniform block of shaders/common.glsl, which has each matrix column by column."""
        block = np.array([self.matrix, _FLIP @ self.projection, self.view_projection, self.pose], np.float32)
        return {"vt_View": block.swapaxes(1, 2).tobytes()}


def camera_view(camera: Camera, world_matrix: Matrix, size: tuple[int, int]) -> View:
    aspect = max(size[0], 1) / max(size[1], 1)
    if camera.height is None:
        projection = matrices.perspective(camera.fov, aspect, camera.near, camera.far)
    else:
        projection = matrices.orthographic(camera.height * aspect, camera.height, camera.near, camera.far)
    return View(matrices.rigid(world_matrix), projection, camera.near, camera.far)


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
