"""Flat pictures and text in the world."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vitrail.framework import checks
from vitrail.framework.animation.timeline import NO_TIMELINE, Timeline
from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.fields import BoolField, ColorField, FloatField, IntField, ObjectField
from vitrail.framework.graphics.atlas import Atlas, whole_atlas
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.reflection.registry import register_type
from vitrail.framework.text.font_files import font_file


class _AtlasField(ObjectField[Atlas]):
    """A Texture stands for an atlas of one frame."""

    if TYPE_CHECKING:

        def __set__(self, handle: Any, value: Atlas | Texture) -> None: ...

    def parse(self, value: Any) -> Atlas:
        if not isinstance(value, Atlas | Texture):
            checks.refuse(self.label, "an Atlas or a Texture, such as Texture.load('hero.png')", value)
        return whole_atlas(value) if isinstance(value, Texture) else value


@register_type(name="Sprite", role="component")
class Sprite(Columnar):
    """An unlit picture in its entity's XY plane. Those of one atlas and one `order` are one draw.

    A higher `order` is drawn over a lower one; then the nearer over the farther; then the newer,
    or with `y_sort` the lower. `flip` swaps left and right, and `flip_y` top and bottom.
    A `billboard` faces the camera, and if it is `upright` it turns only about Y.
    """

    atlas: _AtlasField = _AtlasField(Atlas)
    frame: IntField = IntField(0, 0, 65535)
    color: ColorField = ColorField("white")
    order: IntField = IntField(0, -400, 400)
    flip: BoolField = BoolField(False)
    billboard: BoolField = BoolField(False)
    upright: BoolField = BoolField(False)
    layer: IntField = IntField(0, 0, 31)
    visible: BoolField = BoolField(True)
    flip_y: BoolField = BoolField(False)
    y_sort: BoolField = BoolField(False)
    _needs_transform = True

    if not TYPE_CHECKING:

        def __init__(self, /, *values, **named):
            super().__init__(*values, **named)
            checks.integer("Sprite.frame, for its atlas,", self.frame, 0, len(self.atlas) - 1)


class _TimelineField(ObjectField[Timeline]):
    if TYPE_CHECKING:

        def __set__(self, handle: Any, value: Timeline | Sequence[tuple[int, float]]) -> None: ...

    def parse(self, value: Any) -> Timeline:
        return value if isinstance(value, Timeline) else Timeline(value)


@register_type(name="Flipbook", role="component")
class Flipbook(Columnar):
    """Runs its entity's Sprite through `count` frames from `first`. Without `loop` it stays on the last.

    `frames` may list each frame's number and its seconds instead.
    """

    first: IntField = IntField(0, 0, 65535)
    count: IntField = IntField(1, 1, 65536)
    fps: FloatField = FloatField(12.0, 0, 1e6)
    loop: BoolField = BoolField(True)
    time: FloatField = FloatField(0.0, 0, 1e12)
    frames: _TimelineField = _TimelineField(Timeline, NO_TIMELINE)

    @property
    def finished(self) -> bool:
        left = self.frames.seconds - self.time if self.frames.steps else self.count - self.time * self.fps
        return not self.loop and left <= 1e-6


class _FontField(ObjectField[Any]):
    def parse(self, value: Any) -> Any:
        return font_file(self.label, value or None) or ""


@register_type(name="WorldLabel", role="component")
class WorldLabel(Columnar):
    """Outlined text, centred on its entity, with letters `size` metres tall. All of one font are one draw."""

    text: ObjectField[str] = ObjectField(str, "")
    size: FloatField = FloatField(0.3, 0, 1e6)
    color: ColorField = ColorField("white")
    billboard: BoolField = BoolField(True)
    layer: IntField = IntField(0, 0, 31)
    visible: BoolField = BoolField(True)
    font: _FontField = _FontField(Path, "")
    weight: IntField = IntField(0, 0, 1000)  # 0 is the font's usual one
    _needs_transform = True
