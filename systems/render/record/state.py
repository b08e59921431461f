"""What one App's renderer keeps, and shares among the cameras of a frame."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from vitrail.framework.engine.world import World
from vitrail.framework.errors import WarnOnce
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.commands import SetValues
from vitrail.framework.graphics.glsl import Source
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.graphics.texture import DepthStyle
from vitrail.framework.stopwatch import Stopwatch
from vitrail.systems.render.extract.renderables import Renderables
from vitrail.systems.render.extract.scene import Scene
from vitrail.systems.render.queue.draw_list import DrawLists
from vitrail.systems.render.record.globals import Global, shader_value
from vitrail.systems.render.shadows.maps import ShadowMaps


@dataclass(frozen=True, eq=False)
class IndirectLight:
    """Keywords and values for all that is lit."""

    keywords: frozenset[str]
    values: Mapping[str, Any]
    layers: frozenset[int] = frozenset(range(32))  # a camera that draws none of these is elsewhere


class LastFrame(NamedTuple):
    """For motion vectors."""

    renderables: list[Renderables]
    values: SetValues


class RenderState:
    frame_values: SetValues  # what every buffer of this frame starts with

    def __init__(self, world: World, reverses_depth: bool) -> None:
        self.world, self._time = world, world.time
        self.scene = world.resources.add(Scene(world))
        self.draw_lists, self.cache = DrawLists(self.scene), FrameCache()
        self.shadow_maps, self.warn = ShadowMaps(), WarnOnce()
        # Only for buffers that users never read as they are. Shadow maps need no more precision.
        self.depth_style = DepthStyle(reverses_depth)
        self.globals: dict[str, Global] = {}  # those set by `app.execute`, which last
        self.stopwatch: Stopwatch | None = None  # for the time that each pass takes
        self.before: LastFrame | None = None
        self.has_failed = False  # the last frame raised, so what it recorded may not have been drawn
        self.indirect_light: IndirectLight | None = None  # what the hook of that name gave for this frame
        self.frame = 0  # counts every recording, of a frame or not
        self.shaders: set[Shader] = set()  # users', that this frame has drawn with

    def begin(self) -> None:
        self.frame, self.shaders = self.frame + 1, set()
        self.scene.update()
        values = {"u_time": self._time.elapsed, **self.scene.values}
        if self.globals:
            values |= {name: shader_value(each.value) for name, each in self.globals.items()}
        name = "time and globals" if self.globals else "time"
        self.frame_values = SetValues(name, values, self.scene.table)

    def source_of(self, shader: Shader) -> Source:
        """It looks at the time of the shader's files once a frame, which needs no thread to watch them."""
        if shader not in self.shaders:
            self.shaders.add(shader)
            shader.reload_if_changed()
        return shader.source

    def age_caches(self) -> None:
        self.cache.end_frame()
        self.scene.cache.end_frame()
        self.draw_lists.end_frame()
