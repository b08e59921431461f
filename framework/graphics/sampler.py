"""How a texture is read."""

import math
from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal, TypeAlias

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError
from vitrail.framework.reflection.fields import Range, rare
from vitrail.framework.reflection.registry import checked, register_type

Filter: TypeAlias = Literal["linear", "nearest"]
Wrap: TypeAlias = Literal["repeat", "clamp", "mirror"]


@register_type(name="Sampler")
@dataclass(frozen=True, init=False)
class Sampler:
    """How a material reads its textures. Mipmaps keep distant surfaces from sparkling.

    `filter` may be a pair, for magnifying and for minifying, and `wrap` a pair for U and V. The mesh's
    UVs (its second ones, with `uv_set=1`) are multiplied by `scale`, turned by `rotation` degrees
    about the top left, and moved by `offset`: `scale=8` tiles a texture eight times each way.
    `anisotropy`, up to 16, keeps a surface sharp where it is seen at a slant.
    """

    filter: tuple[Filter, Filter]
    wrap: tuple[Wrap, Wrap]
    mipmaps: bool
    scale: tuple[float, float]
    rotation: float
    offset: tuple[float, float]
    uv_set: Annotated[int, Range(0, 1)]
    anisotropy: Annotated[int, Range(1, 16)] = rare(1, repr=False)
    _internal = "placement"

    @checks.keywords
    def __init__(
        self,
        filter: Filter | tuple[Filter, Filter] = "linear",
        wrap: Wrap | tuple[Wrap, Wrap] = "repeat",
        mipmaps: bool = True,
        *,
        scale: float | tuple[float, float] = 1.0,
        rotation: float = 0.0,
        offset: tuple[float, float] = (0.0, 0.0),
        uv_set: int = 0,
        anisotropy: int = 1,
    ) -> None:
        vars(self).update(
            filter=tuple(checks.option("filter", each, Filter) for each in _pair(filter)),
            wrap=tuple(checks.option("wrap", each, Wrap) for each in _pair(wrap)),
            mipmaps=checks.flag("mipmaps", mipmaps),
            scale=checks.one_or_each("scale", scale, 2),
            rotation=checks.number("rotation", rotation),
            offset=checks.numbers("offset", offset, 2),
            **checked(Sampler, uv_set=uv_set, anisotropy=anisotropy),
        )
        if self.anisotropy > 1 and not self.mipmaps:
            raise ArgumentError("anisotropy chooses among mipmaps, so it needs mipmaps=True.")

    def __repr__(self) -> str:
        shown = [each.name for each in fields(self) if each.repr or getattr(self, each.name) != each.default]
        return f"Sampler({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"

    @property
    def placement(self) -> tuple[tuple[float, ...], ...]:
        """As `placed_uv` in shaders/material.glsl takes it."""
        (x, y), angle = self.scale, math.radians(self.rotation)
        rows = (x * math.cos(angle), y * math.sin(angle)), (-x * math.sin(angle), y * math.cos(angle))
        return *((0, 0, *row) if self.uv_set else (*row, 0, 0) for row in rows), (*self.offset, 0, 0)


def _pair(value: Any) -> Any:
    return value if isinstance(value, tuple | list) and len(value) == 2 else [value] * 2
