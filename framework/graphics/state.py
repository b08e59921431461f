"""What a draw needs besides its geometry: fixed-function state, keywords and values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from vitrail.framework.graphics.shader import Shader
from vitrail.framework.graphics.stencil import Compare, Stencil
from vitrail.framework.graphics.texture import Sampled, Texture

Cull: TypeAlias = Literal["back", "front", "off"]
BlendOp: TypeAlias = Literal["add", "subtract", "reverse_subtract", "min", "max"]
Factor: TypeAlias = Literal[
    "zero",
    "one",
    "src_color",
    "one_minus_src_color",
    "dst_color",
    "one_minus_dst_color",
    "src_alpha",
    "one_minus_src_alpha",
    "dst_alpha",
    "one_minus_dst_alpha",
]


class BlendState(NamedTuple):
    source: Factor
    target: Factor | Literal["src1_color"]  # which is the shader's second output
    # By default alpha records coverage, so what is opaque stays opaque.
    source_alpha: Factor = "one"
    target_alpha: Factor = "one_minus_src_alpha"
    op: BlendOp = "add"
    alpha_op: BlendOp = "add"


OVER = BlendState("one", "one_minus_src_alpha")  # for premultiplied colour


class State(NamedTuple):
    cull: Cull = "off"
    blend: BlendState | None = None
    depth_test: Compare = "always"  # by distance, however the target stores depth
    depth_write: bool = False
    stencil: Stencil | None = None
    color_mask: str = "rgba"
    depth_bias: float = 0.0

    def __str__(self) -> str:
        blend = "off" if self.blend is None else f"{self.blend.source}/{self.blend.target}"
        blend += "" if self.blend is None or self.blend.op == "add" else f" by {self.blend.op}"
        test = {"always": [], "less_equal": ["test"]}.get(self.depth_test, [f"test {self.depth_test}"])
        depth = "+".join(test + ["write"] * self.depth_write) or "off"
        rare = zip(self._fields[4:], self[4:], strict=True)
        more = [f"{name} {value!r}" for name, value in rare if value != self._field_defaults[name]]
        return ", ".join([f"cull {self.cull}, blend {blend}, depth {depth}", *more])


class Snippet(NamedTuple):
    """GLSL for a template. Where that has `#pragma hook HOOK(...)`, it calls the snippet's `HOOK_NAME`."""

    name: str
    text: str

    @property
    def hooks(self) -> list[str]:
        return re.findall(rf"\bvoid (\w+)_{self.name}\(", self.text)


@dataclass(eq=False, slots=True)
class BoundProgram:
    """A program and its inputs: a built-in template, with a user's shader spliced in if there is one."""

    template: Path
    keywords: frozenset[str] = frozenset()
    values: Mapping[str, Any] = field(default_factory=dict)
    state: State = field(default_factory=State)
    shader: Shader | None = None
    snippets: tuple[Snippet, ...] = ()
    prepared: Any = None  # what a device has worked out from the rest, which must therefore never change


def texture_of(value: object) -> Texture | None:
    """The texture in a shader value, if it is one."""
    if isinstance(value, Sampled):
        return value.texture
    return value if isinstance(value, Texture) else None
