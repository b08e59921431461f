"""The render system: records a command buffer for each camera, and gives them to the device."""

import weakref
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import TypeAlias

from vitrail.components.camera import Camera
from vitrail.components.command_buffer import CommandBuffer, frame_buffer
from vitrail.components.environment import Screen
from vitrail.components.light import LIGHT_BUFFERS, Light
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.text import Text
from vitrail.components.transform import Transform
from vitrail.framework import checks
from vitrail.framework.ecs.block import ENTITY
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.frame_cache import Latest
from vitrail.framework.graphics.commands import BeginGroup, Clear, Command, Copy, EndGroup
from vitrail.framework.graphics.device import Device
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.math.color import Color
from vitrail.framework.reflection.registry import Transient, register_type
from vitrail.systems.render.camera_renderer import CameraRenderer
from vitrail.systems.render.passes.text import draw_texts
from vitrail.systems.render.pipeline import Pipeline
from vitrail.systems.render.record.cameras import CameraPlanner
from vitrail.systems.render.record.encoder import Encoder, RenderTarget
from vitrail.systems.render.record.pass_context import PassContext
from vitrail.systems.render.record.state import IndirectLight, LastFrame, RenderState
from vitrail.systems.render.record.surfaces import new_surface

_TO_BLACK = Clear(Color("black"), 1.0)


@register_type(role="runtime")
@dataclass(frozen=True)
class Frame:
    """What one frame did. Nothing in it changes afterwards. Print it to read all of its commands."""

    setup: CommandBuffer  # updates bounced light, and clears the screen
    buffers: list[CommandBuffer]  # one for each camera, in the order run
    overlay: CommandBuffer  # merges MSAA samples and draws text and the UI
    _internal = "all_buffers"

    @property
    def all_buffers(self) -> list[CommandBuffer]:
        return [self.setup, *self.buffers, self.overlay]

    def __str__(self) -> str:
        return "\n".join(map(str, self.all_buffers))


OnTop: TypeAlias = Callable[[Encoder, RenderTexture, Frame], None]  # draws over a finished frame


class RenderHooks(Transient):
    """A resource, through which a feature records commands of its own before the cameras or after them."""

    def __init__(self) -> None:
        # Before any camera. It gives the same object for as long as its keywords and values last.
        self.indirect_light: Callable[[Encoder], IndirectLight | None] | None = None
        # What to draw over the finished cameras, while some entity has the component that is the key.
        self.overlays: dict[type, Callable[[Encoder, RenderTexture], None]] = {}


class BetweenFrames(Transient):
    """A resource, through which a feature uses the GPU when no frame is being drawn."""

    def __init__(self, renderer: "Renderer") -> None:
        self._renderer = weakref.ref(renderer)  # which holds the world

    def run(self, record: Callable[[Encoder], None]) -> None:
        """It returns when the work is done. On the backend "none" it calls nothing."""
        if (renderer := self._renderer()) is not None and renderer.has_pixels:
            renderer.run(record)
            renderer.device.finish()


