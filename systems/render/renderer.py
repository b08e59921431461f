"""The render system: records a command buffer for each camera, and gives them to the device."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from time import perf_counter
from typing import TypeAlias

from vitrail.components.camera import Camera
from vitrail.components.command_buffer import CommandBuffer
from vitrail.components.effects import Fog, ImageEffect
from vitrail.components.environment import Screen
from vitrail.components.light import Light
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.transform import Transform
from vitrail.framework import checks
from vitrail.framework.ecs.block import ENTITY
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.world import World
from vitrail.framework.graphics.commands import BeginGroup, Clear, Command, Copy, EndGroup, SetTarget, whole
from vitrail.framework.graphics.device import Device
from vitrail.framework.graphics.texture import RenderTexture, Texture
from vitrail.framework.math.color import Color, linear_color
from vitrail.systems.render.context import RenderContext
from vitrail.systems.render.encoder import Canvas, Encoder
from vitrail.systems.render.hooks import RenderHooks
from vitrail.systems.render.overlay import draw_texts
from vitrail.systems.render.paints import blit_paint
from vitrail.systems.render.passes.effects import effects, leave_hdr
from vitrail.systems.render.passes.screen_space import screen_space
from vitrail.systems.render.pipeline import Pipeline
from vitrail.systems.render.shots import Shot, plan_shots
from vitrail.systems.render.state import RenderState
from vitrail.systems.render.targets import Region


@dataclass(frozen=True)
class Frame:
    """What one frame did. Nothing in it changes afterwards. Print it to read all of its commands."""

    setup: CommandBuffer  # clears the screen
    buffers: list[CommandBuffer]  # one for each camera, in the order run
    overlay: CommandBuffer  # merges MSAA samples and draws text and the UI

    @property
    def _all(self) -> list[CommandBuffer]:
        return [self.setup, *self.buffers, self.overlay]

    def __str__(self) -> str:
        return "\n".join(map(str, self._all))


OnTop: TypeAlias = Callable[[Encoder, RenderTexture, Frame], None]  # draws over a finished frame


class Renderer:
    def __init__(self, world: World, device: Device) -> None:
        self.state, self.device = RenderState(world), device
        self._placeless: object = None  # the blocks with no Transform, when they were last looked at
        self.screen: RenderTexture | None = None  # the last frame's picture
        self._executed = 0

    def render(self, pipeline: Pipeline, redraw_shadows: bool = False, on_top: Sequence[OnTop] = ()) -> Frame:
        state = self.state
        if redraw_shadows:
            state.shadow_maps.forget_contents()
        try:
            frame, screen = self._record(pipeline)
            for buffer in frame._all:
                self.device.execute(buffer._commands if state.stopwatch is None else self._timed(buffer))
            for draw in on_top:
                draw(encoder := self._encoder("tools"), screen, frame)
                self.device.execute(encoder.buffer._commands)
        except BaseException:
            state.shadow_maps.forget_contents()  # they were planned, and may not have been drawn
            raise
        self.screen, self._executed = screen, 0
        state.shadow_maps.end_frame()
        state.cache.end_frame()
        self.device.end_frame(screen)
        return frame

    def execute(self, buffer: CommandBuffer, pipeline: Pipeline) -> None:
        state = self.state
        state.begin()
        encoder = self._encoder(checks.instance("The buffer", buffer, CommandBuffer).name)
        context = RenderContext(encoder, pipeline)
        context.execute(buffer)
        for name in list(context._targets.temporaries):
            context._targets.release_temporary(name)
        self.device.execute(encoder.buffer._commands)
        state.globals = encoder.globals.entries
        self._executed += 1
        if self._executed % 64 == 0:  # a program that only ever executes must not hoard what it drew
            state.cache.end_frame()
            self.device.end_frame(None)

    def _timed(self, buffer: CommandBuffer) -> Iterator[Command]:
        """Waits for the device after each outermost group, which is a pass."""
        names, began = [], perf_counter()
        for command in buffer._commands:
            yield command
            if isinstance(command, BeginGroup):
                names.append(command.name)
            elif isinstance(command, EndGroup) and (name := names.pop()) and not names:
                began = self._lap(name, began)
        self._lap("other", began)

    def _lap(self, name: str, began: float) -> float:
        assert self.state.stopwatch is not None
        self.device.finish()
        self.state.stopwatch.add(name, began)
        return perf_counter()

    def warn_if_blind(self) -> None:
        storage = self.state.world.resources[Storage]
        if storage.blocks(MeshRenderer) and not storage.blocks(Camera):
            self.state.warn(
                "There are meshes but no Camera, so the window is black. Spawn Transform(), Camera()."
            )

    def _encoder(self, name: str) -> Encoder:
        self.state.pool.give_back_all()
        return Encoder(self.state, CommandBuffer(name))

    def _record(self, pipeline: Pipeline) -> tuple[Frame, RenderTexture]:
        state = self.state
        state.begin()
        self._warn_of_idle_components(pipeline)
        samples = self.device.samples(pipeline.msaa)
        if samples < pipeline.msaa:
            state.warn(f"This driver has no {pipeline.msaa}× MSAA, so Vitrail uses {samples}×.")
        screen = state.pool.own(None, "screen", state.world.resources[Screen].size, "color")
        setup = self._encoder("setup")
        setup.canvas = on_screen = self._surface(screen, samples, direct=samples == 1)
        setup.clear(Clear(Color("black"), 1.0))

        buffers, begun = [], set()
        for shot in plan_shots(state):
            target = shot.camera.target
            # A camera draws beside its target and then copies, so it may see that target in the scene.
            surface = on_screen if target is None else self._surface(target, samples, direct=False)
            buffers.append(
                self._record_shot(shot, surface, pipeline, target is not None and target not in begun)
            )
            begun.add(target)

        overlay = self._encoder("overlay")
        if samples > 1:
            overlay.emit(Copy(on_screen.target.colors[0], whole(screen), screen, (0, 0)))
        draw_texts(overlay, screen)
        for kind, draw in state.world.resources[RenderHooks].overlays.items():
            if kind in state.world.resources[Storage].database.classes:
                draw(overlay, screen)
        return Frame(setup.buffer, buffers, overlay.buffer), screen

    def _surface(self, final: RenderTexture, samples: int, direct: bool) -> Canvas:
        pool = self.state.pool
        color = (
            final if direct else pool.own(final, f"{final.name} samples", final.size, final._format, samples)
        )
        return Canvas(
            SetTarget((color,), pool.own(final, "depth", final.size, "depth", samples), whole(final))
        )

    def _record_shot(
        self, shot: Shot, surface: Canvas, pipeline: Pipeline, first_on_texture: bool
    ) -> CommandBuffer:
        camera, encoder = shot.camera, self._encoder(f"camera {shot.entity}")
        encoder.buffer.camera = shot.entity
        context = RenderContext(encoder, pipeline, shot)
        (color,), canvas = surface.target.colors, surface.within(shot.rect)
        if first_on_texture and camera.target and not (shot.clears_color and shot.rect == whole(color)):
            _start_from(encoder, surface, camera.target)
            encoder.clear(Clear(None, 1.0))
        if shot.hdr:
            context._output = canvas if shot.closes_hdr else None
            hdr = self.state.pool.own(color, "HDR picture", color.size, "hdr", color._samples)
            canvas = Canvas(replace(canvas.target, colors=(hdr,)))
            if shot.opens_hdr and not shot.clears_color:
                _start_from(encoder, canvas, context._targets.copy_region(Region(color, shot.rect)))

        eye = encoder.lit_eye(shot.entity, shot.view, camera.layers)
        if fog := shot.effect(Fog):
            values = {"u_fog_color": linear_color(fog.color)[:3], "u_fog": (fog.density, fog.start)}
            eye = replace(eye, keywords=frozenset({"VT_FOG"}), values={**eye.values, **values})
        encoder.canvas = context._targets.camera = canvas
        encoder.eye = context._eye = eye
        if camera.clear != "nothing":
            background = Color(camera.background) if camera.target else Color(camera.background).with_alpha(1)
            encoder.clear(Clear(background if shot.clears_color else None, 1.0))

        pipeline._run(context)
        leave_hdr(context, ())  # in case the pipeline has no effects pass
        for effect in camera.effects:
            needed = effects if isinstance(effect, ImageEffect) else screen_space
            if needed not in context._passes_run and not isinstance(effect, Fog):
                self.state.warn(
                    f"The {type(effect).__name__} of camera {shot.entity} does nothing: {pipeline!r} "
                    f"lacks the built-in pass {needed.__name__!r}."
                )
        context._event("after_everything")
        if camera.target is not None:
            encoder.emit(Copy(color, shot.rect, camera.target, (shot.rect.x, shot.rect.y)))
        for event, buffer in camera._buffers.entries:
            if event not in context._events:
                self.state.warn(
                    f"The buffer {buffer.name!r} never runs: {pipeline!r} does not reach {event!r}."
                )
        return encoder.buffer

    def _warn_of_idle_components(self, pipeline: Pipeline) -> None:
        state = self.state
        blocks = state.world.resources[Storage].tables.matching((), (Transform,))
        for block in blocks if blocks is not self._placeless else ():
            for kind in (each for each in block.types if hasattr(each, "_needs_transform")):
                state.warn(
                    f"Entity {block.read(ENTITY)[0]} has a {kind.__name__} but no Transform, "
                    "so it does nothing. Add Transform()."
                )
        self._placeless, lights = blocks, state.scene.lights
        for row in lights.with_buffers:
            if not (lights.columns[Light.shadows][row] and "shadows" in pipeline._passes):
                event, buffer = lights.columns[Light._buffers][row].entries[0]
                state.warn(
                    f"The buffer {buffer.name!r} never runs: light {lights.columns[ENTITY][row]} does not "
                    f"reach {event!r}, which needs shadows=True and a pipeline with a shadows pass."
                )


def _start_from(encoder: Encoder, canvas: Canvas, picture: Texture) -> None:
    encoder.canvas = canvas
    encoder.draw_screen("the picture so far", blit_paint(picture, None, into_depth=False))
