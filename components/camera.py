"""Cameras."""

from collections.abc import Collection, Sequence
from dataclasses import KW_ONLY, field
from typing import Annotated, Any, Literal, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from vitrail.components.command_buffer import Attached, CommandBuffer, with_buffers
from vitrail.components.effects import Effect, SceneEffect
from vitrail.components.layers import ALL_LAYERS, layer_set
from vitrail.components.transform import Transform
from vitrail.framework import checks
from vitrail.framework.ecs.queries import each_entity
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.errors import ArgumentError
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.math.color import ColorLike
from vitrail.framework.math.rect import viewport_fractions
from vitrail.framework.reflection.data import field_data
from vitrail.framework.reflection.fields import Range, rare
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.settings import AnyColor, Settings, a, one_of, optional, settings

ClearMode: TypeAlias = Literal["skybox", "color", "depth", "nothing"]
CameraEvent: TypeAlias = Literal[
    "before_gbuffer",
    "after_gbuffer",
    "before_lighting",
    "after_lighting",
    "before_opaque",
    "after_opaque",
    "before_skybox",
    "after_skybox",
    "before_transparent",
    "after_transparent",
    "before_effects",
    "after_effects",
    "after_everything",
]
Effects: TypeAlias = Sequence[Effect]


class _Options(TypedDict, total=False):
    order: float
    clear: ClearMode
    background: ColorLike
    viewport: Sequence[float]
    layers: Collection[int]
    target: RenderTexture | None
    effects: Effects
    shadow_layers: Collection[int] | None
    projection: ArrayLike | None
    jitter: Sequence[float]
    clip_plane: Sequence[float] | None
    render_scale: float
    pixels_per_unit: float | None


def _effects(name: str, value: Any) -> Effects:
    if not isinstance(value, list | tuple) or not all(isinstance(each, Effect) for each in value):
        checks.refuse(name, "a list of effects, such as [Bloom(), ToneMap()]", value)
    for each in value:
        kind = type(each).__name__
        if not callable(each.jitter):
            raise ArgumentError(f"{kind}.jitter must be a method. Give that field another name.")
        if not isinstance(each, SceneEffect) and type(each).render is Effect.render:
            raise ArgumentError(f"The effect {kind} needs a method render(self, context, source, target).")
    return tuple(value)


def _projection(name: str, value: Any) -> tuple[tuple[float, ...], ...]:
    matrix = checks.array(name, value).astype(float)
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all() or np.linalg.matrix_rank(matrix) < 4:
        checks.refuse(name, "a 4×4 matrix that has an inverse", value)
    if matrix[3, 3] == 0 and matrix[3, 2] >= 0:
        expected = "a matrix that looks along −Z and acts on columns, whose last row is like (0, 0, -1, 0)"
        checks.refuse(name, expected, value)
    return tuple(map(tuple, matrix.tolist()))


def _plane(name: str, value: Any) -> tuple[float, ...]:
    plane = checks.numbers(name, value, 4)
    if not any(plane[:3]):
        checks.refuse(name, "a normal's x, y and z, not all 0, and an offset", value)
    return plane


@register_type(name="Camera", role="component", sent=False)
@settings
class Camera(Settings):
    """Looks along its Transform's −Z. `fov` is vertical, in degrees.

    Cameras run by `order`. A later one with `clear="depth"` keeps the picture so far and draws over
    all of it. `viewport` is (x, y, width, height), as fractions from the bottom left.

    `shadow_layers` cast its shadows, and are by default its `layers`. `projection` is a 4×4 matrix in
    OpenGL's convention, in place of `fov`, `height`, `near` and `far`. `jitter` moves the picture right and
    down, in pixels. `clip_plane` is (a, b, c, d) in the world, and keeps what has ax + by + cz + d ≥ 0.
    It draws `render_scale` times as many pixels each way as its viewport has.

    With `pixels_per_unit`, an orthographic one shows pixel art exactly: it zooms by a whole number, to see at
    least its `height` if the picture is large enough, and moves by whole pixels.
    """

    fov: Annotated[float, Range(0.001, 179.9)] = 60.0
    near: Annotated[float, checks.number] = 0.1
    far: Annotated[float, checks.number] = 1000.0
    _: KW_ONLY
    height: Annotated[float | None, optional(checks.positive)] = None  # set for an orthographic camera
    order: Annotated[float, checks.number] = 0
    clear: Annotated[ClearMode, one_of(ClearMode)] = "color"
    background: AnyColor = "black"
    viewport: Annotated[Sequence[float], viewport_fractions] = (0.0, 0.0, 1.0, 1.0)
    layers: Annotated[Collection[int], layer_set] = field(default=ALL_LAYERS, repr=False)
    target: Annotated[RenderTexture | None, optional(a(RenderTexture))] = None
    effects: Annotated[Effects, _effects] = field(default=(), compare=False)
    shadow_layers: Annotated[Collection[int] | None, optional(layer_set)] = rare(None, repr=False)
    projection: Annotated[ArrayLike | None, optional(_projection)] = rare(None, repr=False)
    jitter: Annotated[Sequence[float], lambda name, value: checks.numbers(name, value, 2)] = rare(
        (0.0, 0.0), repr=False
    )
    clip_plane: Annotated[Sequence[float] | None, optional(_plane)] = rare(None, repr=False)
    render_scale: Annotated[float, Range(0.05, 4)] = rare(1.0, repr=False)
    pixels_per_unit: Annotated[float | None, optional(checks.positive)] = rare(None, repr=False)
    _buffers: Attached = field(default=Attached(), init=False, repr=False)
    _needs_transform = True
    _internal = "buffers"

    def __post_init__(self) -> None:
        if self.near >= self.far:
            raise ArgumentError(f"A camera's near ({self.near:g}) must be less than its far ({self.far:g}).")
        if self.height is None and self.near <= 0:
            checks.refuse("A perspective camera's near", "above 0", self.near)
        if self.pixels_per_unit is not None and (self.height is None or self.projection is not None):
            raise ArgumentError("Only Camera.orthographic() takes pixels_per_unit, and then no projection.")

    @staticmethod
    def orthographic(
        height: float = 10.0, near: float = -0.1, far: float = 1000.0, **options: Unpack[_Options]
    ) -> "Camera":
        """Sees `height` metres from the bottom of its viewport to the top, at any distance.

        It sees from just behind itself, so that one at the origin shows sprites that are there too.
        """
        valid = "height", "near", "far", *_Options.__annotations__
        checks.known_keywords("Camera.orthographic()", options, valid)
        return Camera(near=near, far=far, height=checks.positive("height", height), **options)

    @property
    def buffers(self) -> Attached:
        return self._buffers

    def add_command_buffer(self, event: CameraEvent, buffer: CommandBuffer) -> None:
        """Run a buffer at this point of every frame, with this camera's view and lights."""
        self._buffers = self._buffers.plus(event, buffer, CameraEvent)

    def remove_command_buffer(self, event: CameraEvent, buffer: CommandBuffer) -> None:
        self._buffers = self._buffers.minus(event, buffer)

    def _save_(self) -> dict[str, Any]:
        return field_data(self) | self._buffers.saved()

    @staticmethod
    def _load_(command_buffers: Any = (), **fields: Any) -> Any:
        return with_buffers(Camera(**fields), command_buffers)


def cameras_in_order(world: World) -> list[tuple[int, Camera]]:
    """By `order`, and then from the oldest."""
    found = each_entity(world.resources[Storage], (Camera, Transform), ())
    return [each[1:] for each in sorted([(camera.order, entity, camera) for entity, (camera, _) in found])]
