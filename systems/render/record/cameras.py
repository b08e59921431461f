"""Plans a frame: the order of the cameras, where each draws, and where effects are applied.

A stack is a camera that clears colour, and the later ones that draw over it in the same viewport.
Up to the last of them that has image effects, its cameras draw into one HDR picture. Their effects
are then applied together, each kind once, and any camera after that draws over the result. An effect that
is `per_camera` is applied as soon as its camera has drawn. A change of render scale ends the picture.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

from vitrail.components.camera import Camera, ClearMode, cameras_in_order
from vitrail.components.effects import Effect, SceneEffect
from vitrail.components.environment import Screen
from vitrail.components.transform import Transform
from vitrail.framework.graphics.images import MAX_SIDE
from vitrail.framework.graphics.requests import Request
from vitrail.framework.graphics.texture import RenderTexture, Texture, is_cube
from vitrail.framework.math.rect import Rect
from vitrail.framework.settings import values_of
from vitrail.systems.render.record.purity import attributes_of
from vitrail.systems.render.record.state import RenderState
from vitrail.systems.render.view import View, camera_rect, camera_view, lens_of

_settings_of = attrgetter("target", "clear", "render_scale")


class CameraPlan(NamedTuple):
    """One camera's part in one frame, as far as it decides the commands."""

    entity: int
    face: int | None  # of a cube
    target: RenderTexture | None
    clear: ClearMode
    render_scale: float
    rect: Rect  # that it draws: its viewport, or with a render scale all of a picture of its own
    viewport: Rect  # in its target
    # These come first, so that comparing plans never calls an effect's own `==`, which may do anything.
    effect_ids: tuple[int, ...] = ()
    effects: tuple[Effect, ...] = ()
    image_effects: tuple[Effect, ...] = ()  # to apply now: on closing, the whole stack's
    opens_stack: bool = True
    hdr: bool = False  # it draws into the stack's HDR picture
    opens_hdr: bool = False
    closes_hdr: bool = False

    @property
    def name(self) -> Hashable:
        return self.entity, self.face

    @property
    def clears_color(self) -> bool:
        return self.clear in ("color", "skybox")


@dataclass(eq=False, slots=True)
class CameraView:
    plan: CameraPlan
    camera: Camera
    view: View


def view_of(state: RenderState, entity: int, size: tuple[int, int], face: int | None = None) -> View:
    camera, matrix = state.world.get(entity, Camera), state.world.get(entity, Transform).world_matrix
    key = "view", matrix.tobytes(), size, face, lens_of(camera)
    return state.cache.get(key, lambda: camera_view(camera, matrix, size, face))


class CameraPlanner:
    def __init__(self, state: RenderState) -> None:
        self._state = state
        self._cameras: list[tuple[int, Camera]] = []
        self._views: list[CameraView] = []
        self._key: object = None

    def plan(self, screen: Screen) -> list[CameraView]:
        """While no entity is written, only the fields of the same cameras can differ."""
        if self._key is None or self._key != self._current_key(screen):
            self._cameras = cameras_in_order(self._state.world)
            self._views = _plan(self._state, self._cameras, screen)
            # The order of those that draw into textures depends on their buffers too.
            is_plain = not [camera for _, camera in self._cameras if camera.target is not None]
            self._key = self._current_key(screen) if is_plain else None
        return self._views

    def _current_key(self, screen: Screen) -> object:
        """The views hold the effects that they apply, so no other can take the id of one."""
        cameras = [
            (values_of(each), *map(id, each.effects), *map(type, each.effects)) for _, each in self._cameras
        ]
        return self._state.scene.version, screen.size, cameras


def _plan(state: RenderState, cameras: list[tuple[int, Camera]], screen: Screen) -> list[CameraView]:
    views = []
    for entity, camera in cameras:
        rect = camera_rect(camera, screen)
        if min(rect.size) > 0:  # a small viewport of a tiny window may cover no pixel
            drawn = rect
            if camera.render_scale != 1:
                sides = (min(max(round(side * camera.render_scale), 1), MAX_SIDE) for side in rect.size)
                drawn = Rect(0, 0, *sides)
            for face in range(6) if is_cube(camera.target) else [None]:
                plan = CameraPlan(entity, face, *_settings_of(camera), drawn, rect)
                views += [CameraView(plan, camera, view_of(state, entity, rect.size, face))]
    if len(views) == 1 and not views[0].camera.effects:
        return views
    on_screen = [view for view in views if view.camera.target is None]
    return _with_effects(_textures_first(state, views) + on_screen)


