"""What a pass works with: one camera's frame, and the calls that cull and draw."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from vitrail.components.camera import Camera
from vitrail.components.command_buffer import CommandBuffer
from vitrail.components.layers import layer_set
from vitrail.components.material import Material, override_material
from vitrail.components.recorder import Recorder
from vitrail.framework import checks
from vitrail.framework.ecs.world import World
from vitrail.framework.errors import ArgumentError, MissingError
from vitrail.framework.graphics import requests
from vitrail.framework.graphics.commands import BeginGroup, Clear, DrawMesh, EndGroup
from vitrail.framework.graphics.requests import Request
from vitrail.framework.math.rect import Rect
from vitrail.systems.render.encoder import Canvas, Encoder, Eye
from vitrail.systems.render.options import PipelineOptions
from vitrail.systems.render.paints import blit_paint, tints_light
from vitrail.systems.render.scene import Visible
from vitrail.systems.render.shots import Shot, view_of
from vitrail.systems.render.sorting import split_mirrored
from vitrail.systems.render.targets import Targets


class RenderContext(Recorder):
    """Given to each pass. It has every call of a CommandBuffer, and carries each out at once.

    A pass starts with the camera's own target, view and lights, whatever the pass before it did.
    """

    __slots__ = (
        "_encoder",
        "_events",
        "_eye",
        "_full",
        "_options",
        "_output",
        "_passes_run",
        "_place",
        "_shot",
        "_targets",
    )

    def __init__(self, encoder: Encoder, options: PipelineOptions, shot: Shot | None = None) -> None:
        self._encoder, self._options, self._shot = encoder, options, shot
        self._targets = Targets(encoder)
        self._eye: Eye | None = None  # the camera's own, which each pass starts with
        self._events: set[str] = set()  # those that the pipeline has reached
        self._passes_run: set[object] = set()  # of the built-in ones that effects need
        self._output: Canvas | None = None  # where an HDR picture is still to go
        self._full: tuple[Canvas, Rect] | None = None  # a canvas that set_viewport made, and its whole area
        self._place = "In the pipeline"

    @property
    def world(self) -> World:
        return self._encoder.state.world

    @property
    def camera(self) -> Camera:
        return self._this_shot.camera

    @property
    def size(self) -> tuple[int, int]:
        """Of the camera's viewport, in pixels."""
        return self._this_shot.rect.size

    @checks.keywords
    def cull(self, layers: Iterable[int] | None = None) -> Visible:
        """The renderers in view and in `layers`, by default the camera's. Its `draws()` are for `draw`."""
        eye = self._encoder.current_eye()
        chosen = eye.layers if layers is None else layer_set("layers", layers)
        casters = self._encoder.current_canvas().output == "shadow"
        return self._encoder.state.scene.cull(eye.view, chosen, casters, eye.camera)

    @checks.keywords
    def draw(self, draws: Sequence[DrawMesh], material: Material | None = None) -> None:
        """Draw into the current target, in the order given, with `material` in place of their own."""
        with self._naming("draw"):
            for each in checks.instance("The draws", draws, Sequence)[:1]:
                checks.instance("Each draw", each, DrawMesh)
            self._draw(draws, override_material(material))

    def execute(self, buffer: CommandBuffer) -> None:
        """Run a recorded buffer. The target, viewport and camera that it sets end with it."""
        place = self._place
        with self._encoder.scope(checks.instance("The buffer", buffer, CommandBuffer).name):
            for number, request in enumerate(buffer._commands, 1):
                self._place = f"In the buffer {buffer.name!r}, command {number}"
                self._submit(request)
        self._place = place

    @property
    def _this_shot(self) -> Shot:
        assert self._shot is not None, "passes run only for a camera"
        return self._shot

    def _event(self, name: str) -> None:
        self._events.add(name)
        for buffer in self.camera._buffers.at(name):
            canvas = self._targets.open_gbuffer() if name.endswith("gbuffer") else None
            with self._encoder.scope(name, canvas):
                self.execute(buffer)

    def _where(self, command: str) -> str:
        return f"{self._place} ({command})"

    def _submit(self, request: Request) -> None:
        try:
            self._carry_out(request)
        except (ArgumentError, MissingError) as error:
            raise type(error)(f"{self._where(_called(request))}: {error}") from None

    def _carry_out(self, request: Any) -> None:
        encoder, targets = self._encoder, self._targets
        match request:
            case requests.UseTarget():
                encoder.canvas = targets.canvas(request.target, request.depth)
            case requests.UseViewport():
                canvas = encoder.current_canvas()
                full = self._full[1] if self._full and self._full[0] is canvas else canvas.target.rect
                encoder.canvas = canvas.within(full.part(request.fractions))
                self._full = encoder.canvas, full
            case requests.UseCamera():
                self._look_through(request.entity)
            case Clear():
                encoder.clear(request)
            case DrawMesh():
                draws = encoder.state.cache.get(
                    (request, request.mesh._geometry), lambda: split_mirrored(request)
                )
                for _ in self._each_tile():
                    self._draw(draws)
            case requests.DrawRenderers():
                for _ in self._each_tile():
                    self._draw(self.cull(request.layers).draws(request.queues), request.material)
            case requests.Blit():
                self._blit(request)
            case requests.GetTemporary():
                sides = request.size or encoder.current_canvas().target.rect.size
                size = checks.pixel_size("size", [max(round(side * request.scale), 1) for side in sides])
                targets.get_temporary(request.name, size, request.format)
            case requests.ReleaseTemporary():
                targets.release_temporary(request.name)
            case requests.SetGlobal():
                encoder.set_global(request.name, request.value, self._where(_called(request)))
            case requests.SetGlobalTexture(name, source):
                built_in = isinstance(source, str) and source in requests.BUILT_IN_TARGETS
                texture = targets.copy_of(str(source)) if built_in else targets.readable(source)
                encoder.set_global(name, texture, self._where(_called(request)))
            case BeginGroup():
                encoder.begin_group(request.name)
            case EndGroup():
                encoder.end_group()
            case _:
                raise ArgumentError("A frame's own buffer cannot be run again. Record a new CommandBuffer.")
        if (
            isinstance(request, requests.UseTarget | requests.UseViewport)
            and encoder.eye
            and encoder.eye.follows_canvas
        ):
            self._look_through(encoder.eye.follows_canvas)

    def _look_through(self, entity: int) -> None:
        encoder = self._encoder
        view = view_of(
            encoder.state, entity, (1, 1) if encoder.canvas is None else encoder.canvas.target.rect.size
        )
        eye = self._eye  # only that has shadows and fog
        if eye is None or entity != self._this_shot.entity or view.key != eye.view.key:
            eye = encoder.lit_eye(entity, view, self.world.get(entity, Camera).layers)
        encoder.eye = replace(eye, follows_canvas=entity)

    def _each_tile(self) -> Iterator[None]:
        """Once for each cascade or face of a shadow map, looking from the light. Elsewhere just once."""
        encoder = self._encoder
        canvas = encoder.current_canvas()
        if not canvas.tiles:
            yield
        for number, (rect, view) in enumerate(canvas.tiles):
            with encoder.scope(canvas=canvas.within(rect)):
                eye = encoder.current_eye()
                encoder.eye = Eye(f"view {number} of the light", view, eye.layers, camera=eye.view)
                yield

    def _draw(self, draws: Sequence[DrawMesh], material: Material | None = None) -> None:
        encoder = self._encoder
        canvas = encoder.current_canvas()
        if canvas.output != "shadow":
            encoder.draw_meshes(draws, material)
            return
        encoder.draw_meshes([draw for draw in draws if (material or draw.material).blend is None], material)
        if canvas.tint is not None:
            with encoder.scope(canvas=canvas.tinting()):
                encoder.draw_meshes(
                    [draw for draw in draws if tints_light(material or draw.material)], material
                )

    def _blit(self, request: requests.Blit) -> None:
        source, canvas = self._targets.readable(request.source), self._targets.flat_canvas(request.target)
        current = self._encoder.canvas
        if self._full and self._full[0] is current and canvas.target.textures[0] in current.target.textures:
            canvas = canvas.within(current.target.rect)  # as set_viewport asked
        if request.material is not None and request.material.shader is not None:
            self._encoder.state.refresh(request.material.shader)
        with self._encoder.scope(canvas=canvas):
            self._encoder.draw_screen(
                str(request), blit_paint(source, request.material, canvas.target.depth is not None)
            )


def _called(request: object) -> str:
    return "draw_mesh" if isinstance(request, DrawMesh) else str(request).partition(" ")[0]
