"""The commands that a device executes: small immutable values that read well when printed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from vitrail.framework.graphics.instances import Instances, InstanceTable
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.graphics.state import BoundProgram
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.math.color import Color
from vitrail.framework.math.matrices import Floats
from vitrail.framework.math.rect import Rect


def whole(texture: RenderTexture) -> Rect:
    return Rect(0, 0, *texture.size)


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
        details = f", layer {self.layer}" if first.layers or first.is_cube else ""
        details += f", {first.samples}× MSAA" if first.samples > 1 else ""
        return f"set target {' + '.join(each.name for each in self.textures)}, {self.rect}{details}"


@dataclass(frozen=True, slots=True, eq=False)
class SetValues:
    """Give shader values, and perhaps the scene's instance table, to the rest of the buffer's draws."""

    what: str
    values: Mapping[str, Any]
    table: InstanceTable | None = None

    def __str__(self) -> str:
        return f"set {self.what}"


@dataclass(frozen=True, slots=True)
class Clear:
    color: Color | None
    depth: float | None

    def __str__(self) -> str:
        digits = "".join(f"{round(each * 255):02x}" for each in self.color or ())
        parts = [f"colour to #{digits}"] * bool(digits) + ["depth"] * (self.depth is not None)
        return "clear " + " and ".join(parts)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class DrawMesh:
    """Instances of one mesh with one material, drawn in order."""

    mesh: Mesh
    material: Any  # a Material, which the framework layer cannot name
    instances: Instances
    mirrored: bool = False
    receive_shadows: bool = True
    program: BoundProgram | None = None  # None until a pipeline gives the draw to a pass
    is_auxiliary: bool = False  # for a shadow map or the like, and not the camera's picture

    @property
    def count(self) -> int:
        return self.instances.stop - self.instances.start

    @property
    def colors(self) -> Floats:
        """Each instance's sRGB colour, as (count, 4)."""
        assert self.instances.table is not None
        return self.instances.table.colors(self.instances.listed)

    @property
    def matrices(self) -> Floats:
        """The top three rows of each instance's world matrix, as (count, 3, 4)."""
        assert self.instances.table is not None
        return self.instances.table.matrices(self.instances.listed)

    def reading(self, table: InstanceTable) -> "DrawMesh":
        """A draw of the scene, tied to the table of one frame, as users are given it."""
        own, flags = self.instances, (self.mirrored, self.receive_shadows)
        tied = Instances(own.rows, own.start, own.stop, own.table or table)
        return DrawMesh(self.mesh, self.material, tied, *flags, self.program, self.is_auxiliary)

    def __repr__(self) -> str:
        return f"draw {self.count} × {self.mesh.name}{' (mirrored)' * self.mirrored} with {self.material}"


@dataclass(frozen=True, slots=True, eq=False)
class DrawScreen:
    """Run a shader on every pixel of the target's rectangle, at the far plane."""

    what: str
    program: BoundProgram
    tiles: int = 0  # if any, it draws so many quads instead, which the shader places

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
    to_layer: int = 0

    def __str__(self) -> str:
        verb = "resolve" if self.source.samples > 1 else "copy"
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