def _textures_first(state: RenderState, views: list[CameraView]) -> list[CameraView]:
    """The views into render textures, each after those that it sees. In a cycle one sees the last frame."""
    waiting: dict[RenderTexture, list[CameraView]] = {}
    for view in views:
        if view.camera.target is not None:
            waiting.setdefault(view.camera.target, []).append(view)
    return [view for target in list(waiting) for view in _after_those_seen(state, target, waiting)]


def _after_those_seen(
    state: RenderState, target: RenderTexture, waiting: dict[RenderTexture, list[CameraView]]
) -> list[CameraView]:
    own = waiting.pop(target, [])
    seen = {texture for view in own for texture in _textures_read(state, view)} if waiting else ()
    earlier = [other for other in waiting if other in seen]
    return [view for other in earlier for view in _after_those_seen(state, other, waiting)] + own


def _textures_read(state: RenderState, view: CameraView) -> Iterator[Texture]:
    commands: list[Any] = [each for _, buffer in view.camera.buffers.entries for each in buffer.recorded]
    inputs = [each for effect in view.camera.effects for each in attributes_of(effect).values()]
    inputs += [each for held in inputs if isinstance(held, Mapping) for each in held.values()]
    for command in commands + state.draw_lists.of(view.view, view.camera.layers).draws:
        given = command.arguments if type(command) is Request else {}
        inputs += [given.get(name) for name in ("source", "texture", "value")]
        inputs += getattr(given.get("material") or getattr(command, "material", None), "textures", ())
    return (each for each in inputs if isinstance(each, Texture))


def _with_effects(views: list[CameraView]) -> list[CameraView]:
    runs: list[list[CameraView]] = []
    latest: dict[Hashable, list[CameraView]] = {}
    for view in views:
        below = latest.get(_place(view))
        if below is None or view.plan.clears_color:
            runs.append(below := [])
        below.append(view)
        # A camera that draws over part of a stack needs that stack's picture to be finished.
        latest = {place: run for place, run in latest.items() if not _overlap(run[0].plan, view.plan)}
        latest[_place(view)] = below
    applied: dict[Hashable, set[Hashable]] = {}  # for a stack that such a camera interrupts
    for run in runs:
        done = set() if run[0].plan.clears_color else applied.get(_place(run[0])[1:], set())
        wanted = [_image_effects(view, done) for view in run]
        effects = {key: effect for each in wanted for key, effect in each.items()}  # a later camera's wins
        last = max((index for index, each in enumerate(wanted) if each), default=-1)
        applied[_place(run[0])[1:]] = done | effects.keys()
        for index, view in enumerate(run):
            own = [each for each in view.camera.effects if each.per_camera]
            if index == last:  # a camera that is alone keeps the order of its list
                alone = [each for each in view.camera.effects if not isinstance(each, SceneEffect)]
                own = alone if last == 0 and not done else [*own, *effects.values()]
            listed = tuple(view.camera.effects)
            hdr = index <= last or bool(own) or any(each.needs_hdr for each in scene_effects(listed))
            view.plan = view.plan._replace(
                effect_ids=(*map(id, listed), *map(id, own)),
                effects=listed,
                opens_stack=index == 0,
                hdr=hdr,
                opens_hdr=hdr and (index == 0 or index > last),
                closes_hdr=hdr and index >= last,
                image_effects=tuple(own),
            )
    return views


def scene_effects(effects: Iterable[Effect]) -> list[SceneEffect]:
    """The first of each class, in the order in which they run."""
    found: dict[type, SceneEffect] = {}
    for effect in effects:
        if isinstance(effect, SceneEffect):
            found.setdefault(type(effect), effect)
    return sorted(found.values(), key=attrgetter("order"))


def _overlap(first: CameraPlan, second: CameraPlan) -> bool:
    is_same = first.target is second.target and first.face == second.face
    return is_same and min(first.viewport.within(second.viewport).size) > 0


def _place(view: CameraView) -> tuple[Hashable, ...]:
    return view.plan.rect, view.plan.target, view.plan.face, view.plan.viewport


def _image_effects(view: CameraView, done: set[Hashable]) -> dict[Hashable, Effect]:
    """Those for the whole stack, by kind and by number within it, since a camera may list a kind twice."""
    found: dict[Hashable, Effect] = {}
    counts: Counter[object] = Counter()
    for effect in view.camera.effects:
        if not (isinstance(effect, SceneEffect) or effect.per_camera):
            counts[kind := effect.stack_kind] += 1
            found[kind, counts[kind]] = effect
    return {key: effect for key, effect in found.items() if key not in done}
