"""How a feature records commands of its own, before the cameras or after them."""

from collections.abc import Callable
from typing import Any

from vitrail.framework.graphics.texture import RenderTexture, Texture
from vitrail.framework.reflection.registry import Transient
from vitrail.systems.render.record.encoder import Encoder
from vitrail.systems.render.record.pass_context import PassContext
from vitrail.systems.render.record.state import IndirectLight


class RenderHooks(Transient):
    """A resource."""

    def __init__(self) -> None:
        # Before any camera. It gives the same object for as long as its keywords and values last.
        self.indirect_light: Callable[[Encoder], IndirectLight | None] | None = None
        # What to draw over the finished cameras, while some entity has the component that is the key.
        self.overlays: dict[type, Callable[[Encoder, RenderTexture], None]] = {}
        # For an effect. What these record is reused until its fields change, unless they call `never_reuse`.
        self.view_effects: dict[type, Callable[[Any], tuple[set[str], dict[str, Any]]]] = {}
        self.scene_effects: dict[type, Callable[[PassContext, Any], None]] = {}
        self.image_effects: dict[type, Callable[[PassContext, Any, Texture], None]] = {}
