"""Writes device commands into one list, setting the target and the view only when they change."""

import contextlib
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import filterfalse
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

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
from vitrail.framework.graphics.state import BoundProgram, State, texture_of
from vitrail.framework.graphics.texture import PLAIN_DEPTH, RenderTexture, Texture
from vitrail.framework.math.color import Color
from vitrail.framework.math.rect import Rect
from vitrail.systems.render.record.globals import Global, globals_read, shader_value
from vitrail.systems.render.record.kept_shape import shaped_program
from vitrail.systems.render.record.pool import TexturePool
from vitrail.systems.render.record.programs import (
    MeshPass,
    Output,
    is_custom_program,
    mesh_program,
    with_inputs,
)
from vitrail.systems.render.record.purity import fingerprint_of_results, is_constant, is_pure, variables_of
from vitrail.systems.render.record.state import RenderState
from vitrail.systems.render.record.uniforms import LiveCamera, ViewUniforms
from vitrail.systems.render.view import View

T = TypeVar("T")

_background_of = attrgetter("camera.background")

_END = EndGroup()
_version_of = attrgetter("version")


class RenderTarget(NamedTuple):
    """Where draws go, and what meshes write there."""

    binding: SetTarget
    output: Output = "color"
    tint: RenderTexture | None = None  # for a shadow map: where casters that blend go
    tiles: Sequence[tuple[Rect, View]] = ()  # for a shadow map: its cascades or faces

    def within(self, rect: Rect) -> "RenderTarget":
        own = self.binding
        return RenderTarget(SetTarget(own.colors, own.depth, rect, own.layer), *self[1:])

    def tinting(self) -> "RenderTarget":
        assert self.tint is not None
        return RenderTarget(replace(self.binding, colors=(self.tint,)), "tint")


def onto(texture: RenderTexture) -> RenderTarget:
    return RenderTarget(SetTarget((texture,), None, whole(texture)))


@dataclass
class Bindings:
    """All that the commands so far leave to those that follow. Each pass is given a copy to change."""

    globals: dict[str, Global]
    # By name or, for the several textures of one, by family. A pass may bind a name to another target.
    targets: dict[str, RenderTarget] = field(default_factory=dict)
    temporaries: dict[str, RenderTexture] = field(default_factory=dict)
    released: set[str] = field(default_factory=set)
    drawn_on_demand: dict[str, RenderTexture] = field(default_factory=dict)
    own_depths: dict[tuple[RenderTexture, int], RenderTexture] = field(default_factory=dict)
    lent: set[RenderTexture] = field(default_factory=set)  # by the pool
    done: set[str] = field(default_factory=set)  # the built-in passes that others need to have run
    gbuffer_has_pbr: bool = False
    last_target: SetTarget | None = None  # which need not be set again

    def copy(self) -> "Bindings":
        return Bindings(*[type(v)(v) if type(v) in (dict, set) else v for v in vars(self).values()])


class RecordedPass(NamedTuple):
    inputs: object  # None if it cannot be reused
    watched: dict[Hashable, tuple[Callable[[Any], object], Any, object]]  # a reader, its subject, its result
    commands: list[Command]
    bindings: Bindings  # as it left them
    entries: dict[Hashable, Any]  # of the cache, such as its textures, which other cameras may share


