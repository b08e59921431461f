"""The App: a world, its systems, and somewhere to draw."""

import contextlib
import itertools
import random
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vitrail.components.command_buffer import CommandBuffer
from vitrail.components.environment import Environment
from vitrail.components.ui.theme import Theme
from vitrail.features import FEATURES, feature_names
from vitrail.framework import checks
from vitrail.framework.asset_store import AssetScope
from vitrail.framework.ecs.resources import Closeable
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.time import FIXED_DT, Time
from vitrail.framework.engine.app import BaseApp
from vitrail.framework.engine.world import World
from vitrail.framework.errors import VitrailError
from vitrail.framework.files import PathLike, output_path
from vitrail.framework.graphics.images import write_image
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.input.input import Input
from vitrail.framework.input.state import InputState
from vitrail.framework.input.window_state import Cursor
from vitrail.framework.platform.backends import Backend, open_backend
from vitrail.framework.platform.speaker import Speaker
from vitrail.framework.reflection.registry import register_type
from vitrail.launch import Launch, built_icon
from vitrail.systems.render.pipeline import ForwardPipeline, Pipeline
from vitrail.systems.render.renderer import Frame, Renderer
from vitrail.systems.window import WindowDriver, announce_close
from vitrail.tools.choosing import driver, for_one_app, recording_for, tools_for
from vitrail.tools.tool import Toolbox

Pixels: TypeAlias = NDArray[np.uint8]


@register_type(role="runtime")
@dataclass(frozen=True)
class Quit:
    """`world.events.emit(Quit())` ends `app.run()` after this frame."""


