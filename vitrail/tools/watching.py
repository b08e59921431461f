"""`--watch`: picks up changed code, textures and models while the game runs. Shaders always reload."""

import sys
import textwrap
import time
import traceback
from functools import partial
from pathlib import Path
from typing import Any

from vitrail.components.environment import Screen
from vitrail.components.text import Text
from vitrail.framework.ecs.world import World
from vitrail.framework.errors import AssetError, VitrailError
from vitrail.framework.files import file_stamp
from vitrail.framework.graphics.texture import RenderTexture, Texture
from vitrail.framework.loading import cache, is_edited
from vitrail.systems.models.model import Model
from vitrail.systems.models.reloading import renew_model
from vitrail.systems.render.passes.text import draw_text
from vitrail.systems.render.record.encoder import Encoder
from vitrail.systems.render.renderer import Frame
from vitrail.tools.code import Script, Scripts
from vitrail.tools.tool import Tool

INTERVAL = 0.2  # seconds between looks at the files


class Watcher(Tool):
    is_drawing = True

    def __init__(self, world: World, folder: Path) -> None:
        self._world, self._scripts = world, Scripts(folder)
        self._stamps = {script.path: file_stamp(script.path) for script in self._scripts.current()}
        self._faults: dict[Path, str] = {}
        self._on_trial: list[Script] = []  # those reloaded last, which go back if the game raises
        self._next_look = 0.0

    def before(self, dt: float) -> float:
        if time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + INTERVAL
            self._reload_scripts()
            assets = cache.assets()
            for kind in (Texture, Model):  # a model's textures first, so that it finds them fresh
                for asset in (each for each in assets if isinstance(each, kind)):
                    self._reload_asset(asset)
        return dt

    def rescues(self, error: Exception) -> bool:
        scripts, self._on_trial = self._on_trial, []
        for script in scripts:
            script.undo()
            self._fail(script.path, error)
        return bool(scripts)

    def draw(self, encoder: Encoder, screen: RenderTexture, frame: Frame) -> None:
        shaders = [each._fault for each in encoder.state.shaders if each._fault]
        if faults := [*self._faults.values(), *shaders]:
            width = max(int(screen.size[0] / self._world.resources[Screen].pixel_ratio / 8), 20)
            lines = [part for line in "\n".join(faults).splitlines() for part in textwrap.wrap(line, width)]
            draw_text(
                encoder,
                screen,
                Text("\n".join(lines[:20]), anchor="bottom_left", size=15, background="#8c1515f0"),
            )

    def _reload_scripts(self) -> None:
        reloaded = []
        for script in self._scripts.current():
            stamp = file_stamp(script.path)
            if stamp is not None and self._stamps.setdefault(script.path, stamp) != stamp:
                self._stamps[script.path] = stamp
                try:
                    waiting = script.reload()
                except Exception as error:  # the game's own statements may raise anything
                    self._fail(script.path, error)
                else:
                    reloaded.append(script)
                    self._succeed(script.path, f" Restart for: {'; '.join(waiting)}." * bool(waiting))
        self._on_trial = reloaded or self._on_trial

    def _reload_asset(self, asset: Any) -> None:
        origin = cache.origin(asset)
        assert origin is not None
        if not is_edited(asset) and origin.is_stale():
            renew = asset._become if isinstance(asset, Texture) else partial(renew_model, self._world, asset)
            try:
                warnings = cache.reload(asset, renew)
            except AssetError as error:
                self._fail(origin.path, error)
            else:
                self._succeed(origin.path, "".join(f"\n{each}" for each in warnings))

    def _succeed(self, path: Path, more: str) -> None:
        self._faults.pop(path, None)
        print(f"Reloaded {path.name}.{more}", file=sys.stderr, flush=True)

    def _fail(self, path: Path, error: Exception) -> None:
        own = [
            each for each in traceback.extract_tb(error.__traceback__) if Path(each.filename) in self._stamps
        ]
        words = [str(error)] if isinstance(error, VitrailError) else traceback.format_exception_only(error)
        cause = "".join(traceback.format_list(own[-3:]) + words)
        self._faults[path] = f"{path.name} keeps its last good version.\n{cause.rstrip()}"
        print(self._faults[path], file=sys.stderr, flush=True)
