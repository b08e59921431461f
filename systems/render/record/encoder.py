"""Writes device commands into one list, setting the target and the view only when they change."""

import contextlib
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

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
from vitrail.framework.graphics.glsl import Source
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.graphics.state import BoundProgram, State, texture_of
from vitrail.framework.graphics.texture import PLAIN_DEPTH, RenderTexture, Texture
from vitrail.framework.math.rect import Rect
from vitrail.systems.render.record.globals import Globals
from vitrail.systems.render.record.kept_shape import shaped_program
from vitrail.systems.render.record.programs import MeshPass, Output, is_custom_program, mesh_program
from vitrail.systems.render.record.state import RenderState
from vitrail.systems.render.record.uniforms import ViewUniforms
from vitrail.systems.render.view import View

_END = EndGroup()


class RenderTarget(NamedTuple):
    """Where draws go, and what meshes write there."""

    binding: SetTarget
    output: Output = "color"
    tint: RenderTexture | None = None  # for a shadow map: where casters that blend go
    tiles: Sequence[tuple[Rect, View]] = ()  # for a shadow map: its cascades or faces
    dithers: bool = False  # what covers it is rounded to bytes in a pattern

    def within(self, rect: Rect) -> "RenderTarget":
        own = self.binding
        return RenderTarget(SetTarget(own.colors, own.depth, rect, own.layer), *self[1:])

    def tinting(self) -> "RenderTarget":
        assert self.tint is not None
        return RenderTarget(replace(self.binding, colors=(self.tint,)), "tint")


def onto(texture: RenderTexture) -> RenderTarget:
    return RenderTarget(SetTarget((texture,), None, whole(texture)))