class Renderer:
    def __init__(self, world: World, device: Device) -> None:
        self.state, self.device = RenderState(world, device.can_reverse_depth), device
        self._storage = world.resources[Storage]
        self._hooks = world.resources.add(RenderHooks())
        self._hooks.overlays[Text] = draw_texts
        self.screen: RenderTexture | None = None  # the last frame's picture
        self._planner = CameraPlanner(self.state)
        self._cameras: dict[Hashable, CameraRenderer] = {}
        self._latest = Latest()
        self._placeless: object = None  # the blocks with no Transform, when they were last looked at
        self._executed = 0
        self.has_pixels = type(device) is not Device
        world.resources.add(BetweenFrames(self))

    def render(self, pipeline: Pipeline, redraw_shadows: bool = False, on_top: Sequence[OnTop] = ()) -> Frame:
        state = self.state
        if redraw_shadows:
            state.shadow_maps.forget_contents()
        with self.device.held():
            try:
                state.begin()
                state.scene.is_being_recorded = True
                frame, screen = self._record(pipeline)
                state.scene.is_being_recorded = False
                for buffer in frame.setup, *frame.buffers, frame.overlay:
                    self.device.execute(buffer.recorded if state.stopwatch is None else self._timed(buffer))
                for draw in on_top:
                    draw(encoder := Encoder(state), screen, frame)
                    self.device.execute(encoder.commands)
            except BaseException:
                state.scene.is_being_recorded, state.has_failed = False, True
                state.shadow_maps.forget_contents()  # they were planned, and may not have been drawn
                self.forget_commands()
                state.age_caches()
                raise
            self.screen, self._executed, state.has_failed = screen, 0, False
            state.shadow_maps.end_frame()
            state.age_caches()
            self.device.end_frame(screen)
        return frame

    def execute(self, buffer: CommandBuffer) -> None:
        def record(encoder: Encoder) -> None:
            context = PassContext(encoder)
            context.execute(checks.instance("The buffer", buffer, CommandBuffer))
            for name in list(context.targets.temporaries):
                context.targets.release_temporary(name)

        self.run(record)

    def run(self, record: Callable[[Encoder], None]) -> None:
        """Carry out what a function records, outside any frame.

        Each outermost group is a job of its own, since Windows resets a GPU that spends two seconds on one.
        """
        state = self.state
        state.begin()
        record(encoder := Encoder(state))
        self.device.execute(self._in_jobs(encoder.commands))
        state.globals = encoder.bindings.globals
        self._executed += 1
        if self._executed % 64 == 0:  # a program that only ever executes must not hoard what it drew
            self.forget_commands()
            state.age_caches()
            self.device.end_frame(None)

    def forget_commands(self) -> None:
        """For when the code of passes has changed, or the cache may drop the textures that they drew into."""
        for each in self._cameras.values():
            each.recordings = {}

    def _in_jobs(self, commands: list[Command]) -> Iterator[Command]:
        depth = 0
        for command in commands:
            yield command
            depth += isinstance(command, BeginGroup) - isinstance(command, EndGroup)
            if isinstance(command, EndGroup) and not depth:
                self.device.flush()
        self.device.flush()

    def _timed(self, buffer: CommandBuffer) -> Iterator[Command]:
        """Waits for the device after each outermost group, which is a pass."""
        names, began = [], perf_counter()
        for command in buffer.recorded:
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
        if self._storage.blocks(MeshRenderer) and not self._storage.blocks(Camera):
            self.state.warn(
                "There are meshes but no Camera, so the window is black. Spawn Transform(), Camera()."
            )

    def _record(self, pipeline: Pipeline) -> tuple[Frame, RenderTexture]:
        state, table, shown = self.state, self.state.scene.table, self.state.world.resources[Screen]
        self._warn_of_idle_components(pipeline)
        samples = self.device.samples(pipeline.msaa)
        if samples < pipeline.msaa:
            state.warn(f"This driver has no {pipeline.msaa}× MSAA, so Vitrail uses {samples}×.")
        make_screen = partial(self._screen, shown.size, samples)
        screen, on_screen = self._latest.get("screen", (shown.size, samples), make_screen)

        first: list[Command] = [on_screen.binding, _TO_BLACK]
        if self._hooks.indirect_light is not None and self.has_pixels:
            state.indirect_light = self._hooks.indirect_light(encoder := Encoder(state))
            first = encoder.commands + first

        buffers, cameras = [], {}
        begun: set[Hashable] = {(None, None)}
        for view in self._planner.plan(shown):
            target, name, surface = view.plan.target, view.plan.name, on_screen
            if target is not None:  # it draws beside that and then copies, so it may see its own target
                make = partial(new_surface, target, samples, state.depth_style, direct=False)
                surface = state.cache.get((target, view.plan.face, samples), make)
            camera = cameras[name] = self._cameras.get(name) or CameraRenderer(state)
            commands = camera.render(view, surface, pipeline, (target, view.plan.face) not in begun)
            buffers += [frame_buffer(f"camera {view.plan.entity}", commands, table, view.plan.entity)]
            begun |= {(target, view.plan.face)}
        state.before = LastFrame(state.scene.renderables, state.frame_values)
        self._cameras = cameras

        last: list[Command] = []
        if samples > 1:
            last.append(Copy(on_screen.binding.colors[0], on_screen.binding.rect, screen, (0, 0)))
        for kind, draw in self._hooks.overlays.items():
            if kind in self._storage.database.classes:
                draw(encoder := Encoder(state), screen)
                last += encoder.commands
        setup = frame_buffer("setup", first, table)
        return Frame(setup, buffers, frame_buffer("overlay", last, table)), screen

    def _screen(self, size: tuple[int, int], samples: int) -> tuple[RenderTexture, RenderTarget]:
        screen = self.screen
        if screen is None or screen.size != size:
            screen = RenderTexture.attachment("screen", size, "color")
        return screen, new_surface(screen, samples, self.state.depth_style, direct=samples == 1)

    def _warn_of_idle_components(self, pipeline: Pipeline) -> None:
        state = self.state
        blocks = self._storage.tables.matching((), (Transform,))
        for block in blocks if blocks is not self._placeless else ():
            for kind in (each for each in block.types if hasattr(each, "_needs_transform")):
                state.warn(
                    f"Entity {block.read(ENTITY)[0]} has a {kind.__name__} but no Transform, "
                    "so it does nothing. Add Transform()."
                )
        self._placeless, lights = blocks, state.scene.lights
        for row in lights.with_buffers:
            if not (lights.columns[Light.shadows][row] and "shadows" in pipeline.passes):
                event, buffer = lights.columns[LIGHT_BUFFERS][row].entries[0]
                state.warn(
                    f"The buffer {buffer.name!r} never runs: light {lights.columns[ENTITY][row]} does not "
                    f"reach {event!r}, which needs shadows=True and a pipeline with a shadows pass."
                )
