"""How a feature gets what it has onto the screen."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from vitrail.framework.ecs.world import World
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.reflection.registry import Transient

if TYPE_CHECKING:
    from vitrail.systems.render.chunks import Chunk
    from vitrail.systems.render.encoder import Encoder
    from vitrail.systems.render.scene import Scene


@dataclass
class RenderHooks(Transient):
    """A resource. Each function is called while the world has the component or resource that is its key."""

    extractors: "dict[type, Callable[[World, Scene], Iterable[Chunk]]]" = field(default_factory=dict)
    overlays: "dict[type, Callable[[Encoder, RenderTexture], None]]" = field(default_factory=dict)
