"""The doors through which a feature gets what it has onto the screen."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from vitrail.framework.ecs.block_group import BlockGroup
from vitrail.framework.engine.world import World
from vitrail.framework.graphics.texture import RenderTexture, Texture
from vitrail.framework.reflection.registry import Transient

if TYPE_CHECKING:
    from vitrail.systems.render.extract.batch_keys import BatchKeys
    from vitrail.systems.render.extract.renderables import Deformation, Renderables
    from vitrail.systems.render.extract.scene import Scene
    from vitrail.systems.render.record.encoder import Encoder
    from vitrail.systems.render.record.pass_context import PassContext

    Deformer = Callable[[World, Scene, Mapping[BlockGroup, BatchKeys]], Mapping[BlockGroup, Deformation]]


@dataclass(frozen=True, eq=False)
class Surroundings:
    keywords: frozenset[str]
    values: Mapping[str, Any]
    layers: frozenset[int] = frozenset(range(32))  # a camera that draws none of these is elsewhere


class RenderHooks(Transient):
    """A resource. Each function is called only while there is something of the class that is its key."""

    def __init__(self) -> None:
        # For a component or a resource: what to draw, which is then culled and sorted with the meshes.
        self.extractors: dict[type, Callable[[World, Scene], Iterable[Renderables]]] = {}
        # For any of some components: how they bend the meshes of each group of blocks.
        self.deformers: dict[tuple[type, ...], Deformer] = {}
        # Before any camera: it gives keywords and values for all that is lit, as one object while they last.
        self.surroundings: Callable[[Encoder], Surroundings | None] | None = None
        # For a component: what to draw over the finished cameras.
        self.overlays: dict[type, Callable[[Encoder, RenderTexture], None]] = {}
        # For an effect. What these record is reused until its fields change, unless they call `never_reuse`.
        # The first gives keywords and values to every draw of the camera. The second runs after the opaque
        # scene, in the order of this dictionary. The third draws the picture that it is given, filtered.
        self.view_effects: dict[type, Callable[[Any], tuple[set[str], dict[str, Any]]]] = {}
        self.scene_effects: dict[type, Callable[[PassContext, Any], None]] = {}
        self.image_effects: dict[type, Callable[[PassContext, Any, Texture], None]] = {}
