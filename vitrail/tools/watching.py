"""`--watch`: picks up changed code, textures and models while the game runs. Shaders always reload."""

import sys
import textwrap
import traceback
import weakref
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from vitrail.components.environment import Screen
from vitrail.components.physics.collider import Collider
from vitrail.components.text import Text
from vitrail.components.transform import Transform
from vitrail.framework.asset_store import current_store
from vitrail.framework.engine.world import World
from vitrail.framework.errors import AssetError, VitrailError
from vitrail.framework.files import file_stamp
from vitrail.framework.flow.states import StateStack
from vitrail.framework.graphics.texture import RenderTexture, Texture
from vitrail.framework.loading import LoadRecord, is_edited
from vitrail.systems.models.model import Model
from vitrail.systems.models.reloading import renew_model
from vitrail.systems.navigation.nav_mesh import NavMesh
from vitrail.systems.render.passes.text import draw_text
from vitrail.systems.render.record.encoder import Encoder
from vitrail.systems.render.renderer import Frame, Renderer
from vitrail.tools.code_reloading.edit import Edit
from vitrail.tools.code_reloading.script import Script
from vitrail.tools.code_reloading.scripts import Scripts
from vitrail.tools.file_watch import FileWatch
from vitrail.tools.holding import holds
from vitrail.tools.tool import Tool


