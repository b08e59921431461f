"""The commands that a device executes: small immutable values that read well when printed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.graphics.state import Paint
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.math.color import Color
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.framework.math.rect import Rect


def whole(texture: RenderTexture) -> Rect:
    return Rect(0, 0, *texture.size)


@dataclass(frozen=True, slots=True, eq=False)
class Instances:
    """A run of rows from read-only arrays. A device uploads an array once, however many runs use it."""

    matrices: Floats  # (rows, 3, 4)
    colors: Floats  # (rows, 4), sRGB
    properties: Floats | None  # (rows, 4, 4): a vec4 for each of a shader's properties
    start: int
    stop: int
    poses: Floats | None = None  # (rows, 4): where a row's joints and morph weights are in `u_poses`

    def __len__(self) -> int:
        return self.stop - self.start


def pack_properties(columns: list[NDArray[Any]]) -> Floats:
    """Up to four columns of up to four numbers a row, as `Instances.properties`."""
    packed = np.zeros((len(columns[0]), 4, 4), np.float32)
    for slot, column in enumerate(columns):
        values = column if column.ndim == 2 else column[:, None]
        packed[:, slot, : values.shape[1]] = values
    return packed


@dataclass(frozen=True, slots=True)
class SetTarget:
    """Draw into a rectangle of these textures. Nothing, clears included, touches a pixel outside it."""

    colors: tuple[RenderTexture, ...]
    depth: RenderTexture | None
    rect: Rect
    layer: int = 0

    @property
    def textures(self) -> tuple[RenderTexture, ...]:
        return self.colors if self.depth is None else (*self.colors, self.depth)

    def __str__(self) -> str:
        first = self.textures[0]
        details = f", layer {self.layer}" if first._layers else ""
        details += f", {first._samples}× MSAA" if first._samples > 1 else ""
        return f"set target {' + '.join(each.name for each in self.textures)}, {self.rect}{details}"


@dataclass(frozen=True, slots=True, eq=False)
class SetValues:
    """Give shader values to the rest of the buffer's draws."""

    what: str
    values: Mapping[str, Any]

    def __str__(self) -> str:
        return f"set {self.what}"


@dataclass(frozen=True, slots=True)
class Clear:
    color: Color | None
    depth: float | None

    def __str__(self) -> str:
        parts = (
            []
            if self.color is None
            else ["colour to #" + "".join(f"{round(c * 255):02x}" for c in self.color)]
        )
        return "clear " + " and ".join(parts + ["depth"] * (self.depth is not None))


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class DrawMesh:
    """Instances of one mesh with one material, drawn in order."""

    mesh: Mesh
    material: Any  # a Material, which the framework layer cannot name
    instances: tuple[Instances, ...]
    mirrored: bool = False
    receive_shadows: bool = True
    paint: Paint | None = None  # None until a pipeline gives the draw to a pass
    is_auxiliary: bool = False  # for a shadow map or the like, and not the camera's picture

    @property
    def count(self) -> int:
        return sum(map(len, self.instances))

    @property
    def colors(self) -> Floats:
        """Each instance's sRGB colour, as (count, 4)."""
        return frozen(np.concatenate([each.colors[each.start : each.stop] for each in self.instances]))

    @property
    def matrices(self) -> Floats:
        """The top three rows of each instance's world matrix, as (count, 3, 4)."""
        return frozen(np.concatenate([each.matrices[each.start : each.stop] for each in self.instances]))

    def __repr__(self) -> str:
        return f"draw {self.count} × {self.mesh.name}{' (mirrored)' * self.mirrored} with {self.material}"


@dataclass(frozen=True, slots=True, eq=False)
class DrawScreen:
    """Run a shader on every pixel of the target's rectangle, at the far plane."""

    what: str
    paint: Paint

    def __str__(self) -> str:
        return f"draw {self.what}"


@dataclass(frozen=True, slots=True)
class Copy:
    """Copy a rectangle between textures of one format, merging MSAA samples. The target stays bound."""

    source: RenderTexture
    rect: Rect
    target: RenderTexture
    to: tuple[int, int]
    layer: int = 0

    def __str__(self) -> str:
        verb = "resolve" if self.source._samples > 1 else "copy"
        return f"{verb} {self.source.name}, {self.rect}, to {self.target.name}"


@dataclass(frozen=True, slots=True)
class BeginGroup:
    name: str

    def __str__(self) -> str:
        return f"{self.name}:"


@dataclass(frozen=True, slots=True)
class EndGroup:
    pass


Command: TypeAlias = SetTarget | SetValues | Clear | DrawMesh | DrawScreen | Copy | BeginGroup | EndGroup
