"""Runs a user's `effect` function over the picture."""

from collections.abc import Mapping
from dataclasses import field
from typing import Annotated, Any

from vitrail.components.effects import Effect
from vitrail.components.material import Material
from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics.params import checked_params
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import a, settings
from vitrail.systems.render.record.context import RenderContext
from vitrail.systems.render.record.purity import pure

_SAMPLER = Sampler(wrap="clamp", mipmaps=False)


@register_type(name="CustomEffect")
@settings
class CustomEffect(Effect):
    """Runs a shader's `vec4 effect(vec2 uv)`, which reads the picture from `source`."""

    shader: Annotated[Shader, a(Shader)]
    params: Annotated[dict[str, Any], a(Mapping)] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        if self.shader.kind != "effect":
            raise ArgumentError(
                f"A CustomEffect needs `vec4 effect(vec2 uv)`, which {self.shader.name} lacks."
            )
        checked_params(self.shader, self.params)

    @property
    def stack_kind(self) -> Shader:
        return self.shader

    @pure
    def render(self, context: RenderContext, source: str, target: str) -> None:
        # The shader's file may have lost a uniform since the parameters were given.
        params = {name: value for name, value in self.params.items() if name in self.shader.source.uniforms}
        context.blit(source, target, Material.unlit(shader=self.shader, params=params, sampler=_SAMPLER))

    def _save_(self) -> dict[str, Any]:
        return {"shader": self.shader, "params": dict(self.params)}
