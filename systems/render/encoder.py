"""Writes device commands into one buffer, setting the target and the view only when they change."""

import contextlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from vitrail.components.command_buffer import CommandBuffer
from vitrail.components.environment import Environment
from vitrail.components.material import Material
from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics.commands import (
    BeginGroup,
    Clear,
    Command,
    DrawMesh,
    DrawScreen,
    EndGroup,
    SetTarget,
    SetValues,
    whole,
)
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.graphics.state import Paint, State, texture_of
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.math.rect import Rect
from vitrail.systems.render.globals import Globals
from vitrail.systems.render.lights import Lighting, light_view
from vitrail.systems.render.paints import SHADERS, MeshPass, Output, mesh_paint
from vitrail.systems.render.sky import ambient_light
from vitrail.systems.render.state import RenderState
from vitrail.systems.render.view import View


class Canvas(NamedTuple):
    """Where draws go, and what meshes write there."""

    target: SetTarget
    output: Output = "color"
    tint: RenderTexture | None = None  # for a shadow map: where casters that blend go
    tiles: Sequence[tuple[Rect, View]] = ()  # for a shadow map: its cascades or faces

    def within(self, rect: Rect) -> "Canvas":
        return self._replace(target=replace(self.target, rect=rect))

    def tinting(self) -> "Canvas":
        assert self.tint is not None
        return Canvas(replace(self.target, colors=(self.tint,)), "tint")


def onto(texture: RenderTexture) -> Canvas:
    return Canvas(SetTarget((texture,), None, whole(texture)))


@dataclass(frozen=True, eq=False)
class Eye:
    """Who is looking, with the lights, shadows and fog that go with that."""

    name: str
    view: View
    layers: Collection[int]
    lighting: Lighting | None = None
    keywords: frozenset[str] = frozenset()
    lit_keywords: frozenset[str] = frozenset()
    values: Mapping[str, Any] = field(default_factory=dict)
    camera: View | None = None  # for a light's eye: the view whose shadows it draws
    follows_canvas: int | None = None  # the camera of a set_camera, whose aspect is that of each new canvas