class Encoder:
    """It also notes what its commands depend on besides a pass's inputs, for `camera_renderer.py`.

    So it keeps all else to itself. `watch` gives a value and notes it, to be compared in later frames. The
    properties `state`, `uniforms` and `live` give everything, and end the reuse of what is being recorded.
    """

    def __init__(
        self, state: RenderState, bindings: Bindings | None = None, live: LiveCamera | None = None
    ) -> None:
        self._state, self._live, self.cache = state, live, state.cache
        self.bindings = bindings or Bindings({**state.globals})
        self.pool = TexturePool(state.cache, state.depth_style, self.bindings.lent)
        self.commands: list[Command] = []
        self.emit = self.commands.append
        self.target = self.bindings.targets.get("camera")
        self.no_target = "There is nothing to draw into."  # why, whenever there is none
        self.watched: dict[Hashable, tuple[Callable[[Any], object], Any, object]] = {}
        self.is_reusable = True
        # A camera's commands start with the frame's values, and each of its passes with its own view.
        self._uniforms = self._looking = live.uniforms if live else None
        self._has_begun = live is not None

    @property
    def state(self) -> RenderState:
        self.is_reusable = False
        return self._state

    @property
    def live(self) -> LiveCamera:
        assert self._live is not None
        self.is_reusable = False
        return self._live

    @property
    def uniforms(self) -> ViewUniforms:
        self.is_reusable = False
        return self._current_uniforms()

    @uniforms.setter
    def uniforms(self, uniforms: ViewUniforms) -> None:
        self._uniforms, self.is_reusable = uniforms, False

    @property
    def keywords(self) -> tuple[frozenset[str], frozenset[str]]:
        """The view's, for all that it draws and for what is lit."""
        uniforms = self._current_uniforms()
        return uniforms.keywords, uniforms.lit_keywords

    @property
    def followed_camera(self) -> int | None:
        return self._uniforms.follows_target if self._uniforms else None

    @property
    def background(self) -> Any:
        """The camera's. It is no input of every pass, so a game that fades it records only the clear anew."""
        return self.watch(_background_of, self._live)

    def watch(self, read: Callable[[Any], T], subject: Any) -> T:
        value = read(subject)
        self.watched[read, id(subject)] = read, subject, value
        return value

    def watch_shader(self, shader: Shader) -> None:
        if shader.has_file:
            self.watch(self._state.source_of, shader)

    def call(self, function: Any, *arguments: object) -> None:
        """Run a pass or an effect's `render`."""
        if is_pure(plain := getattr(function, "__func__", function)):
            readers, constants = self.cache.get((function, plain.__code__), partial(variables_of, function))
            if readers:
                self.watch(fingerprint_of_results, readers)
            if constants:  # one may since have been given a value that is no constant
                self.is_reusable &= is_constant(self.watch(constants, plain.__globals__))
        else:
            self.is_reusable = False
        function(*arguments)

    def cull(self, layers: frozenset[int] | None = None) -> list[DrawMesh]:
        uniforms, casters = self._current_uniforms(), self.current_target().output == "shadow"
        if self._live is not None and uniforms is self._live.uniforms and not casters:
            return self.watch(self._live.cull, layers)
        wanted = uniforms.layers if layers is None else layers
        return self.state.draw_lists.of(uniforms.view, wanted, casters, uniforms.camera).draws

    def adopt(self, recording: RecordedPass) -> None:
        """Go on as if its commands had been given to this encoder."""
        self.commands += recording.commands
        self.watched |= recording.watched
        self.is_reusable &= recording.inputs is not None
        self.cache.keep(recording.entries)
        for name, value in vars(recording.bindings).items():
            if type(value) in (dict, set):  # in place, since the pool and the targets hold them
                (own := getattr(self.bindings, name)).clear()
                own.update(value)
            else:
                setattr(self.bindings, name, value)

    def restore_view(self) -> None:
        """Look through the camera again. Only commands that are never reused can have looked elsewhere."""
        assert self._live is not None
        self._uniforms = self._live.uniforms
        self._look()

    def replay(self, commands: Sequence[Command]) -> None:
        """Commands that were recorded before, and that set their own targets."""
        self.commands += commands
        self.bindings.last_target = None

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
        before = self.target, self._uniforms
        self.target = target or self.target
        if name is not None:
            self.begin_group(name)
        yield
        if name is not None:
            self.end_group()
        self.target, self._uniforms = before

    def set_global(self, name: str, value: Any, where: str) -> None:
        self._begin()
        value = Color(value) if isinstance(value, str) else value
        self.bindings.globals[name] = Global(value, where)
        self.emit(SetValues(f"global {name}", {name: shader_value(value)}))

    def current_target(self) -> RenderTarget:
        if self.target is None:
            raise ArgumentError(f"{self.no_target} Call set_target() first.")
        return self.target

    def _current_uniforms(self) -> ViewUniforms:
        if self._uniforms is None:
            raise ArgumentError("There is no camera to draw with. Call set_camera() first.")
        return self._uniforms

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
        target, uniforms = self.current_target(), self._current_uniforms()
        is_multisampled, keywords = target.binding.textures[0].samples > 1, uniforms.keywords.union(keywords)
        mesh_pass = MeshPass(target.output, keywords, uniforms.lit_keywords, is_multisampled, keep_shape)
        listed, cache = tuple(draws), self.cache
        survey = cache.get((listed, material, keep_shape), lambda: _survey(listed, material, keep_shape))
        if survey.has_pbr and target.output in ("gbuffer", "prepass"):
            self.bindings.gbuffer_has_pbr = True
        for each in survey.special:
            if each.shader is not None:
                self.watch_shader(each.shader)
            maps = {f"u_{name}": texture for name, texture in each.maps.items()}
            self._check_inputs(each, each.shader, {**maps, **each.params})
            if each.stencil is not None and target.output not in ("shadow", "tint", "peel", "swatch"):
                self._need_stencil(each)
        if target.output == "color" and len(target.binding.colors) > 1:
            for each in filterfalse(is_custom_program, survey.drawn):
                raise ArgumentError(
                    f"{each} has one output, and cannot fill several targets. Give it a whole program."
                )
        versions = (
            *[each.shader.source for each in survey.special if each.shader is not None],
            *[self.watch(_version_of, texture) for texture in survey.cutouts],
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
        if program.shader is not None and program.shader.reads_lights and self._uniforms is not None:
            program = with_inputs(program, self._uniforms.lit_keywords)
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
                program = programs[key] = self.cache.get(key, partial(make, draw, material, mesh_pass))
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
        from_globals = [] if shader is None else globals_read(self.bindings.globals, shader, own)
        written = self.current_target().binding.textures
        for texture in map(texture_of, [*own.values(), *from_globals]):
            if texture in written:
                whose = "" if reader is None else f", with {reader}"
                raise ArgumentError(
                    f"It reads and writes {texture!r} in one draw{whose}. "
                    "Blit it to a temporary and read that."
                )

    def _need_stencil(self, user: object) -> None:
        """A stencil doubles the size of depth, so it is added only when a material first needs one.

        Nothing of the frame has been drawn yet, so every buffer of the camera's kind can still gain one.
        """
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
            self.emit(self._state.frame_values)

    def _prepare(self) -> None:
        binding, bindings = self.current_target().binding, self.bindings
        if binding is not bindings.last_target and binding != bindings.last_target:
            bindings.last_target = binding
            self.emit(binding)
        self._begin()
        self._look()

    def _look(self) -> None:
        if self._uniforms is not self._looking and self._uniforms is not None:
            self._looking = self._uniforms
            self.emit(self._uniforms.command)


def _state_of(material: Material) -> Hashable:
    """A material, with what may change under it and decides its program."""
    source = material.shader and material.shader.source
    return material, source, getattr(material.texture, "version", 0) * (material.alpha == "clip")


class _Survey(NamedTuple):
    drawn: list[Material]
    special: list[Material]  # whose inputs must be checked each time
    has_pbr: bool
    cutouts: list[Texture]


def _survey(draws: Sequence[DrawMesh], override: Material | None, keep_shape: bool) -> _Survey:
    own = list(dict.fromkeys([draw.material for draw in draws])) if override is None or keep_shape else []
    drawn = own if override is None else [override]
    used = drawn + [each.replace(stencil=None) for each in own if keep_shape]
    special = [
        each for each in used if each.shader or each.stencil or RenderTexture in map(type, each.textures)
    ]
    cutouts = [each.texture for each in used if each.alpha == "clip" and type(each.texture) is Texture]
    return _Survey(drawn, special, "pbr" in {each.shading for each in drawn}, cutouts)
