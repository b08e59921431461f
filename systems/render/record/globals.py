"""The shader values that command buffers set for every draw."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics.params import for_uniform
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.math.color import Color, linear_color


class Global(NamedTuple):
    value: Any
    where: str  # the command that set it
    released: bool = False


def shader_value(value: Any) -> Any:
    return linear_color(Color(value)) if isinstance(value, str | Color) else value


def globals_read(entries: Mapping[str, Global], shader: Shader, own: Collection[str]) -> list[Any]:
    """The values that a shader takes from the globals, each checked against its declaration."""
    found = []
    for name, uniform in shader.source.uniforms.items():
        if name in entries and name not in own:
            value, where, released = entries[name]
            try:
                if released:
                    raise ArgumentError(
                        f"The temporary {value.name!r} was released. Release it after this draw."
                    )
                for_uniform(name, uniform, value, Sampler())
            except ArgumentError as error:
                raise ArgumentError(
                    f"{shader.name} cannot read the global {name!r}. {where} set it. {error}"
                ) from None
            found.append(value)
    return found
