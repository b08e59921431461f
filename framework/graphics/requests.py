"""Commands as users record them. A pipeline turns each into device commands when it knows the camera."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from vitrail.framework.graphics.texture import RenderTexture, Texture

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


def name_of(value: object) -> str:
    if type(value) is tuple and all(isinstance(each, str | Texture) for each in value):
        return " + ".join(map(name_of, value))
    return value.name if isinstance(value, Texture) else str(value)


@dataclass(frozen=True, slots=True)
class Request:
    """A call of a command, such as `blit`, with its arguments checked and made immutable."""

    call: str
    arguments: dict[str, Any]

    def __str__(self) -> str:
        given = (f"{name}={name_of(value)}" for name, value in self.arguments.items() if value is not None)
        return f"{self.call} {', '.join(given)}"
