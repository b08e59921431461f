"""For features that extract only what is near a camera, or in its view."""

from functools import partial

from vitrail.components.camera import cameras_in_order
from vitrail.components.environment import Screen
from vitrail.components.transform import Transform
from vitrail.framework.engine.world import World
from vitrail.framework.frame_cache import FrameCache
from vitrail.systems.render.view import View, camera_rect, camera_view, lens_of


def camera_views(world: World, cache: FrameCache) -> list[tuple[View, frozenset[int]]]:
    """With each one's layers. A view is the same object for as long as it sees the same."""
    found = []
    for entity, camera in cameras_in_order(world):
        matrix, size = (
            world.get(entity, Transform).world_matrix,
            camera_rect(camera, world.resources[Screen]).size,
        )
        for face in range(6) if camera.target is not None and camera.target.is_cube else [None]:
            key = "view", matrix.tobytes(), size, face, lens_of(camera)
            found.append(
                (cache.get(key, partial(camera_view, camera, matrix, size, face)), frozenset(camera.layers))
            )
    return found
