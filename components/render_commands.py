"""The rendering commands that users can give, and their validation."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, SupportsIndex, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from vitrail.components.layers import layer_set
from vitrail.components.material import Material, mesh_material, override_material
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.transform import Transform
from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, MissingError
from vitrail.framework.graphics.commands import BeginGroup, Clear, Command, DrawMesh, EndGroup
from vitrail.framework.graphics.instances import own_instances, pack_properties
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.graphics.params import snapshot
from vitrail.framework.graphics.requests import BUILT_IN_TARGETS, Request, Target
from vitrail.framework.graphics.shader import identifier
from vitrail.framework.graphics.texture import Face, RenderTexture, TargetFormat, Texture, is_cube
from vitrail.framework.math.color import ColorLike, parse_color
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.framework.math.rect import viewport_fractions

ALL_QUEUES = -(2**31), 2**31
MAX_TARGETS = 8  # that OpenGL 4.1 can draw into at once

F = TypeVar("F", bound=Callable[..., Any])


def render_command(method: F) -> F:
    """Makes a method's errors say which command it was, and of which buffer, pass or effect."""

    @functools.wraps(method)
    def named(self: "RenderCommands", *args: Any, **kwargs: Any) -> Any:
        try:
            return method(self, *args, **kwargs)
        except (ArgumentError, MissingError) as error:
            raise type(error)(f"{self.where(method.__name__)}: {error}") from None

    return cast(F, checks.keywords(named))