class Watcher(Tool):
    is_drawing = True

    def __init__(self, world: World, folder: Path, renderer: Renderer) -> None:
        self._world, self._scripts, self._renderer = world, Scripts(folder), renderer
        self._stamps = {each.path: file_stamp(each.path) for each in self._scripts.current()}
        self._faults: dict[Path, str] = {}
        # What waits for a restart: by the asset's file, or under None for code.
        self._waiting: dict[Path | None, list[str]] = {}
        self._on_trial: list[tuple[Path, Edit]] = []  # those reloaded last, which go back if the game raises
        self._waited: list[str] = []  # before those
        self._deleted: dict[Path, weakref.ref[Any]] = {}
        self._assets = current_store()
        self._seen: dict[Path, list[object]] = {}  # the stamps of the assets that were passed over
        self._files = FileWatch()
        self._watched: object = None

    def before(self, dt: float) -> float:
        self._scripts.end_setup()
        if self._files.take_change():
            self._reload_scripts()
            self._reload_assets()
            self._renderer.forget_commands()
            if self._deleted:  # ask for another look soon, since the world may stop using what was deleted
                self._watched = None
        scripts, records = self._scripts.current(), [record for _, record in self._assets.contents()]
        if self._watched != (watched := (scripts, [each.stamps for each in records])):
            self._watched = watched
            self._stamps = {each.path: file_stamp(each.path) for each in scripts} | self._stamps
            self._files.watch([*self._stamps, *chain(*watched[1])])
        return dt

    def rescues(self, error: Exception) -> bool:
        edits, self._on_trial = self._on_trial, []
        for path, edit in reversed(edits):
            edit.undo()
            self._fail(path, error)
            self._waiting[None] = self._waited
        return bool(edits)

    def draw(self, encoder: Encoder, screen: RenderTexture, frame: Frame) -> None:
        shaders = [each.fault for each in encoder.state.shaders if each.fault]
        faults, waiting = [*self._faults.values(), *shaders], list(chain(*self._waiting.values()))
        if faults or waiting:
            width = max(int(screen.size[0] / self._world.resources[Screen].pixel_ratio / 8), 20)
            text = "\n".join(faults) or _restart_for(waiting)
            lines = [part for line in text.splitlines() for part in textwrap.wrap(line, width)]
            color = "#8c1515f0" if faults else "#5c4a08f0"
            banner = Text("\n".join(lines[:20]), anchor="bottom_left", size=15, background=color)
            draw_text(encoder, screen, banner)

    def close(self) -> None:
        self._files.close()
        self._scripts.end_setup()

    def _reload_scripts(self) -> None:
        """A file that failed is tried again when another is saved, which may have what it lacked."""
        scripts = self._scripts.current()
        stamps = {each.path: stamp for each in scripts if (stamp := file_stamp(each.path)) is not None}
        saved = {path for path, stamp in stamps.items() if self._stamps.setdefault(path, stamp) != stamp}
        if not saved:
            return
        self._stamps |= stamps
        states, waited = self._world.resources[StateStack], self._waiting.get(None, [])
        entered = [states.defined[each.name].enter for each in states.entered]
        failed = [each for each in scripts if each.path in self._faults and each.path not in saved]
        errors: dict[Script, Exception] = {}
        edits = []
        queue = [*(each for each in scripts if each.path in saved), *failed]
        for script in queue:
            try:
                edit, self._waiting[None] = self._scripts.reload(script, entered)
            except Exception as error:  # the game's own statements may raise anything
                queue += [script] * (len(queue) > 1 and script not in errors)
                errors[script] = error
            else:
                errors.pop(script, None)
                edits.append((script.path, edit))
                self._succeed(script.path, self._waiting[None])
        for script, cause in errors.items():
            self._fail(script.path, cause)
        if edits:
            self._on_trial, self._waited = edits, waited

    def _reload_assets(self) -> None:
        # A model's textures come first, so that it finds them fresh.
        contents = sorted(self._assets.contents(), key=lambda each: not isinstance(each[0], Texture))
        for asset, record in contents:
            if record.is_stale() and self._seen.get(record.path) != (stamps := _stamps_of(record)):
                if isinstance(asset, Texture | Model) and not is_edited(asset) and record.path.exists():
                    self._reload_asset(asset, record.path)
                else:
                    self._seen[record.path] = stamps
                    self._pass_over(asset, record.path)
            elif record.path in self._deleted and not record.is_stale():  # it has come back as it was
                del self._seen[record.path]
                self._succeed(record.path, [])
        for path, alive in list(self._deleted.items()):
            if not self._is_used(alive()):
                del self._deleted[path], self._faults[path]

    def _reload_asset(self, asset: Texture | Model, path: Path) -> None:
        waiting: list[str] = []
        reports: list[str] = []

        def renew(new: Any) -> None:
            if isinstance(asset, Texture):
                asset.become(new)
            elif holds(self._world, renew_model(self._world, asset, new, reports.append)):
                waiting.append(f"what else the game has made of {path.name}")

        self._seen.pop(path, None)
        self._deleted.pop(path, None)
        solid = _solid(self._world)
        try:
            warnings = self._assets.reload(asset, renew)
        except AssetError as error:
            self._fail(path, error)
        else:
            if _solid(self._world) != solid:
                waiting.append(f"the NavMesh, which was baked before {path.name} changed")
            self._waiting[path] = list(dict.fromkeys([*self._waiting.get(path, ()), *waiting]))
            self._succeed(path, self._waiting[path], [*warnings, *dict.fromkeys(reports)])

    def _pass_over(self, asset: Any, path: Path) -> None:
        if path.exists():
            self._deleted.pop(path, None)
            self._faults.pop(path, None)
            self._waiting[path] = [path.name]
            print(_restart_for([path.name]), file=sys.stderr, flush=True)
        elif self._is_used(asset):
            self._deleted[path] = weakref.ref(asset)
            self._fail(path, AssetError(f"{path} has been deleted."))
        else:
            self._faults.pop(path, None)

    def _is_used(self, asset: Any) -> bool:
        parts = asset._parts_.names if isinstance(asset, Model) else ()
        return asset is not None and holds(self._world, [asset, *parts])

    def _succeed(self, path: Path, waiting: list[str], warnings: Sequence[str] = ()) -> None:
        self._faults.pop(path, None)
        self._deleted.pop(path, None)
        said = f"Reloaded {path.name}" + (f" in part. {_restart_for(waiting)}" if waiting else ".")
        print(said, *warnings, sep="\n", file=sys.stderr, flush=True)

    def _fail(self, path: Path, error: Exception) -> None:
        stack = traceback.extract_tb(error.__traceback__)
        own = [each for each in stack if Path(each.filename) in self._stamps]
        words = [str(error)] if isinstance(error, VitrailError) else traceback.format_exception_only(error)
        cause = "".join(traceback.format_list(own[-3:]) + words)
        self._faults[path] = f"{path.name} keeps its last good version.\n{cause.rstrip()}"
        print(self._faults[path], file=sys.stderr, flush=True)


def _restart_for(reasons: list[str]) -> str:
    return f"Restart for: {'; '.join(reasons)}."


def _stamps_of(record: LoadRecord) -> list[object]:
    return list(map(file_stamp, record.stamps))


def _solid(world: World) -> list[object]:
    """Where the colliders are, if a NavMesh has been baked from them."""
    if NavMesh not in world.resources:
        return []
    colliders = world.query(Transform, Collider)
    return [(id(shape), place.world_matrix.tobytes()) for _, (place, shape) in colliders]