class Encoder:
    def __init__(self, state: RenderState) -> None:
        self.state, self.globals = state, Globals(state.globals)
        self.commands: list[Command] = []
        self.emit = self.commands.append
        self.target: RenderTarget | None = None
        self.no_target = "There is nothing to draw into."  # why, whenever there is none
        self.uniforms: ViewUniforms | None = None
        self.shadings: set[str] = set()  # of the materials drawn so far
        self.sources: dict[Shader, Source] = {}  # users' shaders that were drawn with, as they were then
        self.cutouts: dict[Texture, int] = {}  # and the textures of cut-outs, with their versions
        self.is_reusable = True
        self._bound: SetTarget | None = None
        self._looking: ViewUniforms | None = None
        self._has_begun = False
        state.pool.give_back_all()

    def never_reuse(self) -> None:
        """What is being recorded depends on more than the draw list and the fields of settings."""
        self.is_reusable = False

    def start_afresh(self) -> None:
        """The commands from here on will rely on none before, except those that give the frame's values."""
        self._begin()
        self._bound = self._looking = None

    def replay(self, commands: Sequence[Command]) -> None:
        """Commands that were recorded before, and that set their own targets."""
        self.commands += commands
        self._bound = None

    def begin_group(self, name: str) -> None:
        self.emit(BeginGroup(name))

    def end_group(self) -> None:
        """A group in which nothing happened leaves no trace."""
        if type(self.commands[-1]) is BeginGroup:
            del self.commands[-1]
        else:
            self.emit(_END)

    @contextlib.contextmanager
    def scope(self, name: str | None = None, target: RenderTarget | None = None) -> Iterator[None]:
        """A named group, after which the target and the view are as they were."""
        before = self.target, self.uniforms
        self.target = target or self.target
        if name is not None:
            self.begin_group(name)
        yield
        if name is not None:
            self.end_group()
        self.target, self.uniforms = before

    def set_global(self, name: str, value: Any, where: str) -> None:
        self._begin()
        self.globals.set(name, value, where)
        self.emit(SetValues(f"global {name}", {name: self.globals.values()[name]}))

    def current_target(self) -> RenderTarget:
        if self.target is None:
            raise ArgumentError(f"{self.no_target} Call set_target() first.")
        return self.target

    def current_uniforms(self) -> ViewUniforms:
        if self.uniforms is None:
            raise ArgumentError("There is no camera to draw with. Call set_camera() first.")
        return self.uniforms

    def refresh(self, shader: Shader) -> None:
        self.state.refresh(shader)
        self.sources[shader] = shader.source

    def clear(self, clear: Clear) -> None:
        self._prepare()
        self.emit(clear)

    def draw_meshes(
        self,
        draws: Sequence[DrawMesh],
        material: Material | None = None,
        keywords: Collection[str] = (),
        keep_shape: bool = False,
    ) -> None:
        """Draw in the way that the target needs, with `material` in place of each draw's own."""
        if not draws:
            return
        target, uniforms = self.current_target(), self.current_uniforms()
        multisampled = target.binding.textures[0].samples > 1
        mesh_pass = MeshPass(
            target.output, uniforms.keywords.union(keywords), uniforms.lit_keywords, multisampled, keep_shape
        )
        listed, cache = tuple(draws), self.state.cache
        survey = cache.get((listed, material, keep_shape), lambda: _survey(listed, material, keep_shape))
        self.shadings |= survey.shadings
        for each in survey.special:
            if each.shader is not None:
                self.refresh(each.shader)
            self._check_inputs(
                each, each.shader, {**{f"u_{name}": map for name, map in each.maps.items()}, **each.params}
            )
            if each.stencil is not None and target.output not in ("shadow", "tint", "peel", "swatch"):
                self._need_stencil(each)
        if target.output == "color" and len(target.binding.colors) > 1:
            for each in filterfalse(
                is_custom_program, [material] if material else [draw.material for draw in draws]
            ):
                raise ArgumentError(
                    f"{each} has one output, and cannot fill several targets. Give it a whole program."
                )
        cutouts = {texture: texture.version for texture in survey.cutouts}
        self.cutouts |= cutouts
        versions = (
            *[each.shader.source for each in survey.special if each.shader is not None],
            *cutouts.values(),
        )
        self._prepare()
        commands, programs = cache.get(
            (listed, material, mesh_pass, versions), lambda: self._bind(listed, material, mesh_pass)
        )
        cache.keep(programs)
        self.commands += commands

    def draw_screen(self, what: str, program: BoundProgram, tiles: int = 0) -> None:
        self._check_inputs(None, program.shader, program.values)
        if program.state.stencil is not None:
            self._need_stencil("Its material")
        if program.shader is not None and program.shader.reads_lights and self.uniforms is not None:
            program = replace(program, keywords=program.keywords | self.uniforms.lit_keywords)
        if self.current_target().dithers and program.state.blend is None:
            program = replace(program, keywords=program.keywords | {"VT_DITHER"})
        self._prepare()
        self.emit(DrawScreen(what, program, tiles))

    def run_shader(
        self,
        path: Path,
        values: Mapping[str, Any],
        keywords: Collection[str] = (),
        state: State | None = None,
        what: str = "",
    ) -> None:
        """Cover the target with a shader that includes shaders/screen.glsl."""
        program = BoundProgram(path, frozenset(keywords), values, state or State())
        self.draw_screen(what or path.stem.replace("_", " "), program)

    def _bind(
        self, draws: Sequence[DrawMesh], override: Material | None, mesh_pass: MeshPass
    ) -> tuple[list[DrawMesh], dict[Any, BoundProgram]]:
        """The draws with their programs; and those as cache entries, for the next list to find."""
        bound, programs = [], dict[Any, BoundProgram]()
        auxiliary = mesh_pass.output not in ("color", "gbuffer", "weighted")
        make = shaped_program if mesh_pass.keeps_shape else mesh_program
        for draw in draws:
            material = override or draw.material
            key = (
                _state_of(material),
                mesh_pass,
                draw.receive_shadows,
                draw.mesh.geometry.features,
                material.is_glass and draw.mesh.geometry.is_closed,
                mesh_pass.keeps_shape and _state_of(draw.material),
            )
            if (program := programs.get(key)) is None:
                program = programs[key] = self.state.cache.get(key, partial(make, draw, material, mesh_pass))
            bound.append(
                DrawMesh(
                    draw.mesh,
                    material,
                    draw.instances,
                    draw.mirrored,
                    draw.receive_shadows,
                    program,
                    auxiliary,
                )
            )
        return bound, programs

    def _check_inputs(self, reader: Material | None, shader: Shader | None, own: Mapping[str, Any]) -> None:
        inputs = [*own.values(), *([] if shader is None else self.globals.read_by(shader, own))]
        written = self.current_target().binding.textures
        for texture in map(texture_of, inputs):
            if texture in written:
                whose = "" if reader is None else f", with {reader}"
                raise ArgumentError(
                    f"It reads and writes {texture!r} in one draw{whose}. "
                    "Blit it to a temporary and read that."
                )

    def _need_stencil(self, user: object) -> None:
        """Nothing has been drawn yet, so every depth buffer of the camera's kind can still gain one."""
        binding = self.current_target().binding
        if binding.depth is None or binding.depth.depth_style is PLAIN_DEPTH:
            raise ArgumentError(
                f"{user} has a stencil, and the target {binding.textures[0].name!r} has no stencil "
                'buffer. Draw into "camera_color", or into a colour target that has its own depth or '
                'depth="camera_depth".'
            )
        binding.depth.depth_style.has_stencil = True

    def _begin(self) -> None:
        if not self._has_begun:
            self._has_begun = True
            self.emit(self.state.frame_values)

    def _prepare(self) -> None:
        binding = self.current_target().binding
        if binding is not self._bound and binding != self._bound:
            self._bound = binding
            self.emit(binding)
        self._begin()
        if self.uniforms is not self._looking and self.uniforms is not None:
            self._looking = self.uniforms
            self.emit(self.uniforms.command)


def _state_of(material: Material) -> Hashable:
    """A material, with what may change under it and decides its program."""
    source = material.shader and material.shader.source
    return material, source, getattr(material.texture, "version", 0) * (material.alpha == "clip")


class _Survey(NamedTuple):
    special: list[Material]  # whose inputs must be checked each time
    shadings: set[str]
    cutouts: list[Texture]


def _survey(draws: Sequence[DrawMesh], override: Material | None, keep_shape: bool) -> _Survey:
    own = list(dict.fromkeys([draw.material for draw in draws])) if override is None or keep_shape else []
    drawn = own if override is None else [override]
    kept = [each.replace(stencil=None) for each in own if keep_shape]
    special = [
        each
        for each in drawn + kept
        if each.shader or each.stencil or RenderTexture in map(type, each.textures)
    ]
    cutouts = [
        each.texture for each in drawn + kept if each.alpha == "clip" and type(each.texture) is Texture
    ]
    return _Survey(special, {each.shading for each in drawn}, cutouts)