class RenderCommands(checks.Strict):
    """The commands that a CommandBuffer keeps for later and a RenderContext carries out at once.

    Each keeps the values it was given. A target is a RenderTexture, the name of a temporary, or one
    of "camera_color", "camera_depth", "gbuffer", "gbuffer_color", "gbuffer_normal",
    "gbuffer_material", "gbuffer_emission" and "shadow_map".
    """

    __slots__ = ()
    _internal = "where"

    def _submit(self, request: Request | Command) -> None:
        raise NotImplementedError

    def _request(self, call: str, /, **arguments: Any) -> None:
        self._submit(Request(call, arguments))

    def where(self, command: str) -> str:
        raise NotImplementedError

    @render_command
    def set_target(
        self, target: Target | Sequence[Target], depth: Target | None = None, face: Face | None = None
    ) -> None:
        """Draw into all of `target`, or one `face` of a cube. A list takes a whole program's outputs.

        It has a depth buffer of its own, unless `depth` is "camera_depth" or a target of format "depth".
        """
        if isinstance(target, list | tuple):
            checks.integer("The number of targets", len(target), 1, MAX_TARGETS)
            chosen: Any = tuple(_target("Each target", each, RenderTexture) for each in target)
        else:
            chosen = _target("The target", target, RenderTexture)
        if isinstance(depth, str) and depth in BUILT_IN_TARGETS:
            checks.option("depth", depth, ["camera_depth"])
        if isinstance(chosen, RenderTexture):
            chosen.layer_of(face)
        elif face is not None:
            raise ArgumentError("Only a RenderTexture with cube=True has a face.")
        depth = None if depth is None else _target("depth", depth, RenderTexture)
        self._request("set_target", target=chosen, depth=depth, face=face)

    @render_command
    def set_viewport(self, viewport: Sequence[float]) -> None:
        """Draw into (x, y, width, height) of the target, as fractions from the bottom left."""
        self._request("set_viewport", viewport=viewport_fractions("The viewport", viewport))

    @render_command
    def set_camera(self, entity: SupportsIndex) -> None:
        """Draw meshes as this entity's Camera sees them, in the shape of the current viewport."""
        self._request("set_camera", entity=checks.integer("The camera's entity", entity))

    @render_command
    def clear(self, color: ColorLike | None = None, depth: bool | float | None = None) -> None:
        """Fill the viewport. `depth=True` means 1, the far plane. With neither: transparent black and 1."""
        if color is None and depth is None:
            color, depth = "transparent", True
        color = None if color is None else parse_color("color", color)
        depth = None if depth is None or depth is False else checks.number("depth", depth, 0, 1)
        self._submit(Clear(color, depth))

    @render_command
    def draw_mesh(
        self,
        mesh: Mesh,
        material: Material,
        transform: Transform | Sequence[Transform] | ArrayLike | None = None,
        color: ColorLike | ArrayLike = "white",
        params: Mapping[str, Any] | None = None,
        properties: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        """Draw once, or instanced if `transform` is several Transforms or (count, 4, 4) matrices.

        `color` and each of the shader's `properties` is one value for all, or one for each instance.
        """
        material = mesh_material(_with_params(material, params))
        matrices = _matrices(transform)
        colors = np.array(MeshRenderer.color.parse_for(color, len(matrices), "instances"), order="C")
        declared = {} if material.shader is None else material.shader.properties
        checks.known_keywords("The shader's properties", properties or {}, declared)
        columns = [
            field.parse_for((properties or {}).get(name, field.default), len(matrices), "instances")
            for name, field in declared.items()
        ]
        packed = frozen(pack_properties(columns)) if columns else None
        instances = own_instances(matrices, colors, packed)
        self._submit(DrawMesh(checks.instance("The mesh", mesh, Mesh), material, instances))

    @render_command
    def draw_renderers(
        self,
        layers: Iterable[int] | None = None,
        queues: tuple[int, int] = ALL_QUEUES,
        material: Material | None = None,
        keep_shape: bool = False,
    ) -> None:
        """Draw the scene's entities that are in view, with `material` in place of their own if it is given.

        `layers` defaults to the camera's, and `queues` is the first and the last queue to include. With
        `keep_shape`, `material` keeps the holes, the `vertex` function and the two sides of each one's own.
        """
        first, last = map(int, checks.numbers("queues", queues, 2))
        layers = None if layers is None else layer_set("layers", layers)
        material, queues = override_material(material, keep_shape), (first, last)
        self._request(
            "draw_renderers", layers=layers, queues=queues, material=material, keep_shape=keep_shape
        )

    @render_command
    def blit(
        self,
        source: str | Texture,
        target: Target,
        material: Material | None = None,
        params: Mapping[str, Any] | None = None,
    ) -> None:
        """Stretch one picture over another, or over its viewport if it is the current target, which stays.

        A material filters it through its shader's `effect`, multiplies by its colour and texture,
        and blends as its `alpha` says.
        """
        if material is not None or params:
            material = _with_params(material, params)
            if material.shader is not None and material.shader.kind != "effect":
                raise ArgumentError(
                    f"A blit needs `vec4 effect(vec2 uv)`, which {material.shader.name} lacks."
                )
        source, target = _target("The source", source, Texture), _target("The target", target, RenderTexture)
        if is_cube(source):
            raise ArgumentError(f"{source!r} is a cube. Give it to the shader's samplerCube, in params.")
        if source == target:
            raise ArgumentError(f"It reads and writes {source!r} at once. Go by way of a temporary.")
        self._request("blit", source=source, target=target, material=material)

    @render_command
    def get_temporary(
        self,
        name: str,
        size: tuple[int, int] | None = None,
        scale: float = 1.0,
        format: TargetFormat = "hdr",
        mipmaps: bool = False,
    ) -> str:
        """Borrow a transparent texture of `scale` times `size`, which defaults to the current viewport's.

        It is known by `name`, which is returned, until it is released or the camera is done. "color" holds
        sRGB bytes and "hdr" half floats; only "float32" and "depth" are exact enough for a copy of depths.
        """
        self._request("get_temporary", **checked_temporary(name, size, scale, format, mipmaps))
        return name

    @render_command
    def get_shadow_map(self, name: str, light: SupportsIndex) -> str:
        """Copy a light's shadow map into a temporary of format "depth", after the pass "shadows".

        It also sets three globals: `sampler2D NAME`; `int NAME_count`, of its cascades or faces; and
        `mat4 NAME_matrices[6]`, each of which takes a point in the world to a UV and a depth in it.
        """
        identifier("The name", _own_name(name))
        self._request("get_shadow_map", name=name, light=checks.integer("The light's entity", light))
        return name

    @render_command
    def release_temporary(self, name: str) -> None:
        self._request("release_temporary", name=checks.instance("The name", name, str))

    @render_command
    def set_global(self, name: str, value: Any) -> None:
        """Set a uniform for every later draw of this camera whose material does not set it."""
        self._request("set_global", name=identifier("The name", name), value=snapshot("The value", value))

    @render_command
    def set_global_texture(self, name: str, texture: str | Texture) -> None:
        """The same for a sampler. A built-in target is copied as it is at this moment."""
        name, texture = identifier("The name", name), _target("The texture", texture, Texture)
        self._request("set_global_texture", name=name, texture=texture)

    @contextlib.contextmanager
    def group(self, name: str) -> Iterator[None]:
        """`with buffer.group("blur"):` names some commands, in print and in the frame debugger."""
        self._submit(BeginGroup(str(name)))
        try:
            yield
        finally:
            self._submit(EndGroup())


def _own_name(name: str) -> str:
    if checks.instance("The name", name, str) in BUILT_IN_TARGETS:
        raise ArgumentError(f"{name!r} is a built-in target. Choose another name.")
    return name


def checked_temporary(
    name: str, size: Any, scale: float, format: TargetFormat, mipmaps: bool
) -> dict[str, Any]:
    if checks.flag("mipmaps", mipmaps) and format == "depth":
        raise ArgumentError('Depth can have no mipmaps. Blit it to a "float32" temporary that has them.')
    size = None if size is None else checks.pixel_size("size", size)
    scale, format = checks.positive("scale", scale), checks.option("format", format, TargetFormat)
    return {"name": _own_name(name), "size": size, "scale": scale, "format": format, "mipmaps": mipmaps}


def _with_params(material: Any, params: Mapping[str, Any] | None) -> Material:
    checked: Material = checks.instance("The material", material, Material)
    return checked.replace(params=params) if params else checked


def _target(name: str, value: Any, kind: type) -> Any:
    if not isinstance(value, str | kind):
        checks.refuse(name, f"a {kind.__name__} or a name", value)
    return value


def _matrices(transform: Any) -> Floats:
    if transform is None or isinstance(transform, Transform):
        transform = [transform or Transform()]
    if isinstance(transform, list | tuple):
        transform = [each.world_matrix if isinstance(each, Transform) else each for each in transform]
    matrices = checks.array("transform", transform)
    if matrices.size and (matrices.shape[-2:] != (4, 4) or not np.isfinite(matrices).all()):
        checks.refuse("transform", "Transforms or finite 4×4 matrices", matrices)
    return frozen(np.array(matrices.reshape(-1, 4, 4)[:, :3], np.float32, order="C"))
