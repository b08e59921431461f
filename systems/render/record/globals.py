"""The shader values that command buffers set for every draw."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics.params import for_uniform
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.color import Color, linear_color


class Global(NamedTuple):
    value: Any
    where: str  # the command that set it
    released: bool = False


class Globals:
    def __init__(self, lasting: Mapping[str, Global]) -> None:
        self.entries = dict(lasting)

    def set(self, name: str, value: Any, where: str) -> None:
        self.entries[name] = Global(Color(value) if isinstance(value, str) else value, where)

    def release(self, texture: Texture) -> None:
        for name, entry in self.entries.items():
            if entry.value is texture:
                self.entries[name] = entry._replace(released=True)

    def values(self) -> dict[str, Any]:
        return {
            name: linear_color(entry.value) if isinstance(entry.value, Color) else entry.value
            for name, entry in self.entries.items()
        }

    def read_by(self, shader: Shader, own: Collection[str]) -> list[Any]:
        """The values that a shader takes from here, each checked against its declaration."""
        found = []
        for name, uniform in shader.source.uniforms.items():
            if name in self.entries and name not in own:
                value, where, released = self.entries[name]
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
