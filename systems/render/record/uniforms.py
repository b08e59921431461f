"""Who is looking, with the lights, shadows and fog that go with that."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from vitrail.components.camera import Camera
from vitrail.components.environment import Environment
from vitrail.framework.frame_cache import lazy
from vitrail.framework.graphics.commands import DrawMesh, SetValues
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.settings import values_of
from vitrail.systems.render.cull.lights import Lighting, cull_lights
from vitrail.systems.render.extract.sky import ambient_light
from vitrail.systems.render.queue.draw_list import DrawLists
from vitrail.systems.render.record.state import RenderState
from vitrail.systems.render.shadows.fitting import ShadowLayout
from vitrail.systems.render.view import View


@dataclass(eq=False)
class ViewUniforms:
    """Never changed. Draws depend on its keywords alone, so they stay good as its values differ."""

    name: str
    view: View
    layers: Collection[int]
    lighting: Lighting | None = None
    keywords: frozenset[str] = frozenset()
    lit_keywords: frozenset[str] = frozenset()  # left out for unlit materials, to spare variants
    values: Mapping[str, Any] = field(default_factory=dict)
    camera: View | None = None  # for a light: the view whose shadows it draws
    follows_target: int | None = None  # the camera of a set_camera, whose aspect is that of each new target
    shadow_layers: Collection[int] | None = None  # by default, the same as `layers`
    is_reversed: bool = False  # whether cameras store depth so
    jitter: tuple[float, float] = (0.0, 0.0)  # that effects ask for, as shares of the viewport
    # By the entity of each light, the most important first: the texture, the layer of it, and the layout.
    shadow_maps: Mapping[int, tuple[RenderTexture, int, ShadowLayout]] = field(default_factory=dict)

    @property
    def casters(self) -> Collection[int]:
        return self.layers if self.shadow_layers is None else self.shadow_layers

    @lazy
    def command(self) -> SetValues:
        return SetValues(self.name, {**self.view.values(self.is_reversed, self.jitter), **self.values})


class LiveCamera:
    """What may differ about a camera in every frame, and is therefore no part of a pass's inputs."""

    camera: Camera
    uniforms: ViewUniforms  # which each pass starts with
    seen_before: View  # in the last frame

    def __init__(self, draw_lists: DrawLists) -> None:
        self._draw_lists = draw_lists
        self.culled: dict[frozenset[int] | None, list[DrawMesh]] = {}  # in this frame

    def cull(self, layers: frozenset[int] | None) -> list[DrawMesh]:
        if layers not in self.culled:
            wanted = self.uniforms.layers if layers is None else layers
            self.culled[layers] = self._draw_lists.of(self.uniforms.view, wanted).draws
        return self.culled[layers]


def environment_key(environment: Environment) -> object:
    """Equal for as long as the sky and the ambient light are the same."""
    return values_of(environment), environment.panorama and environment.panorama.version


def lit_uniforms(state: RenderState, entity: int, view: View, layers: Collection[int]) -> ViewUniforms:
    lights, environment = state.scene.lights, state.world.resources[Environment]
    key = lights, None if lights.are_directional else view.key
    lighting = state.cache.get(key, lambda: cull_lights(lights, view, state.warn))
    sky = environment_key(environment)
    keywords, values = state.cache.get(("ambient", sky), lambda: ambient_light(environment))
    if (indirect := state.indirect_light) is not None and not indirect.layers.isdisjoint(layers):
        keywords, values = keywords | indirect.keywords, {**values, **indirect.values}
    name = f"view of camera {entity}, with {lighting.count} light{'s' * (lighting.count != 1)}"
    clipping = frozenset(["VT_CLIP_PLANE"] if view.clip_plane else [])
    return ViewUniforms(
        name,
        view,
        layers,
        lighting,
        clipping,
        lighting.keywords | keywords,
        lighting.values | values,
        is_reversed=state.depth_style.is_reversed,
    )
