"""What one App's renderer keeps, and shares among the cameras of a frame."""

from typing import Any

from vitrail.framework.ecs.world import World
from vitrail.framework.errors import WarnOnce
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.stopwatch import Stopwatch
from vitrail.systems.render.pool import Pool
from vitrail.systems.render.scene import Scene
from vitrail.systems.render.shadows.maps import ShadowMaps


class RenderState:
    def __init__(self, world: World) -> None:
        self.world = world
        self.cache = FrameCache()
        self.scene = world.resources.add(Scene(world, self.cache))
        self.pool = Pool(self.cache)
        self.shadow_maps = ShadowMaps()
        self.warn = WarnOnce()
        self.globals: dict[str, Any] = {}  # those set by `app.execute`, which last
        self.stopwatch: Stopwatch | None = None  # for the time that each pass takes
        self.frame = 0  # counts every recording, of a frame or not
        self._fresh_shaders: set[Shader] = set()

    def begin(self) -> None:
        self.frame += 1
        self._fresh_shaders.clear()
        self.scene.update()

    def refresh(self, shader: Shader) -> None:
        """Look at a shader's files, at most once a frame."""
        if shader not in self._fresh_shaders:
            self._fresh_shaders.add(shader)
            shader._reload_if_changed()
