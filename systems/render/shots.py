"""Plans a frame: the order of the cameras, where each draws, and where effects are applied.

A stack is a camera that clears colour, and the later ones that draw over it in the same viewport.
Up to the last of them that has image effects, its cameras draw into one HDR picture. Their effects
are then applied together, each kind once, and any camera after that draws over the result.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from vitrail.components.camera import Camera, cameras_in_order
from vitrail.components.effects import CustomEffect, ImageEffect
from vitrail.components.environment import Screen
from vitrail.components.transform import Transform
from vitrail.framework.graphics.texture import RenderTexture, Texture
from vitrail.framework.math.rect import Rect
from vitrail.systems.render.state import RenderState
from vitrail.systems.render.view import View, camera_rect, camera_view

E = TypeVar("E")


@dataclass(frozen=True)
class Shot:
    """One camera's part in one frame."""

    entity: int
    camera: Camera
    view: View
    rect: Rect
    hdr: bool = False  # it draws into the stack's HDR picture
    opens_hdr: bool = False
    closes_hdr: bool = False
    image_effects: tuple[ImageEffect, ...] = ()  # to apply on closing

    @property
    def clears_color(self) -> bool:
        return self.camera.clear in ("color", "skybox")

    def effect(self, kind: type[E]) -> E | None:
        return next((each for each in self.camera.effects if isinstance(each, kind)), None)


def view_of(state: RenderState, entity: int, size: tuple[int, int]) -> View:
    camera, matrix = state.world.get(entity, Camera), state.world.get(entity, Transform).world_matrix
    key = "view", matrix.tobytes(), size, camera.fov, camera.height, camera.near, camera.far
    return state.cache.get(key, lambda: camera_view(camera, matrix, size))


def plan_shots(state: RenderState) -> list[Shot]:
    screen, shots = state.world.resources[Screen], []
    for entity, camera in cameras_in_order(state.world):
        rect = camera_rect(camera, screen)
        if min(rect.size) > 0:  # a small viewport of a tiny window may cover no pixel
            shots.append(Shot(entity, camera, view_of(state, entity, rect.size), rect))
    on_screen = [shot for shot in shots if shot.camera.target is None]
    return _with_effects(_textures_first(state, shots) + on_screen)


def _textures_first(state: RenderState, shots: list[Shot]) -> list[Shot]:
    """The shots into render textures, each after those that it sees. In a cycle one sees the last frame."""
    waiting: dict[RenderTexture, list[Shot]] = {}
    for shot in shots:
        if shot.camera.target is not None:
            waiting.setdefault(shot.camera.target, []).append(shot)
    return [shot for target in list(waiting) for shot in _after_those_seen(state, target, waiting)]


def _after_those_seen(
    state: RenderState, target: RenderTexture, waiting: dict[RenderTexture, list[Shot]]
) -> list[Shot]:
    own = waiting.pop(target, [])
    seen = {texture for shot in own for texture in _textures_read(state, shot)} if waiting else ()
    return [
        shot for other in list(waiting) if other in seen for shot in _after_those_seen(state, other, waiting)
    ] + own


def _textures_read(state: RenderState, shot: Shot) -> Iterator[Texture]:
    commands: list[Any] = [each for _, buffer in shot.camera._buffers.entries for each in buffer._commands]
    inputs = [each for effect in shot.camera.effects for each in getattr(effect, "params", {}).values()]
    for command in commands + state.scene.cull(shot.view, shot.camera.layers).draws():
        inputs += [getattr(command, name, None) for name in ("source", "texture", "value")]
        inputs += getattr(getattr(command, "material", None), "_textures", ())
    return (each for each in inputs if isinstance(each, Texture))


def _with_effects(shots: list[Shot]) -> list[Shot]:
    runs: list[list[Shot]] = []
    latest: dict[Hashable, list[Shot]] = {}
    for shot in shots:
        below = latest.get(_place(shot))
        if below is None or shot.clears_color:
            runs.append(below := [])
        below.append(shot)
        # A camera that draws over part of a stack needs that stack's picture to be finished.
        latest = {place: run for place, run in latest.items() if not _overlap(run[0], shot)}
        latest[_place(shot)] = below
    planned: dict[int, Shot] = {}
    applied: dict[Hashable, set[Hashable]] = {}  # for a stack that such a camera interrupts
    for run in runs:
        done = set() if run[0].clears_color else applied.get(_place(run[0]), set())
        wanted = [
            {key: effect for key, effect in _image_effects(shot).items() if key not in done} for shot in run
        ]
        effects = {key: effect for each in wanted for key, effect in each.items()}  # a later camera's wins
        last = max((index for index, each in enumerate(wanted) if each), default=-1)
        applied[_place(run[0])] = done | effects.keys()
        for index, shot in enumerate(run):
            if index <= last:
                shot = replace(
                    shot,
                    hdr=True,
                    opens_hdr=index == 0,
                    closes_hdr=index == last,
                    image_effects=tuple(effects.values()),
                )
            planned[shot.entity] = shot
    return [planned[shot.entity] for shot in shots]


def _overlap(first: Shot, second: Shot) -> bool:
    return first.camera.target is second.camera.target and min(first.rect.within(second.rect).size) > 0


def _place(shot: Shot) -> Hashable:
    return shot.camera.target, shot.rect


def _image_effects(shot: Shot) -> dict[Hashable, ImageEffect]:
    """Keyed by kind, and by number within it, since one camera may list a kind twice on purpose."""
    found: dict[Hashable, ImageEffect] = {}
    counts: Counter[object] = Counter()
    for effect in shot.camera.effects:
        if isinstance(effect, ImageEffect):
            kind: Any = effect.shader if isinstance(effect, CustomEffect) else type(effect)
            counts[kind] += 1
            found[kind, counts[kind]] = effect
    return found