class Encoder:
    def __init__(self, state: RenderState, buffer: CommandBuffer) -> None:
        self.state, self.buffer = state, buffer
        self.globals = Globals(state.globals)
        self.canvas: Canvas | None = None
        self.no_canvas = "There is nothing to draw into."  # why, whenever there is none
        self.eye: Eye | None = None
        self.drew_pbr = False  # without it, deferred lighting has a cheaper variant
        self._bound: SetTarget | None = None
        self._looking: Eye | None = None
        self._shared: dict[str, Any] | None = {
            "u_time": state.world.time.elapsed,
            "u_poses": state.scene.deformer.table,
            **self.globals.values(),
        }

    def emit(self, command: Command) -> None:
        self.buffer._commands.append(command)

    def replay(self, commands: Sequence[Command]) -> None:
        """Commands that were recorded before, and that set their own targets."""
        self.buffer._commands += commands
        self._bound = None

    def begin_group(self, name: str) -> None:
        self.emit(BeginGroup(name))

    def end_group(self) -> None:
        """A group in which nothing happened leaves no trace."""
        if isinstance(self.buffer._commands[-1], BeginGroup):
            self.buffer._commands.pop()
        else:
            self.emit(EndGroup())

    @contextlib.contextmanager
    def scope(self, name: str | None = None, canvas: Canvas | None = None) -> Iterator[None]:
        """A named group, after which the canvas and the eye are as they were."""
        before = self.canvas, self.eye
        self.canvas = canvas or self.canvas
        if name is not None:
            self.begin_group(name)
        yield
        if name is not None:
            self.end_group()
        self.canvas, self.eye = before

    def lit_eye(self, entity: int, view: View, layers: Collection[int]) -> Eye:
        state = self.state
        lights = state.scene.lights
        lighting = state.cache.get((lights, view.key), lambda: light_view(lights, view, state.warn))
        keywords, values = ambient_light(state.world.resources[Environment])
        name = f"view of camera {entity}, with {lighting.count} light{'s' * (lighting.count != 1)}"
        return Eye(
            name, view, layers, lighting, frozenset(), lighting.keywords | keywords, lighting.values | values
        )

    def set_global(self, name: str, value: Any, where: str) -> None:
        self.globals.set(name, value, where)
        if self._shared is not None:
            self._shared.pop(name, None)
        self.emit(SetValues(f"global {name}", {name: self.globals.values()[name]}))

    def current_canvas(self) -> Canvas:
        if self.canvas is None:
            raise ArgumentError(f"{self.no_canvas} Call set_target() first.")
        return self.canvas

    def current_eye(self) -> Eye:
        if self.eye is None:
            raise ArgumentError("There is no camera to draw with. Call set_camera() first.")
        return self.eye

    def clear(self, clear: Clear) -> None:
        self._prepare()
        self.emit(clear)

    def draw_meshes(
        self, draws: Sequence[DrawMesh], material: Material | None = None, keywords: Collection[str] = ()
    ) -> None:
        """Draw in the way that the canvas needs, with `material` in place of each draw's own."""
        if not draws:
            return
        canvas, eye = self.current_canvas(), self.current_eye()
        multisampled = canvas.target.textures[0]._samples > 1
        mesh_pass = MeshPass(canvas.output, eye.keywords.union(keywords), eye.lit_keywords, multisampled)
        listed, cache = tuple(draws), self.state.cache
        special, has_pbr = cache.get((listed, material), lambda: _survey(listed, material))
        self.drew_pbr |= has_pbr
        for each in special:
            if each.shader is not None:
                self.state.refresh(each.shader)
            self._check_inputs(
                each.shader, {**{f"u_{name}": map for name, map in each._maps.items()}, **each.params}
            )
        sources = tuple(each.shader._source for each in special if each.shader is not None)
        self._prepare()
        self.buffer._commands += cache.get(
            (listed, material, mesh_pass, sources),
            lambda: [self._painted(draw, material, mesh_pass) for draw in listed],
        )

    def draw_screen(self, what: str, paint: Paint) -> None:
        self._check_inputs(paint.shader, paint.values)
        self._prepare()
        self.emit(DrawScreen(what, paint))

    def run_shader(
        self,
        name: str,
        values: Mapping[str, Any],
        keywords: Collection[str] = (),
        state: State | None = None,
        what: str = "",
    ) -> None:
        """Cover the canvas with one of the built-in shaders."""
        paint = Paint(SHADERS / f"{name}.glsl", frozenset(keywords), values, state or State())
        self.draw_screen(what or name.replace("_", " "), paint)

    def _painted(self, draw: DrawMesh, override: Material | None, mesh_pass: MeshPass) -> DrawMesh:
        material = override or draw.material
        geometry, source = draw.mesh._geometry, material.shader and material.shader._source
        key = material, source, mesh_pass, draw.receive_shadows, geometry.features
        paint = self.state.cache.get(key, lambda: mesh_paint(draw, material, mesh_pass))
        auxiliary = mesh_pass.output in ("shadow", "tint", "peel", "prepass")
        return DrawMesh(
            draw.mesh, material, draw.instances, draw.mirrored, draw.receive_shadows, paint, auxiliary
        )

    def _check_inputs(self, shader: Shader | None, own: Mapping[str, Any]) -> None:
        inputs = [*own.values(), *([] if shader is None else self.globals.read_by(shader, own))]
        written = self.current_canvas().target.textures
        for texture in map(texture_of, inputs):
            if texture in written:
                raise ArgumentError(
                    f"It reads and writes {texture!r} in one draw. Blit it to a temporary and read that."
                )

    def _prepare(self) -> None:
        target = self.current_canvas().target
        if target != self._bound:
            self._bound = target
            self.emit(target)
        if self._shared is not None:
            self.emit(SetValues("time and globals" if self.state.globals else "time", self._shared))
            self._shared = None
        if self.eye is not self._looking and self.eye is not None:
            self._looking = eye = self.eye
            self.emit(SetValues(eye.name, {**eye.view.values, **eye.values}))


def _survey(draws: Sequence[DrawMesh], override: Material | None) -> tuple[list[Material], bool]:
    """The materials whose inputs must be checked each frame, and whether any material is PBR."""
    materials = [override] if override is not None else list(dict.fromkeys(draw.material for draw in draws))
    special = [each for each in materials if each.shader or RenderTexture in map(type, each._textures)]
    return special, any(each.shading == "pbr" for each in materials)
