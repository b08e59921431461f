"""What a pass works with: one camera's targets and view, and the calls that cull and draw."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from vitrail.components.camera import Camera
from vitrail.components.command_buffer import CommandBuffer
from vitrail.components.light import Light
from vitrail.components.material import Material
from vitrail.components.material_features.transmission import refracts
from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, MissingError
from vitrail.framework.graphics.commands import BeginGroup, Clear, Command, DrawMesh, EndGroup, whole
from vitrail.framework.graphics.params import snapshot
from vitrail.framework.graphics.requests import BUILT_IN_TARGETS, Request, Target, name_of
from vitrail.framework.graphics.state import BoundProgram
from vitrail.framework.graphics.texture import FACES, Face, Format, Texture, is_cube
from vitrail.framework.math.rect import Rect
from vitrail.systems.render.extract.blend_modes import has_blend_mode
from vitrail.systems.render.queue.batching import split_mirrored
from vitrail.systems.render.record.backdrop import draw_over_backdrop, draw_with_backdrops
from vitrail.systems.render.record.cameras import CameraPlan, view_of
from vitrail.systems.render.record.encoder import Bindings, Encoder, RecordedPass, RenderTarget
from vitrail.systems.render.record.programs import blit_program, covers, tints_light, with_inputs
from vitrail.systems.render.record.targets import TRANSPARENT, Region, Targets
from vitrail.systems.render.record.uniforms import ViewUniforms, lit_uniforms

Transparency: TypeAlias = Literal["sorted", "weighted", "peeled"]

_CLEAR_COLOR = Clear(TRANSPARENT, None)
_geometry_of = attrgetter("geometry")


class PassInputs(NamedTuple):
    """All that a pass is recorded from, and therefore the key under which its commands are kept."""

    function: Callable[..., object]
    kept: tuple[str, ...]  # the textures that the pipeline's passes keep from frame to frame
    camera: CameraPlan
    surface: RenderTarget
    is_first_on_texture: bool
    transparency: Transparency
    peel_layers: int
    shadow_resolution: int
    shadow_distance: float | None
    has_shadows: bool  # some light in view casts them
    keywords: frozenset[str]
    lit_keywords: frozenset[str]
    bindings: Bindings
    arguments: tuple[Any, ...]  # for the function, after its context


class PassContext:
    """Passes reach it through a RenderContext. `app.execute` makes one that has no camera, and no inputs."""

    inputs: PassInputs
    recorded: Callable[[Any, str, PassInputs], RecordedPass]  # gives the last frame's, or records anew

    def __init__(self, encoder: Encoder, place: str = "") -> None:
        self.encoder, self.place, self.targets = encoder, place, Targets(encoder)
        self.history_owner: object = None  # the effect that is running, whose history is its own
        # The picture with its MSAA samples, and the gain since, while effects have only added light to it.
        self.samples: tuple[Region, float] | None = None
        self._full: tuple[RenderTarget, Rect] | None = None  # what set_viewport made, and the whole area

    def run_apart(self, name: object, place: str, function: Callable[..., object], *arguments: Any) -> None:
        """Run a part of a pass as if it were one, so that it is reused even when the rest cannot be."""
        self.encoder.restore_view()
        bindings = self.encoder.bindings.copy()
        inputs = self.inputs._replace(function=function, bindings=bindings, arguments=arguments)
        self.encoder.adopt(self.recorded(name, place, inputs))

    def cull(self, first: int, last: int, layers: frozenset[int] | None = None) -> list[DrawMesh]:
        """The draws in view, of these two queues and of those between them."""
        return [draw for draw in self.encoder.cull(layers) if first <= draw.material.queue <= last]

    def execute(self, buffer: CommandBuffer) -> None:
        place = self.place
        with self.encoder.scope(buffer.name):
            for number, request in enumerate(self.encoder.watch(_requests_of, buffer), 1):
                self.place = f"In the buffer {buffer.name!r}, command {number}"
                try:
                    self.submit(request)
                except (ArgumentError, MissingError) as error:
                    call = "draw_mesh" if type(request) is DrawMesh else str(request).partition(" ")[0]
                    raise type(error)(f"{self.where(call)}: {error}") from None
        self.place = place

    def where(self, command: str) -> str:
        return f"{self.place} ({command})"

    def submit(self, request: Request | Command) -> None:
        """The methods below carry out the commands of their names."""
        match request:
            case Request():
                getattr(self, request.call)(**request.arguments)
            case DrawMesh():
                geometry = self.encoder.watch(_geometry_of, request.mesh)
                draws = self.encoder.cache.get((request, geometry), lambda: split_mirrored(request))
                for _ in self._each_tile():
                    self.draw(draws)
            case Clear():
                self.encoder.clear(request)
            case BeginGroup():
                self.encoder.begin_group(request.name)
            case EndGroup():
                self.encoder.end_group()
            case _:
                raise ArgumentError("A frame's own buffer cannot be run again. Record a new CommandBuffer.")

    def set_target(
        self, target: Target | tuple[Target, ...], depth: Target | None, face: Face | None
    ) -> None:
        self._draw_into(self.targets.mesh_target(target, depth, face))

    def set_viewport(self, viewport: tuple[float, ...]) -> None:
        target = self.encoder.current_target()
        full = self._full[1] if self._full and self._full[0] is target else target.binding.rect
        self._full = target.within(full.part(viewport)), full
        self._draw_into(self._full[0])

    def _draw_into(self, target: RenderTarget) -> None:
        self.encoder.target = target
        if self.encoder.followed_camera:
            self.set_camera(self.encoder.followed_camera)

    def draw_renderers(
        self,
        layers: frozenset[int] | None,
        queues: tuple[int, int],
        material: Material | None,
        keep_shape: bool,
    ) -> None:
        for _ in self._each_tile():
            self.draw(self.cull(*queues, layers), material, keep_shape)

    def get_temporary(self, name: str, size: Any, scale: float, format: Format, mipmaps: bool) -> None:
        self.targets.get_temporary(name, self.size_for(size, scale), format, mipmaps)

    def release_temporary(self, name: str) -> None:
        self.targets.release_temporary(name)

    def set_global(self, name: str, value: Any) -> None:
        self.encoder.set_global(name, value, self.where("set_global"))

    def set_global_texture(self, name: str, texture: Any) -> None:
        read = self.targets.copy_of if texture in BUILT_IN_TARGETS else self.targets.readable
        self.encoder.set_global(name, read(texture), self.where("set_global_texture"))

    def size_for(self, size: tuple[int, int] | None, scale: float) -> tuple[int, int]:
        if size is None:
            has_no_target = self.encoder.target is None and self.targets.declared is not None
            size = (self.inputs.camera if has_no_target else self.encoder.current_target().binding).rect.size
        return checks.pixel_size("size", [max(round(side * scale), 1) for side in size])

    def get_shadow_map(self, name: str, light: int) -> None:
        """A light that has nothing to shadow in this view has no map, and gives one of a single far texel."""
        where, placed = self.where("get_shadow_map"), np.zeros((6, 4, 4))
        if not self.encoder.state.world.get(light, Light).shadows:
            raise ArgumentError(f"The Light of entity {light} has no shadow map. Give it shadows=True.")
        if "shadows" not in self.encoder.bindings.done:
            raise ArgumentError(
                'There are no shadow maps until a camera has run the built-in pass "shadows".'
            )
        count = 0
        if light in (maps := self.encoder.live.uniforms.shadow_maps):
            texture, layer, layout = maps[light]
            self.targets.name(name, self.targets.copy_region(Region(texture, whole(texture), layer), name))
            placed[: (count := len(layout.views))] = layout.matrices(texture.size[0])
        else:
            self.targets.get_temporary(name, (1, 1), "depth")
        for suffix, value in (("", self.targets.temporaries[name]), ("_count", count), ("_matrices", placed)):
            self.encoder.set_global(name + suffix, snapshot(name, value), where)

    def set_camera(self, entity: int) -> None:
        encoder, state = self.encoder, self.encoder.state
        view = view_of(state, entity, (1, 1) if encoder.target is None else encoder.target.binding.rect.size)
        is_own = "camera" in self.targets.bound and entity == self.inputs.camera.entity
        if is_own and view.key == encoder.live.uniforms.view.key:
            uniforms = encoder.live.uniforms  # only that has shadows and fog
        else:
            uniforms = lit_uniforms(state, entity, view, state.world.get(entity, Camera).layers)
        encoder.uniforms = replace(uniforms, follows_target=entity)

    def _each_tile(self) -> Iterator[None]:
        """Once for each cascade or face of a shadow map, looking from the light. Elsewhere just once."""
        encoder = self.encoder
        target = encoder.current_target()
        if not target.tiles:
            yield
        for number, (rect, view) in enumerate(target.tiles):
            with encoder.scope(target=target.within(rect)):
                uniforms = encoder.uniforms
                encoder.uniforms = ViewUniforms(
                    f"view {number} of the light", view, uniforms.casters, camera=uniforms.view
                )
                yield

    def draw(
        self, draws: Sequence[DrawMesh], material: Material | None = None, keep_shape: bool = False
    ) -> None:
        encoder = self.encoder
        target = encoder.current_target()
        is_plain = target.output == "color" and material is None
        if is_plain and any(has_blend_mode(draw.material) for draw in draws):
            for mode, group in groupby(draws, _blend_mode_and_queue):
                run = list(group)
                if mode is None:
                    self.draw(run)
                else:
                    draw_over_backdrop(encoder, self.targets, run)
        elif is_plain and any(refracts(draw.material) for draw in draws):
            draw_with_backdrops(encoder, self.targets, draws)
        elif target.output != "shadow":
            encoder.draw_meshes(draws, material, (), keep_shape)
        else:
            solid = [draw for draw in draws if (material or draw.material).blend is None]
            encoder.draw_meshes(solid, material, (), keep_shape)
            if target.tint is not None:
                tinting = [draw for draw in draws if tints_light(material or draw.material)]
                with encoder.scope(target=target.tinting()):
                    encoder.draw_meshes(tinting, material, (), keep_shape)

    def blit(self, source: str | Texture, target: Target, material: Material | None) -> None:
        encoder, picture, current = self.encoder, self.targets.readable(source), self.encoder.target
        face = None
        if is_cube(target) and current is not None and target in current.binding.textures:
            face = FACES[current.binding.layer]
        into = self.targets.flat_target(target, face)
        (texture,) = into.binding.textures
        if material is not None and (material.stencil is not None or material.depth_test != "less_equal"):
            if target == "camera_color":
                into = self.targets.bound["camera"]
            elif current is not None and texture in current.binding.colors:
                into = RenderTarget(replace(into.binding, depth=current.binding.depth))
            elif material.stencil is None:
                raise ArgumentError(
                    "Its material has a depth_test, so call set_target() with the same target first."
                )
        if self._full and self._full[0] is current and texture in current.binding.textures:
            into = into.within(current.binding.rect)  # as set_viewport asked
        if (shader := material.shader if material else None) is not None:
            encoder.watch_shader(shader)

        def make() -> tuple[str, BoundProgram]:
            through = f" through {material}" if material else ""
            program = blit_program(picture, material, texture.format == "depth")
            return f"blit {name_of(source)} to {name_of(target)}{through}", program

        key = source, target, material, picture, texture, shader and shader.source
        what, program = encoder.cache.get(key, make)
        with encoder.scope(target=into):
            encoder.draw_screen(what, self._with_libraries(program, source))
        # A temporary is cleared as it is borrowed, which is wasted if the next thing done to it covers it.
        if len(commands := encoder.commands) > 1 and commands[-2] == _CLEAR_COLOR and covers(program):
            del commands[-2]

    def _with_libraries(self, program: BoundProgram, source: str | Texture) -> BoundProgram:
        libraries = () if program.shader is None else program.shader.source.libraries
        if "gbuffer" in libraries:
            (keywords, values), (fog, lit) = self.targets.gbuffer_inputs(), self.encoder.keywords
            program = with_inputs(program, keywords | fog | (lit & {"VT_SKY_LIGHT"}), **values)
        if "samples" in libraries and self.samples is not None and source == "effect_source":
            (scene, rect, _), gain = self.samples
            values = {"u_scene": scene, "u_scene_place": (rect.x, rect.y, scene.samples), "u_gain": gain}
            program = with_inputs(program, ["VT_EACH_SAMPLE"], **values)
        return program


def _requests_of(buffer: CommandBuffer) -> tuple[Any, ...]:
    return tuple(buffer.recorded)


def _blend_mode_and_queue(draw: DrawMesh) -> object:
    return (draw.material.params, draw.material.queue) if has_blend_mode(draw.material) else None
