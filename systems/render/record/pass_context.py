"""What a pass works with: one camera's targets and view, and the calls that cull and draw."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from vitrail.components.camera import Camera
from vitrail.components.command_buffer import CommandBuffer
from vitrail.components.light import Light
from vitrail.components.material import Material
from vitrail.components.material_features.transmission import refracts
from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, MissingError
from vitrail.framework.graphics import requests
from vitrail.framework.graphics.commands import BeginGroup, Clear, DrawMesh, EndGroup
from vitrail.framework.graphics.requests import Request
from vitrail.framework.graphics.texture import FACES, is_cube
from vitrail.framework.math.rect import Rect
from vitrail.systems.render.extract.blend_modes import has_blend_mode
from vitrail.systems.render.queue.batching import split_mirrored
from vitrail.systems.render.queue.draw_list import DrawList
from vitrail.systems.render.record.backdrop import draw_over_backdrop, draw_with_backdrops
from vitrail.systems.render.record.cameras import CameraView, view_of
from vitrail.systems.render.record.encoder import Encoder, RenderTarget
from vitrail.systems.render.record.options import PipelineOptions
from vitrail.systems.render.record.programs import blit_program, tints_light
from vitrail.systems.render.record.targets import Region, Targets
from vitrail.systems.render.record.uniforms import ViewUniforms, lit_uniforms
from vitrail.systems.render.shadows.fitting import Layout


class PassContext:
    """Users' passes reach it through a RenderContext. `app.execute` makes one that has no camera."""

    view: CameraView

    def __init__(self, encoder: Encoder, options: PipelineOptions) -> None:
        self.encoder, self.options, self.targets = encoder, options, Targets(encoder)
        self.state, self.world = encoder.state, encoder.state.world
        self.uniforms: ViewUniforms | None = None  # the camera's own, which each pass starts with
        self.events: set[str] = set()  # those of the camera's buffers that the pipeline has reached
        self.applied: set[str] = set()  # "scene" and "image", once a pass has applied such effects
        self.place = "In the pipeline"
        self.history_owner: object = None  # the effect that is running, whose history is its own
        self.shadow_maps: dict[int, tuple[Region, Layout]] = {}  # by the entity of each light
        # The picture with its MSAA samples, and the gain since, while effects have only added light to it.
        self.samples: tuple[Region, float] | None = None
        self._full: tuple[RenderTarget, Rect] | None = (
            None  # a target that set_viewport made, and its whole area
        )

    def cull(self, layers: Collection[int] | None = None) -> DrawList:
        uniforms, casters = self.encoder.current_uniforms(), self.encoder.current_target().output == "shadow"
        return self.state.draw_lists.of(
            uniforms.view, uniforms.layers if layers is None else layers, casters, uniforms.camera
        )

    def execute(self, buffer: CommandBuffer) -> None:
        place = self.place
        with self.encoder.scope(buffer.name):
            for number, request in enumerate(buffer._commands, 1):
                self.place = f"In the buffer {buffer.name!r}, command {number}"
                self.submit(request)
        self.place = place

    def reach(self, event: str) -> None:
        """Run the buffers that wait for one of the camera's events."""
        self.events.add(event)
        for buffer in self.view.camera.buffers.at(event):
            with self.encoder.scope(
                event, self.targets.open_gbuffer() if event.endswith("gbuffer") else None
            ):
                self.execute(buffer)

    def where(self, command: str) -> str:
        return f"{self.place} ({command})"

    def submit(self, request: Request) -> None:
        try:
            self._carry_out(request)
        except (ArgumentError, MissingError) as error:
            raise type(error)(f"{self.where(_called(request))}: {error}") from None

    def _carry_out(self, request: Any) -> None:
        encoder, targets = self.encoder, self.targets
        match request:
            case requests.UseTarget():
                encoder.target = targets.mesh_target(request.target, request.depth, request.face)
            case requests.UseViewport():
                target = encoder.current_target()
                full = self._full[1] if self._full and self._full[0] is target else target.binding.rect
                encoder.target = target.within(full.part(request.fractions))
                self._full = encoder.target, full
            case requests.UseCamera():
                self._look_through(request.entity)
            case Clear():
                encoder.clear(request)
            case DrawMesh():
                draws = encoder.state.cache.get(
                    (request, request.mesh.geometry), lambda: split_mirrored(request)
                )
                for _ in self._each_tile():
                    self.draw(draws)
            case requests.DrawRenderers():
                for _ in self._each_tile():
                    self.draw(
                        self.cull(request.layers).between(*request.queues),
                        request.material,
                        request.keep_shape,
                    )
            case requests.Blit():
                self._blit(request)
            case requests.GetTemporary():
                targets.get_temporary(request.name, self.size_for(request), request.format, request.mipmaps)
            case requests.GetShadowMap():
                self._get_shadow_map(request)
            case requests.ReleaseTemporary():
                targets.release_temporary(request.name)
            case requests.SetGlobal():
                encoder.set_global(request.name, request.value, self.where(_called(request)))
            case requests.SetGlobalTexture(name, source):
                built_in = isinstance(source, str) and source in requests.BUILT_IN_TARGETS
                texture = targets.copy_of(str(source)) if built_in else targets.readable(source)
                encoder.set_global(name, texture, self.where(_called(request)))
            case BeginGroup():
                encoder.begin_group(request.name)
            case EndGroup():
                encoder.end_group()
            case _:
                raise ArgumentError("A frame's own buffer cannot be run again. Record a new CommandBuffer.")
        if (
            isinstance(request, requests.UseTarget | requests.UseViewport)
            and encoder.uniforms
            and encoder.uniforms.follows_target
        ):
            self._look_through(encoder.uniforms.follows_target)

    def size_for(self, request: requests.GetTemporary) -> tuple[int, int]:
        has_no_target = self.encoder.target is None and self.targets.declared is not None
        sides = (
            request.size
            or (self.view.rect if has_no_target else self.encoder.current_target().binding.rect).size
        )
        return checks.pixel_size("size", [max(round(side * request.scale), 1) for side in sides])

    def _get_shadow_map(self, request: requests.GetShadowMap) -> None:
        """A light that has nothing to shadow in this view has no map, and gives one of a single far texel."""
        name, where, placed = request.name, self.where("get_shadow_map"), np.zeros((6, 4, 4))
        if not self.world.get(request.light, Light).shadows:
            raise ArgumentError(
                f"The Light of entity {request.light} has no shadow map. Give it shadows=True."
            )
        if "shadow_map" not in self.targets.written:
            raise ArgumentError(
                'There are no shadow maps until a camera has run the built-in pass "shadows".'
            )
        count = 0
        if request.light in self.shadow_maps:
            region, layout = self.shadow_maps[request.light]
            self.targets.name(name, self.targets.copy_region(region, name))
            placed[: (count := len(layout.views))] = layout.matrices(region.rect.width)
        else:
            self.targets.get_temporary(name, (1, 1), "depth")
        for suffix, value in (("", self.targets.temporaries[name]), ("_count", count), ("_matrices", placed)):
            self.encoder.set_global(name + suffix, value, where)

    def _look_through(self, entity: int) -> None:
        encoder = self.encoder
        view = view_of(
            encoder.state, entity, (1, 1) if encoder.target is None else encoder.target.binding.rect.size
        )
        uniforms = self.uniforms  # only that has shadows and fog
        if uniforms is None or entity != self.view.entity or view.key != uniforms.view.key:
            uniforms = lit_uniforms(encoder.state, entity, view, self.world.get(entity, Camera).layers)
        encoder.uniforms = replace(uniforms, follows_target=entity)

    def _each_tile(self) -> Iterator[None]:
        """Once for each cascade or face of a shadow map, looking from the light. Elsewhere just once."""
        encoder = self.encoder
        target = encoder.current_target()
        if not target.tiles:
            yield
        for number, (rect, view) in enumerate(target.tiles):
            with encoder.scope(target=target.within(rect)):
                uniforms = encoder.current_uniforms()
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
            return
        if is_plain and any(refracts(draw.material) for draw in draws):
            draw_with_backdrops(encoder, self.targets, draws)
            return
        if target.output != "shadow":
            encoder.draw_meshes(draws, material, (), keep_shape)
            return
        encoder.draw_meshes(
            [draw for draw in draws if (material or draw.material).blend is None], material, (), keep_shape
        )
        if target.tint is not None:
            with encoder.scope(target=target.tinting()):
                encoder.draw_meshes(
                    [draw for draw in draws if tints_light(material or draw.material)],
                    material,
                    (),
                    keep_shape,
                )

    def _blit(self, request: requests.Blit) -> None:
        source, current, material = (
            self.targets.readable(request.source),
            self.encoder.target,
            request.material,
        )
        face = None
        if is_cube(request.target) and current is not None and request.target in current.binding.textures:
            face = FACES[current.binding.layer]
        target = self.targets.flat_target(request.target, face)
        (texture,) = target.binding.textures
        is_current = current is not None and texture in current.binding.colors
        if material is not None and (material.stencil is not None or material.depth_test != "less_equal"):
            if request.target == "camera_color":
                target = self.targets.bound["camera"]
            elif current is not None and is_current:
                target = RenderTarget(replace(target.binding, depth=current.binding.depth))
            elif material.stencil is None:
                raise ArgumentError(
                    "Its material has a depth_test, so call set_target() with the same target first."
                )
        if self._full and self._full[0] is current and texture in current.binding.textures:
            target = target.within(current.binding.rect)  # as set_viewport asked
        if material is not None and material.shader is not None:
            self.encoder.refresh(material.shader)
        with self.encoder.scope(target=target):
            self.encoder.draw_screen(str(request), blit_program(source, material, texture.format == "depth"))


def _called(request: object) -> str:
    return "draw_mesh" if isinstance(request, DrawMesh) else str(request).partition(" ")[0]


def _blend_mode_and_queue(draw: DrawMesh) -> object:
    return (draw.material.params, draw.material.queue) if has_blend_mode(draw.material) else None