class App(BaseApp):
    """A game. `backend` is "window", "offscreen", or "none", which records commands and needs no OpenGL.

    `size` is in nominal pixels; a window on a hi-DPI display has more. `seed` starts `world.random`,
    and None makes each run differ. `size`, `title` and the keywords up to `resizable` start `world.window`.
    `without` names built-in features to leave out, such as "physics", so that a package can take their place.
    """

    __slots__ = (
        "_assets",
        "_backend",
        "_frame",
        "_last_picture",
        "_launch",
        "_pipeline",
        "_renderer",
        "_stepping",
        "_window",
        "device",
        "is_closed",
        "tools",
    )
    _internal = "device is_closed tools"

    @checks.keywords
    def __init__(
        self,
        size: tuple[int, int] | None = None,
        title: str = "Vitrail",
        backend: Backend = "window",
        pipeline: Pipeline | None = None,
        seed: int | None = 0,
        *,
        fullscreen: bool = False,
        vsync: bool = True,
        max_fps: float | None = None,
        icon: Texture | PathLike | None = None,
        cursor: Cursor = "arrow",
        resizable: bool = True,
        without: Collection[str] = (),
    ) -> None:
        left_out = feature_names(without)
        driven = driver.get()
        self._launch = launch = Launch("none") if driven else for_one_app(Launch.from_environment())
        backend, seed = ("none", seed or 0) if driven else (backend, seed)
        if checks.option("backend", backend, Backend) == "window":
            # The command line overrides a game that asks for a window, but never a test that does not.
            backend, size = launch.backend or backend, launch.size or size
        size = checks.pixel_size("size", (launch.size or (1280, 720)) if size is None else size)
        seed = random.SystemRandom().getrandbits(63) if seed is None else checks.integer("seed", seed, 0)
        if (recording := recording_for(launch)) is not None:
            seed, size = recording.header.seed, recording.header.screen.nominal
        self._backend = backend
        self.pipeline = ForwardPipeline() if pipeline is None else pipeline
        super().__init__(world := World(seed))
        window, input = world.window, world.resources[InputState]
        window.size, window.title, window.cursor = size, title, cursor
        window.icon = built_icon() if icon is None else icon
        window.fullscreen, window.resizable = fullscreen, resizable
        window.vsync, window.max_fps = vsync, max_fps
        self.device, desktop = open_backend(backend, size, title, input)
        world.resources.add(Environment())
        world.resources.add(Theme())
        self.tools = tools = Toolbox(input)
        self._window = WindowDriver(
            world, desktop, lambda: world.input.mouse_captured and not tools.frees_mouse
        )
        self._renderer = Renderer(world, self.device)
        if backend == "window":
            world.resources.add(Speaker())
        self.add_system(announce_close, "first", before="game", name="window")
        for name, (install, systems) in FEATURES.items():
            if name in left_out:
                self._loop.schedule.vacant.update(systems)
            else:
                self.install(install)
        self._frame: Frame | None = None
        self._last_picture: Pixels | None = None
        self.is_closed = self._stepping = False
        self._assets = AssetScope(is_app=True)
        try:
            asked = tools_for(launch, recording, seed, world, self._loop, self._renderer)
            for tool in driven.tools(world, seed) if driven else asked:
                self.tools.add(tool)
        except BaseException:
            self.close()
            raise

    @property
    def input(self) -> Input:
        return self._world.input

    @property
    def time(self) -> Time:
        return self._world.time

    @property
    def pipeline(self) -> Pipeline:
        """May be swapped between any two frames."""
        return self._pipeline

    @pipeline.setter
    def pipeline(self, pipeline: Pipeline) -> None:
        self._pipeline = checks.instance("pipeline", pipeline, Pipeline)

    @property
    def frame(self) -> Frame:
        """The commands of the last frame."""
        if self._frame is None:
            raise VitrailError("There is no frame yet. Call app.step() first.")
        return self._frame

    @checks.keywords
    def step(self, frames: int = 1, dt: float = FIXED_DT) -> None:
        """Run and draw frames, each as if `dt` real seconds had passed."""
        frames, dt = checks.integer("frames", frames, 0), checks.number("dt", dt, 0)
        self._require_open()
        if self._stepping:
            raise VitrailError("app.step() cannot be called from one of that App's own systems.")
        for _ in range(frames):
            self._stepping = True
            try:
                self._run_frame(dt)
            except BaseException as error:
                if not (isinstance(error, Exception) and self.tools.rescues(error)):
                    if self._world.window.state.is_real:
                        self.close()  # nobody would be left to answer it
                    raise
            finally:
                self._stepping = False
                if self.is_closed:
                    self._world.resources[Storage].release()
            if self.is_closed:
                return

    def run(self) -> None:
        """Play until the window is closed or a system emits Quit, and then close the App.

        A window, or a game on a network, follows the clock. Otherwise, or with VITRAIL_FRAMES, every frame
        is 1/60 s.
        """
        if (driven := driver.get()) is not None:
            return driven.run(self)
        limit, counter = self._launch.frames, itertools.count(1)

        def frame(seconds: float) -> bool:
            self.step(dt=FIXED_DT if limit else seconds)
            is_over = self.is_closed or self.tools.is_finished or self._window.is_closing
            return not (is_over or next(counter) == limit or self._world.events.read(Quit))

        try:
            self._require_open()
            if not (self.tools.is_finished or self._window.is_closing):
                self._window.run(frame)
            if not self.is_closed:
                self._keep_results()
        finally:
            self.close()
        return None

    def resize(self, width: int, height: int) -> None:
        """Change the size, in nominal pixels, from the next frame on. 0×0 minimises until the next call."""
        self._require_open()
        minimized = (checks.integer("size width", width), checks.integer("size height", height)) == (0, 0)
        if not minimized:
            self._world.window.size = width, height
        self._world.window.minimized = minimized
        self._window.apply_changes()

    def execute(self, buffer: CommandBuffer) -> None:
        """Run a buffer now. It names its own target, and its camera if it draws meshes. Its globals last."""
        self._require_open()
        self._renderer.execute(buffer)

    def screenshot(self, path: PathLike | None = None) -> Pixels:
        """The last frame as sRGB bytes of shape (height, width, 4), top row first. A path also saves it."""
        if self._last_picture is not None:
            pixels = self._last_picture.copy()
        else:
            self._require_open()
            if self._renderer.screen is None:
                self._frame = self._renderer.render(self._pipeline)
            assert self._renderer.screen is not None
            pixels = self.device.read(self._renderer.screen)
            pixels[..., 3] = 255  # a window shows no alpha, whatever a blit or a blend left there
        if path is not None:
            write_image(pixels[..., :3], path)
        return pixels

    def capture_frame(self, path: PathLike) -> None:
        """Draw the world as it is, running no system, and write each step of that as an HTML page."""
        from vitrail.systems.render.debugger.capture import capture
        from vitrail.systems.render.debugger.page import page

        self._require_open()
        self._frame = self._renderer.render(self._pipeline, redraw_shadows=True)
        steps = capture(self._frame, self.device, with_pictures=self._backend != "none")
        with output_path(path) as destination:
            destination.write_text(page(self._world.window.title, steps), encoding="utf-8", errors="replace")

    def close(self) -> None:
        """Close the window and free what the GPU holds. The world can still be read."""
        if not self.is_closed:
            self.is_closed = True
            with contextlib.ExitStack() as closing:  # from the last to the first, even if one raises
                closing.callback(self._assets.close)
                if not self._stepping:
                    closing.callback(self._world.resources[Storage].release)
                for part in (self.tools, self._world.resources.get(Speaker), self._window, self.device):
                    if part is not None:
                        closing.callback(part.close)
                for each in self._world.resources.by_class.values():
                    if isinstance(each, Closeable):
                        closing.callback(each.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run_frame(self, dt: float) -> None:
        self._window.begin_frame()
        self.tools.update(dt, self._loop.run_frame)
        self._window.end_frame()
        if not (self.is_closed or self._world.window.minimized):
            self._frame = self._renderer.render(self._pipeline, on_top=self.tools.on_top)
            assert self._renderer.screen is not None
            self.tools.shown(self._renderer.screen)
            if self._world.window.state.is_real and self.time.frame == 60:
                self._renderer.warn_if_blind()

    def _keep_results(self) -> None:
        is_drawn = self._backend != "none" or self._launch.screenshot
        picture = self.screenshot(self._launch.screenshot) if is_drawn else None
        if self._launch.capture:
            self.capture_frame(self._launch.capture)
        self._last_picture = picture

    def _require_open(self) -> None:
        if self.is_closed:
            raise VitrailError("This App is closed. Make a new one.")
