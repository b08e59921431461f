"""Commands as users record them. A pipeline turns each into device commands when it knows the camera."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from vitrail.framework.graphics.commands import BeginGroup, Clear, DrawMesh, EndGroup
from vitrail.framework.graphics.texture import Face, RenderTexture, TargetFormat, Texture

Target: TypeAlias = str | RenderTexture

BUILT_IN_TARGETS = (
    "camera_color",
    "camera_depth",
    "gbuffer",
    "gbuffer_color",
    "gbuffer_normal",
    "gbuffer_material",
    "gbuffer_emission",
    "shadow_map",
)


# These are drawn when first read. They are not reserved, so a temporary of the same name hides one.
DRAWN_ON_DEMAND = "camera_normal", "camera_motion"


def _name(value: object) -> str:
    if type(value) is tuple and all(isinstance(each, str | Texture) for each in value):
        return " + ".join(map(_name, value))
    return value.name if isinstance(value, Texture) else str(value)


@dataclass(frozen=True, slots=True)
class UseTarget:
    target: Target | tuple[Target, ...]
    depth: Target | None
    face: Face | None = None

    def __str__(self) -> str:
        return f"set_target {_name(self.target)}" + ("" if self.depth is None else f" + {_name(self.depth)}")


@dataclass(frozen=True, slots=True)
class UseViewport:
    fractions: tuple[float, ...]

    def __str__(self) -> str:
        return f"set_viewport {self.fractions}"


@dataclass(frozen=True, slots=True)
class UseCamera:
    entity: int

    def __str__(self) -> str:
        return f"set_camera {self.entity}"


@dataclass(frozen=True, slots=True)
class DrawRenderers:
    layers: frozenset[int] | None
    queues: tuple[int, int]
    material: Any
    keep_shape: bool = False

    def __str__(self) -> str:
        layers = "the camera's layers" if self.layers is None else f"layers {sorted(self.layers)}"
        override = "" if self.material is None else f", with {self.material}"
        return f"draw_renderers in {layers}, queues {self.queues[0]} to {self.queues[1]}{override}"


@dataclass(frozen=True, slots=True)
class Blit:
    source: str | Texture
    target: Target
    material: Any

    def __str__(self) -> str:
        through = "" if self.material is None else f" through {self.material}"
        return f"blit {_name(self.source)} to {_name(self.target)}{through}"


@dataclass(frozen=True, slots=True)
class GetTemporary:
    name: str
    size: tuple[int, int] | None
    scale: float
    format: TargetFormat
    mipmaps: bool = False

    def __str__(self) -> str:
        return f"get_temporary {self.name}"


@dataclass(frozen=True, slots=True)
class GetShadowMap:
    name: str
    light: int

    def __str__(self) -> str:
        return f"get_shadow_map {self.name} of light {self.light}"


@dataclass(frozen=True, slots=True)
class ReleaseTemporary:
    name: str

    def __str__(self) -> str:
        return f"release_temporary {self.name}"


@dataclass(frozen=True, slots=True)
class SetGlobal:
    name: str
    value: Any

    def __str__(self) -> str:
        return f"set_global {self.name} to {_name(self.value)}"


@dataclass(frozen=True, slots=True)
class SetGlobalTexture:
    name: str
    texture: str | Texture

    def __str__(self) -> str:
        return f"set_global_texture {self.name} to {_name(self.texture)}"


Request: TypeAlias = (
    UseTarget
    | UseViewport
    | UseCamera
    | Clear
    | DrawMesh
    | DrawRenderers
    | Blit
    | GetTemporary
    | GetShadowMap
    | ReleaseTemporary
    | SetGlobal
    | SetGlobalTexture
    | BeginGroup
    | EndGroup
)
